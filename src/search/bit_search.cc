#include <algorithm>
#include <cmath>

#include "kernels/bits/bit_counts.h"
#include "kernels/passes/cue_passes.h"
#include "kernels/passes/lane_sum.h"
#include "search/pattern_index.h"
#include "search/scans.h"

namespace robam {
namespace {

// For cues of -1, 0 and +1. An unknown bit costs a half, whatever the pattern.
class PackedSearch final : public Search {
 public:
  PackedSearch(const Pairs& pairs, Side side, CueSet cues)
      : Search(pairs, cues.size()),
        index_(IndexOf(pairs, side)),
        cues_(std::move(cues)),
        step_(1.0 / Cells(pairs, side).flips_per_unit()),
        bases_(size()) {
    for (size_t cue = 0; !cues_.known().empty() && cue < size(); ++cue)
      bases_[cue] = step_ * (cues_.width() - kernels::CountOnes(cues_.known().Row(cue))) / 2;
  }

  double Distance(size_t cue, size_t pair) const override {
    const auto known = cues_.known().empty() ? std::span<const uint64_t>() : cues_.known().Row(cue);
    return bases_[cue] +
           step_ * kernels::CountDiffering(cues_.positive().Row(cue), index_.Packed(pair), known);
  }

  double Ink(size_t cue) const override {
    const double to_minus = bases_[cue] + step_ * kernels::CountOnes(cues_.positive().Row(cue));
    return index_.paper() < 0 ? to_minus : step_ * cues_.width() - to_minus;
  }

 private:
  RoughDistances Measure() const override {
    const Matrix<int32_t> counts = index_.table().Distances(cues_.positive(), cues_.known());
    RoughDistances rough{{size(), counts.cols()}, std::vector<double>(size())};
    for (size_t cue = 0; cue < size(); ++cue) {
      const float base = bases_[cue], step = step_;
      std::ranges::transform(counts.Row(cue), &rough.values(cue, 0),
                             [=](int32_t count) { return base + step * count; });
    }
    return rough;
  }

  void Scan(size_t first, std::span<Shortlist> lists, const Wanted& wanted) const override {
    const CueSet cues = cues_.Rows(first, lists.size());
    const bool only_nearest = wanted.count == 1 && wanted.hidden.empty();
    const bool only_near = (only_nearest || wanted.within < HUGE_VAL) && !wanted.farthest;
    const kernels::SubstringIndex* substrings =
        only_near && cues.known().empty() ? index_.SubstringsFor(lists.size()) : nullptr;
    std::vector<Neighbour> found;
    for (size_t row = 0; substrings != nullptr && row < lists.size(); ++row) {
      if (!substrings->Find(cues.positive().Row(row), wanted.within / step_, only_nearest, found))
        continue;
      for (const auto& [pair, flips] : found) lists[row].Offer(pair, step_ * flips);
      lists[row].Close();
    }
    index_.table().Scan(cues.positive(), cues.known(), {&bases_[first], lists.size()}, step_,
                        wanted.farthest, lists);
  }

  const PatternIndex& index_;
  CueSet cues_;
  double step_;  // Of one flip, in the side's unit. A power of two.
  std::vector<double> bases_;
};

// For real values, by |cue - p| = 1 - clamped * p + |cue - clamped|.
class OverlapSearch final : public Search {
 public:
  OverlapSearch(const Pairs& pairs, Side side, CueSet cues, Beyond beyond)
      : Search(pairs, cues.size()),
        index_(IndexOf(pairs, side)),
        patterns_(pairs.bits(side)),
        cues_(std::move(cues)),
        values_(cues_.values()),
        half_step_(0.5 / Cells(pairs, side).flips_per_unit()),
        totals_(size(), cues_.width()) {
    for (size_t cue = 0; beyond == Beyond::kCounted && cue < size(); ++cue)
      totals_[cue] += cues_.excess(cue);
    if (std::ranges::max(totals_) == cues_.width()) return;
    clamped_ = {size(), cues_.width()};
    for (size_t cue = 0; cue < size(); ++cue) kernels::Clamp(values_.Row(cue), clamped_.Row(cue));
    values_ = clamped_;
  }

  double Distance(size_t cue, size_t pair) const override {
    return half_step_ * (totals_[cue] - kernels::Overlap(values_.Row(cue), patterns_.Row(pair)));
  }

  double Ink(size_t cue) const override {
    const float* values = &values_(cue, 0);
    const double sum = kernels::LaneSum(values_.cols(), [&](size_t k) { return values[k]; });
    return half_step_ * (totals_[cue] - index_.paper() * sum);
  }

 private:
  RoughDistances Measure() const override {
    auto [values, errors] = index_.Screen(values_);
    for (size_t cue = 0; cue < size(); ++cue) {
      const float total = totals_[cue], half_step = half_step_;
      for (float& value : values.Row(cue)) value = half_step * (total - value);
      if (errors[cue] == 0 && cues_.excess(cue) == 0) continue;
      // With the rounding of the line above.
      errors[cue] = half_step_ * (errors[cue] + 0x1p-21 * (cues_.width() + cues_.excess(cue)));
    }
    return {std::move(values), std::move(errors)};
  }

  const PatternIndex& index_;
  const Matrix<int8_t>& patterns_;
  CueSet cues_;
  Matrix<float> clamped_;
  MatrixView<const float> values_;
  double half_step_;
  std::vector<double> totals_;
};

}  // namespace

std::unique_ptr<Search> BitSearch(const Pairs& pairs, Side side, CueSet cues, Beyond beyond) {
  if (cues.packed()) return std::make_unique<PackedSearch>(pairs, side, std::move(cues));
  return std::make_unique<OverlapSearch>(pairs, side, std::move(cues), beyond);
}

}  // namespace robam
