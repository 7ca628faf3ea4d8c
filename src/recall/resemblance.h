// Tells a damaged pattern from garbage. Distance cannot, because sparse pictures share their
// background: a blank page is near all of them.
#pragma once

#include <cstdint>
#include <span>

#include "robam/pairs.h"

namespace robam {

// Whether the cue is more like `pattern` than chance would make it like one of `candidates`
// patterns. Too small a pattern to tell always passes.
bool Resembles(std::span<const float> cue, std::span<const int8_t> pattern, size_t candidates);

// Whether the cue has one value in every known place while `pattern` does not. Never for a pattern
// too small to tell.
bool IsBlankBeside(std::span<const float> cue, std::span<const int8_t> pattern);

// Whether the cue is clearly the negative of one of `patterns`, and none of them. `overlaps` holds
// its overlap with each, and its values lie within -1..+1.
bool IsClearlyNegative(std::span<const float> cue, const Matrix<int8_t>& patterns,
                       std::span<const float> overlaps);

}  // namespace robam
