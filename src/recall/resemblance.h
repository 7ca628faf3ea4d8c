// Tells a damaged pattern from garbage. Distance cannot, because sparse pictures share their
// background: a blank page is near all of them.
#pragma once

#include <cstdint>
#include <span>

#include "robam/pairs.h"

namespace robam {

// Whether a correlation of so many standard deviations is more than chance would give the best of
// `candidates` patterns. The test eases as patterns get narrower, and a textbook's always pass.
bool BeatsChance(double deviations, size_t width, double candidates);
// The same for the correlation of a cue with a pattern, over the cue's known bits.
bool Resembles(std::span<const float> cue, std::span<const int8_t> pattern, double candidates);

// Whether the cue has one value in every known place while `pattern` does not. Never for a pattern
// too small to tell.
bool IsBlankBeside(std::span<const float> cue, std::span<const int8_t> pattern);

// Whether the cue is clearly the negative of one of `patterns`, and none of them. `overlaps` holds
// its overlap with each, and its values lie within -1..+1.
bool IsClearlyNegative(std::span<const float> cue, const PatternBits& patterns,
                       std::span<const float> overlaps, size_t cell_bits);

}  // namespace robam
