// Stored patterns with chosen bits flipped, and the check of whether one pass repairs them.
#pragma once

#include <span>
#include <vector>

#include "robam/memory.h"

namespace robam {

// Bits to flip in one pair's pattern.
struct FlipSet {
  size_t pair = 0;
  std::vector<size_t> bits;
  Pose pose;  // Taken before the flips.
};

// One cue for each set.
Matrix<float> FlippedCues(const Pairs& pairs, Side from, std::span<const FlipSet> sets);

// For each set, the bits on the far side that one pass does not give the right strict sign.
std::vector<std::vector<size_t>> BitsBrokenBy(const Memory& memory, const Pairs& pairs, Side from,
                                              std::span<const FlipSet> sets);
// Whether every set breaks some bit.
bool AllBreak(const Memory& memory, const Pairs& pairs, Side from, std::span<const FlipSet> sets);

}  // namespace robam
