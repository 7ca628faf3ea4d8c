#include <algorithm>
#include <cmath>

#include "kernels/bits/bit_counts.h"
#include "kernels/passes/lane_sum.h"
#include "kernels/passes/row_passes.h"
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

  void ScanRows(const CueSet& cues, std::span<const double> bases, std::span<Shortlist> lists,
                bool with_farthest = false) const {
    index_.table().Scan(cues.positive(), cues.known(), bases, step_, with_farthest, lists);
  }

  // Cues of one batch tend to be damaged alike. So for the nearest alone a few are searched in
  // full, the rest only a little beyond the middle one's distance, and those that find nothing
  // there are searched again.
  void Scan(size_t first, std::span<Shortlist> lists, const Wanted& wanted) const override {
    constexpr size_t kSample = 8;
    const auto scan = [&](size_t from, size_t count) {
      ScanRows(cues_.Rows(first + from, count), {&bases_[first + from], count},
               lists.subspan(from, count), wanted.farthest);
    };
    if (wanted.count > 1 || wanted.within < HUGE_VAL || wanted.farthest || lists.size() <= kSample)
      return scan(0, lists.size());

    scan(0, kSample);
    std::array<double, kSample> sampled{};
    std::ranges::transform(lists.first(kSample), sampled.begin(), &Shortlist::bound);
    std::ranges::sort(sampled);
    // Independent flips have a standard deviation below the root of their mean.
    const double middle = sampled[kSample / 2];
    for (Shortlist& list : lists.subspan(kSample)) list.Restart(middle + 2.5 * std::sqrt(middle));
    scan(kSample, lists.size() - kSample);

    std::vector<size_t> missed;
    std::vector<double> bases;
    std::vector<Shortlist> again;
    for (size_t at = kSample; at < lists.size(); ++at) {
      if (!lists[at].kept().empty()) continue;
      missed.push_back(first + at);
      bases.push_back(bases_[first + at]);
      again.emplace_back(std::move(lists[at])).Restart(HUGE_VAL);
    }
    ScanRows(cues_.Selected(missed), bases, again);
    for (size_t k = 0; k < missed.size(); ++k) lists[missed[k] - first] = std::move(again[k]);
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
    values_ = clamped_ = Matrix<float>::From(values_);
    for (float& value : clamped_.values()) value = std::min(std::max(value, -1.0F), 1.0F);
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
