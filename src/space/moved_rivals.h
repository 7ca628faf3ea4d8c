// Rules out most of the ways in which a rival could move to come near a picture.
#pragma once

#include <vector>

#include "space/space.h"

namespace robam {

// For each pose of `own`, in the order of PosesIn(), those poses of `theirs` in which some rival
// may lie within that distance of the pattern. No other has one. The side must be a picture, `own`
// must have no turns, and `theirs` must suit the side and shift by kDefaultMaxShift.
std::vector<std::vector<Pose>> PosesOfRivalsWithin(const Space& space, size_t pair, PoseRange own,
                                                   PoseRange theirs, double within);

}  // namespace robam
