// Compares cues with stored patterns that may have been shifted or turned.
#pragma once

#include <span>
#include <vector>

#include "kernels/products/byte_product.h"
#include "robam/pairs.h"
#include "robam/pose.h"

namespace robam {

// By turns, and within each turn the shortest shifts first.
std::vector<Pose> PosesIn(PoseRange range);

// A picture in a pose, with `fill` coming in at the edges. Turns need a square shape. A pixel may
// be several values.
template <typename T>
std::vector<T> Posed(std::span<const T> picture, const Shape& shape, Pose pose, T fill);
// A stored pattern in a pose, on its paper.
std::vector<int8_t> PosedPattern(const Pairs& pairs, Side side, size_t pair, Pose pose);
// The way back, with 0 for what the cue does not show.
std::vector<float> Unposed(std::span<const float> cue, const Shape& shape, Pose pose);

// One side's patterns, each of which counts in whichever of some poses suits a cue best. No copies
// are made: the cue is moved back instead.
class PosedPatterns {
 public:
  struct Fit {
    double overlap = 0;
    Pose pose;
  };

  // `pairs` must outlive this.
  PosedPatterns(const Pairs& pairs, Side side, PoseRange range);
  PosedPatterns(const Pairs& pairs, Side side, Pose only);

  const Pairs& pairs() const { return pairs_; }
  Side side() const { return side_; }
  const PatternIndex& index() const { return IndexOf(pairs_, side_); }
  bool moves() const { return !poses_.empty(); }
  size_t pose_count() const { return moves() ? poses_.size() : 1; }

  // As PatternIndex::Screen().
  kernels::RoughProduct Screen(MatrixView<const float> cues) const;
  // In double precision; of equal poses, the first.
  Fit BestFit(std::span<const float> cue, size_t pair) const;
  // The pairs with the largest overlap, in rising order. `overlaps` and `error` are the cue's row
  // of Screen().
  std::vector<size_t> Nearest(std::span<const float> cue, std::span<const float> overlaps,
                              double error) const;

 private:
  const Pairs& pairs_;
  Side side_;
  std::vector<Pose> poses_;  // Empty if the patterns stay where they are.
};

}  // namespace robam
