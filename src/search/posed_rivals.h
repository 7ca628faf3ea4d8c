// How near a pattern comes to its rivals when each may take any pose of a range.
#pragma once

#include <optional>
#include <vector>

#include "robam/pose.h"

namespace robam {

struct Rival {
  size_t pair = 0;
  int distance = 0;  // In bits; at least 1.
};

struct PosedRival : Rival {  // Here the distance can be 0.
  Pose own_pose, pose;
};

// The least distance between any pose of `pair` and any pose of a pattern in another group,
// exactly. `range` must suit the side.
std::optional<PosedRival> NearestPosedRival(const Pairs& pairs, Side side, PoseRange range,
                                            size_t pair);

// The bits of the posed pattern that take it half way to that rival, or just past.
std::vector<size_t> FlipsTowardsPosedRival(const Pairs& pairs, Side side, size_t pair,
                                           const PosedRival& rival);

// Whether some turn of the pattern, at some shift, differs from it in at most a quarter as many
// pixels as it has ink.
bool IsNearItsOwnTurn(const Pairs& pairs, Side side, PoseRange range, size_t pair);

}  // namespace robam
