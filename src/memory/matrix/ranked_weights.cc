#include "memory/matrix/ranked_weights.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/passes/cue_passes.h"
#include "kernels/passes/row_passes.h"

namespace robam {
namespace {

// The first band reaches down to this share of its largest size. Each later one is wider, so that
// even sizes spread over the whole range of a double take few passes.
constexpr double kFirstBandRatio = 0.8;
constexpr double kBandWidening = 0.9;
constexpr size_t kReadAtOnce = 32;
// About so many passes over the weights cost as much as ranking them.
constexpr int kOverlapsPerRanking = 32;

}  // namespace

void RankedWeights::Load(std::span<const double> weights) {
  Restart();
  weights_.assign(weights.begin(), weights.end());
}

void RankedWeights::LoadColumn(MatrixView<const double> column, double largest) {
  Restart();
  largest_ = largest;
  if (largest == 0) return;
  column_ = column;
  ranked_down_to_ = largest;
}

void RankedWeights::Restart() {
  column_ = {};
  weights_.clear();
  ranked_.clear();
  totals_.assign(1, 0.0);
  excess_.clear();
  overlaps_left_ = kOverlapsPerRanking;
  largest_ = ranked_down_to_ = std::numeric_limits<double>::infinity();
  band_ratio_ = kFirstBandRatio;
}

bool RankedWeights::ReadColumn() {
  const size_t before = ranked_.size();
  while (ranked_.size() == before && weights_.size() < column_.rows()) {
    const size_t first = weights_.size(), end = std::min(column_.rows(), first + kReadAtOnce);
    weights_.resize(end);
    for (size_t input = first; input < end; ++input) weights_[input] = column_(input, 0);
    for (uint32_t input = first; input < end; ++input) {
      if (std::abs(weights_[input]) != ranked_down_to_) continue;
      ranked_.push_back({ranked_down_to_, input, weights_[input] > 0 ? 1 : -1});
      totals_.push_back(totals_.back() + ranked_down_to_);
    }
  }
  return ranked_.size() > before;
}

bool RankedWeights::Deepen() {
  if (ReadColumn()) return true;
  const double above = ranked_down_to_;
  const double top = kernels::LargestSizeBelow(weights_, above);
  if (top == 0) return false;
  const double bottom = std::max(top * band_ratio_, std::numeric_limits<double>::denorm_min());
  ranked_down_to_ = bottom;
  band_ratio_ *= kBandWidening;

  const size_t first = ranked_.size();
  for (const uint32_t input : kernels::PlacesOfSizes(weights_, bottom, above)) {
    ranked_.push_back({std::abs(weights_[input]), input, weights_[input] > 0 ? 1 : -1});
  }
  const auto larger = [](const Entry& x, const Entry& y) { return x.size > y.size; };
  const auto band = std::span(ranked_).subspan(first);
  // With few-bit weights a band is often one value.
  if (!std::ranges::is_sorted(band, larger)) std::ranges::sort(band, larger);
  for (const Entry& entry : band) totals_.push_back(totals_.back() + entry.size);
  return true;
}

double RankedWeights::LossBound(int flips) {
  const size_t wanted = flips;
  while (ranked_.size() < wanted && Deepen()) {
  }
  return 2 * totals_[std::min(wanted, ranked_.size())];
}

// For any cut c of at least 0, the t largest positive votes sum to at most t c + sum max(vote - c,
// 0). That is nearly tight if c is near the last of them, and bits tend to be alike in this. With e
// the excess of the weights over c, the sum is (|e|_1 + target pattern . e) / 2.
bool RankedWeights::SurelyOutlasts(std::span<const int8_t> pattern, int target, double margin,
                                   int flips) {
  if (excess_.empty() && last_flipped_ > 0 && last_flipped_ < largest_) {
    while (ReadColumn()) {
    }
    cut_ = last_flipped_;
    excess_.resize(weights_.size());
    total_excess_ = kernels::ShrinkTowardsZero(weights_, cut_, excess_);
  }
  if (excess_.empty() || overlaps_left_ == 0) return margin > LossBound(flips);
  const double for_any_pattern = 2 * (flips * cut_ + total_excess_);
  // The excess is rounded to floats.
  const double error =
      1e-6 * for_any_pattern + 2.0 * excess_.size() * std::numeric_limits<float>::min();
  if (margin > for_any_pattern + error) return true;
  --overlaps_left_;
  return margin >
         for_any_pattern - total_excess_ + target * kernels::Overlap(excess_, pattern) + error;
}

RankedWeights::Damage RankedWeights::Harm(std::span<const int8_t> pattern, int target,
                                          double margin, int most, double floor) {
  int flips = 0;
  for (size_t rank = 0; flips < most && margin > floor; ++rank) {
    if (rank == ranked_.size() && !Deepen()) break;
    const Entry& entry = ranked_[rank];
    const int twice_if_harmful = pattern[entry.input] * entry.sign * target + 1;
    margin -= twice_if_harmful * entry.size;
    flips += twice_if_harmful >> 1;
    last_flipped_ = entry.size;
  }
  return {flips, margin};
}

std::vector<size_t> RankedWeights::WorstBits(std::span<const int8_t> pattern, int target,
                                             int count) {
  std::vector<size_t> bits;
  for (size_t rank = 0; std::ssize(bits) < count; ++rank) {
    if (rank == ranked_.size() && !Deepen()) break;
    const Entry& entry = ranked_[rank];
    if (pattern[entry.input] * entry.sign == target) bits.push_back(entry.input);
  }
  return bits;
}

}  // namespace robam
