// The distances from one cue, on one side or both, to the stored pairs, in the sides' own units.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "recall/screened_cues.h"
#include "robam/recall.h"

namespace robam {

class CueDistances {
 public:
  // `cues` has an entry for each side that was given, and must outlive this.
  CueDistances(const Pairs& pairs, std::span<ScreenedCues> cues, size_t row);

  double To(size_t pair) const { return (bits_ + excess_ - PreciseOverlap(pair)) / 2; }
  // Whether the cue's values lie within -1..+1, and its distance is at most `flips`.
  bool IsWithin(size_t pair, int flips) const;

  // The first of the nearest pairs; and likewise among the rivals of `pair`.
  size_t Nearest() const;
  std::optional<size_t> NearestRival(size_t pair);

  // Nearest first, and of equally near pairs the first.
  std::vector<Neighbour> Neighbours(std::optional<size_t> top, std::optional<double> within) const;

 private:
  double PreciseOverlap(size_t pair) const;
  std::vector<size_t> Tied() const;

  const Pairs& pairs_;
  std::span<const ScreenedCues> cues_;
  size_t row_;
  std::vector<float> summed_;
  std::span<float> overlaps_;  // To within error_.
  double error_ = 0, bits_ = 0, excess_ = 0;
};

}  // namespace robam
