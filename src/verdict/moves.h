// What follows from recall's repairing pictures that have moved.
#pragma once

#include <optional>

#include "space/space.h"

namespace robam {

// The poses that default recall tries on a picture, for a memory that has those of `own`.
inline PoseRange WithShifts(PoseRange own, int shifts = kDefaultMaxShift) {
  return {std::max(own.shifts, shifts), own.turns};
}

struct MovedRival : Neighbour {
  Pose own_pose, pose;
};
// The nearest that a rival comes to the pattern by moving as default recall allows, where the
// pattern may take the poses of `own`. Nothing if the side is no picture, or `own` covers that, or
// none comes `within` that distance. A bound makes it far quicker.
std::optional<MovedRival> NearestMovedRival(const Space& space, PoseRange own, size_t pair,
                                            double within);
// The greatest radius that leaves that rival out, though never below 0: a stored pattern is itself.
// On a side that has parts, it leaves out every spliced cue. It is no more than `most`.
double RadiusBeforeMovedRival(const Space& space, PoseRange own, size_t pair,
                              double most = HUGE_VAL);

// False only if a single cue is sure to be no stored picture in any of `poses`. That is far quicker
// to find than its distances.
bool MayBeMovedPattern(const Space& space, const CueSet& cue, std::span<const Pose> poses);

// What one cue on a side of pictures shows of noise.
class Texture {
 public:
  // `space` and `cues` must outlive it.
  Texture(const Space& space, const CueSet& cues, size_t row);

  // Whether it has unknown pixels, or far more edges than any stored picture. Then it is not one
  // of those, merely moved, and its outlines are mostly those of its noise.
  bool IsNoisy() const;
  bool IsRoughAsNoise() const { return 3 * roughness_ > space_.cell_count(); }
  // Whether it is far rougher than one pattern, as that would be with a little noise.
  bool IsRougherThan(size_t pair) const;
  // Whether it is so beside its nearest pattern, and is surely no rival of that which has only
  // moved.
  bool IsSpeckledInPlace(Neighbour nearest) const;

 private:
  const Space& space_;
  const CueSet& cues_;
  size_t row_;
  double roughness_;
};

}  // namespace robam
