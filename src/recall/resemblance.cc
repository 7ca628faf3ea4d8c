#include "recall/resemblance.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/lane_sum.h"
#include "kernels/row_passes.h"

namespace robam {
namespace {

// Up to here even a perfect match is barely above chance, so nothing is refused.
constexpr size_t kTextbookBits = 40;
// The share of random cues that pass for a match where there are bits enough.
constexpr double kLeastFalseMatches = 1e-5;

// Where bits are few, a strict test would refuse damage that recall repairs. The power is the
// steepest that keeps a cue with 30% of its bits flipped among 8 patterns, from 64 bits up.
double FalseMatchesAllowed(size_t width) {
  return std::clamp(std::pow(1.0 * kTextbookBits / width, 8), kLeastFalseMatches, 1.0);
}

// How often the best of `candidates` random patterns lies so many standard deviations above 0.
double ChanceOf(double deviations, double candidates) {
  return -std::expm1(-candidates * std::erfc(deviations / std::numbers::sqrt2) / 2);
}

template <typename T>
bool KnownValuesEqual(std::span<const T> values) {
  const auto first = std::ranges::find_if(values, [](T value) { return value != 0; });
  return std::all_of(first, values.end(), [&](T value) { return value == 0 || value == *first; });
}

// The correlation over the cue's known bits, in standard deviations of a shuffled cue's.
double Significance(std::span<const float> cue, std::span<const int8_t> pattern) {
  auto [known, x, y, xx, xy] = kernels::MomentsOf(cue, pattern);
  double yy = known;
  // A uniform pattern is all mean, so there the means stay in.
  if (!KnownValuesEqual(pattern)) {
    if (KnownValuesEqual(cue)) return 0;
    xy -= x * y / known;
    xx -= x * x / known;
    yy -= y * y / known;
  }
  return xx > 0 && yy > 0 ? xy * std::sqrt(known / (xx * yy)) : 0;
}

}  // namespace

bool Resembles(std::span<const float> cue, std::span<const int8_t> pattern, size_t candidates) {
  return ChanceOf(Significance(cue, pattern), candidates) <= FalseMatchesAllowed(cue.size());
}

bool IsBlankBeside(std::span<const float> cue, std::span<const int8_t> pattern) {
  constexpr size_t kLeastBitsInAPage = 100;
  return cue.size() >= kLeastBitsInAPage && KnownValuesEqual(cue) && !KnownValuesEqual(pattern);
}

bool IsClearlyNegative(std::span<const float> cue, const Matrix<int8_t>& patterns,
                       std::span<const float> overlaps) {
  const kernels::Range range = kernels::RangeOf(overlaps);
  if (-range.lowest <= range.highest) return false;
  const auto farthest = patterns.Row(std::ranges::find(overlaps, range.lowest) - overlaps.begin());
  const auto nearest = patterns.Row(std::ranges::find(overlaps, range.highest) - overlaps.begin());
  if (cue.size() <= kTextbookBits) {
    // Most bits are known, and the negative is over four times nearer than any pattern.
    const size_t unknown = std::count(cue.begin(), cue.end(), 0.0f);
    const double norm = kernels::LaneSum(cue.size(), [&](size_t k) { return std::abs(cue[k]); });
    return 2 * unknown < cue.size() &&
           4 * (norm + kernels::Overlap(cue, farthest)) < norm - kernels::Overlap(cue, nearest);
  }
  // The lead keeps noise from deciding between a negative and a stored pattern much like it.
  constexpr double kLead = 1.25;
  const double negative = -Significance(cue, farthest);
  const double positive = Significance(cue, nearest);
  return ChanceOf(negative, patterns.rows()) <= kLeastFalseMatches && negative > kLead * positive;
}

}  // namespace robam
