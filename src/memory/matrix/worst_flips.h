// The flips that come closest to breaking a pair, and the check of whether they do.
#pragma once

#include <span>
#include <vector>

#include "robam/matrix_memory.h"

namespace robam {

// Bits to flip in one pair's pattern.
struct FlipSet {
  size_t pair = 0;
  std::vector<size_t> bits;
};

// One cue for each set.
Matrix<float> FlippedCues(const Pairs& pairs, Side from, std::span<const FlipSet> sets);

// For each set, the bits on the far side that one pass does not give the right strict sign.
std::vector<std::vector<size_t>> BitsBrokenBy(const Memory& memory, const Pairs& pairs, Side from,
                                              std::span<const FlipSet> sets);
// Whether every set breaks some bit.
bool AllBreak(const Memory& memory, const Pairs& pairs, Side from, std::span<const FlipSet> sets);

// One flip more than a stored pair is proved to survive, aimed at its weakest output bit.
FlipSet FlipsAtWeakestBit(const MatrixMemory& memory, const Pairs& pairs, Side from, size_t pair);

// One flip more than lookup survives, each a step towards the nearest rival. Empty without one.
FlipSet FlipsTowardsRival(const Pairs& pairs, Side from, size_t pair);

}  // namespace robam
