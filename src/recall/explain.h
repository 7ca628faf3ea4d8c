// Looks for the one stored pattern that accounts for a cue whose damage is not plain noise.
#pragma once

#include <optional>
#include <span>

#include "robam/pairs.h"
#include "robam/pose.h"

namespace robam {

// The source leaves at most this share of what any rival leaves unexplained. It and the shares
// in explain.cc were set on Chinese characters, where strangers often have parts in common with
// stored ones.
inline constexpr double kMostOfRivals = 0.43;

struct Match {
  size_t pair = 0;
  Pose pose;
};

struct Explanation {
  // The pattern and pose that the cue correlates with best, if that beats chance.
  std::optional<Match> likest;
  // The pattern that the cue is a damaged copy of, if some kind of damage singles one out.
  std::optional<Match> source;
};

// Costs one search of the patterns for each pose of `range` that suits the side.
Explanation Explain(const Pairs& pairs, Side side, PoseRange range, std::span<const float> cue);

}  // namespace robam
