#include "recall/resemblance.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/passes/lane_sum.h"
#include "kernels/passes/row_passes.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

// The share of random cues that pass for a match where there are bits enough.
constexpr double kLeastFalseMatches = 1e-5;

// Where bits are few, a strict test would refuse damage that recall repairs. This is 1 at 40 bits,
// 1/64 at 64 and 0.0016 at 100, which among 8 patterns lets 30% of the bits be flipped from 64 up.
double FalseMatchesAllowed(size_t width) {
  if (width <= kTextbookBits) return 1;
  const double root = 8.0 / (8 + width - kTextbookBits);
  return std::max(root * root * root, kLeastFalseMatches);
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

bool BeatsChance(double deviations, size_t width, double candidates) {
  constexpr double kBeyondAnyChance = 9;  // Most cues are, and the rest takes time.
  return deviations > kBeyondAnyChance ||
         ChanceOf(deviations, candidates) <= FalseMatchesAllowed(width);
}

bool Resembles(std::span<const float> cue, std::span<const int8_t> pattern, double candidates) {
  return BeatsChance(Significance(cue, pattern), cue.size(), candidates);
}

bool IsBlankBeside(std::span<const float> cue, std::span<const int8_t> pattern) {
  constexpr size_t kLeastBitsInAPage = 100;
  return cue.size() >= kLeastBitsInAPage && KnownValuesEqual(cue) && !KnownValuesEqual(pattern);
}

bool IsClearlyNegative(std::span<const float> cue, const PatternBits& patterns,
                       std::span<const float> overlaps, size_t cell_bits) {
  const kernels::Range range = kernels::RangeOf(overlaps);
  if (-range.lowest <= range.highest) return false;
  const auto farthest =
      patterns.Signs(std::ranges::find(overlaps, range.lowest) - overlaps.begin());
  const auto nearest =
      patterns.Signs(std::ranges::find(overlaps, range.highest) - overlaps.begin());
  if (cue.size() / cell_bits <= kTextbookBits) {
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
  return ChanceOf(negative / std::sqrt(cell_bits), patterns.rows()) <= kLeastFalseMatches &&
         negative > kLead * positive;
}

}  // namespace robam
