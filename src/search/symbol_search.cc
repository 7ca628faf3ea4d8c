#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/passes/lane_sum.h"
#include "search/pattern_index.h"
#include "search/scans.h"

namespace robam {
namespace {

class SearchOfLevels final : public Search {
 public:
  SearchOfLevels(const Pairs& pairs, Side side, CueSet cues, const kernels::LevelTable& table)
      : Search(pairs, cues.size()),
        side_(side),
        table_(table),
        cues_(std::move(cues)),
        top_(static_cast<int>(cues_.cells()->bits())) {}

  double Distance(size_t cue, size_t pair) const override {
    const uint8_t* levels = &pairs().symbols(side_).As<uint8_t>()(pair, 0);
    return StepsTo(cue, [=](size_t k) { return levels[k]; });
  }

  double Ink(size_t cue) const override {
    return StepsTo(
        cue, [paper = IndexOf(pairs(), side_).paper() > 0 ? top_ : 0](size_t) { return paper; });
  }

 private:
  template <typename LevelAt>
  double StepsTo(size_t cue, const LevelAt& level_at) const {
    const float* levels = &cues_.values()(cue, 0);
    return kernels::LaneSum(cues_.values().cols(), [&, unknown = top_ / 2.0](size_t k) {
      const double steps = std::abs(static_cast<double>(levels[k]) - level_at(k));
      return steps == steps ? steps : unknown;
    });
  }

  // The table's levels fill a byte, so that a cue between two levels loses little by rounding.
  RoughDistances Measure() const override {
    const size_t pixels = cues_.values().cols();
    const float factor = table_.factor();
    RoughDistances rough{{size(), pairs().size()}, std::vector<double>(size())};
    Matrix<uint8_t> bytes(size(), table_.row_bytes()), known = bytes;
    std::vector<double> bases(size());
    for (size_t cue = 0; cue < size(); ++cue) {
      const float* levels = &cues_.values()(cue, 0);
      uint8_t *byte = &bytes(cue, 0), *mark = &known(cue, 0);
      int unknown = 0, rounded = 0;
      for (size_t k = 0; k < pixels; ++k) {
        const bool is_known = levels[k] == levels[k];
        // With a branch the loop would not be vectorised.
        const auto level = std::bit_cast<float>(std::bit_cast<int>(levels[k]) & -int{is_known});
        byte[k] = static_cast<int>(level * factor + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
        mark[k] = -int{is_known};
        unknown += !is_known;
        rounded += level != static_cast<float>(static_cast<int>(level));
      }
      bases[cue] = unknown * (top_ / 2.0);
      if (rounded > 0) rough.errors[cue] = rounded * 0.501 / factor + 0x1p-23 * cues_.width();
    }
    if (std::ranges::max(bases) == 0) known = {};
    table_.Distances(bytes, known, bases, rough.values);
    return rough;
  }

  Side side_;
  const kernels::LevelTable& table_;
  CueSet cues_;
  int top_;
};

}  // namespace

std::unique_ptr<Search> LevelSearch(const Pairs& pairs, Side side, CueSet cues,
                                    const kernels::LevelTable& table) {
  return std::make_unique<SearchOfLevels>(pairs, side, std::move(cues), table);
}

}  // namespace robam
