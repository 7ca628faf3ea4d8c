// Real vectors, under the Euclidean distance or the angle in degrees.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "kernels/products/vector_screen.h"
#include "robam/cue_set.h"
#include "search/search.h"

namespace robam {

// One side's vectors as points: as they are, or for angles at unit length. Concurrent calls are
// safe, each with its own `room`.
class VectorPoints {
 public:
  // `table` must outlive it.
  VectorPoints(const SymbolTable& table, bool angles);

  bool angles() const { return angles_; }
  // A vector of zeros has the factor 0.
  kernels::Point PointOf(std::span<const float> values) const;
  kernels::Point At(size_t pair, std::vector<float>& room) const;
  void Prefetch(size_t pair) const;
  // A vector of zeros is at a right angle to every other.
  double Distance(kernels::Point x, kernels::Point y) const;
  // A cosine loses the digits of a small angle. The gap loses those of a nearly straight one, which
  // is therefore measured from the opposite point.
  bool IsToldByGap(double gap) const { return !angles_ || gap < 3; }
  double DistanceAt(double gap) const;
  // At least the SquaredGap of any two points that lie so far apart.
  double SquaredGapAt(double distance) const;
  const kernels::VectorScreen& screen() const;

 private:
  std::span<const float> Row(size_t pair, std::vector<float>& room) const;

  const SymbolTable& table_;
  bool angles_;
  std::vector<double> factors_;  // For angles.
  mutable std::once_flag screen_once_;
  mutable std::optional<kernels::VectorScreen> screen_;
};

// A cue with unknown values is compared on the others. Its Euclidean distance is then scaled up to
// the whole width. The pairs and the points must outlive the search.
std::unique_ptr<Search> VectorSearch(const Pairs& pairs, const VectorPoints& points, CueSet cues);

}  // namespace robam
