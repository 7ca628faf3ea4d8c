// A batch of cues for one side, checked and compared with every stored pattern.
#pragma once

#include <span>
#include <vector>

#include "search/poses.h"

namespace robam {

// Lookup has no weights to share between many cues, and these few stay in the cache.
inline constexpr size_t kCuesPerLookup = 36;

// Copies a cue with 0 for NaN, and again clamped to -1..+1. Returns sum |value - clamped|.
// Throws InputError, naming the cue by `number`, for a value past the limit.
double CleanCue(Side side, size_t number, std::span<const float> cue, std::span<float> cleaned,
                std::span<float> clamped);

// Distance orders patterns as the overlap with the clamped cue does, because
// |cue - p| = 1 - clamped * p + |cue - clamped|.
class ScreenedCues {
 public:
  // `cues` must outlive this. Messages number them from `first_number`.
  ScreenedCues(PosedPatterns compared_with, MatrixView<const float> cues, size_t first_number);
  ScreenedCues(ScreenedCues&&) = default;  // A copy's views would point into the original.

  // For each cue, the pairs that lookup finds: those whose overlap with it is the largest.
  std::vector<std::vector<size_t>> LookedUp() const;

  PosedPatterns patterns;
  Side side;
  double worth;                     // Of one flip, in the side's unit of distance. A power of two.
  MatrixView<const float> values;   // With 0 for NaN.
  MatrixView<const float> clamped;  // To -1..+1.
  std::vector<double> excess;       // For each cue, sum |value - clamped|.
  kernels::RoughProduct overlaps;   // Of the clamped cues.

 private:
  Matrix<float> cleaned_copy_, clamped_copy_;
};

}  // namespace robam
