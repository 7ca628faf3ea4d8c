// Grey levels: a byte for each pixel, and distances in steps of one level.
#include <algorithm>
#include <cmath>

#include "kernels/passes/lane_sum.h"
#include "search/pattern_index.h"
#include "space/evidence.h"

namespace robam {
namespace {

class GreySpace final : public Space {
 public:
  using Space::Space;

  // Flat samples that share labels may be any features, where less is not a loss.
  bool has_ink() const override { return is_picture() || (!is_small() && !pairs().many_to_one()); }

  double Between(size_t pair, size_t other) const override {
    const uint8_t *one = &levels_(pair, 0), *two = &levels_(other, 0);
    int steps = 0;
    for (size_t k = 0, end = levels_.cols(); k < end; ++k) steps += std::abs(one[k] - two[k]);
    return steps;
  }

  double Likeness(const CueSet& cues, size_t row, size_t pair) const override {
    const Matrix<float> cue = cues.Rows(row, 1).CellValues(cells());
    const auto pattern = levels_.Row(pair);
    Moments sums{};
    for (size_t k = 0; k < pattern.size(); ++k) {
      const double x = cue(0, k) - top_ / 2, y = pattern[k] - top_ / 2;
      if (std::isnan(x)) continue;
      sums = {sums.known + 1,  sums.x + x,      sums.y + y,
              sums.xx + x * x, sums.xy + x * y, sums.yy + y * y};
    }
    return Deviations(sums, std::ranges::count(pattern, pattern[0]) == std::ssize(pattern));
  }

  Matrix<float> InkOf(const CueSet& cues, size_t row) const override {
    const Matrix<float> levels = cues.Rows(row, 1).CellValues(cells());
    const float top = top_, paper = IndexOf(pairs(), side()).paper() > 0 ? top : 0;
    Matrix<float> ink(patterns().shape[0], patterns().shape[1]);
    std::ranges::transform(levels.values(), ink.data(), [=](float level) {
      return std::isnan(level) ? 0 : std::min(std::abs(level - paper) / top, 1.0F);
    });
    return ink;
  }

  // The levels span -1..+1, as a bit's values do.
  void AddNoise(double sigma, Random& random, std::span<float> cue) const override {
    std::vector<double> levels = cells().Read<float>(cue);
    for (double& level : levels) level += sigma * random.Normal() * top_ / 2;
    cells().SpellRow(Numbers::In(levels), cue);
  }

  std::vector<float> Cover(float fill) const override {
    std::vector<float> cell(cells().bits());
    if (fill != 0) cells().Spell<float>((fill + 1.0) / 2 * top_, cell);
    return cell;
  }

  // Each of `count` random bits of the code moves its pixel a level. A pixel moves one way only, so
  // that its steps add up: at random if both ways have room, or else the way that has more.
  void TakeSteps(size_t count, Random& random, std::span<float> cue) const override {
    std::vector<double> steps(cell_count()), levels = cells().Read<float>(cue);
    for (const size_t bit : random.Sample(cue.size(), std::min(count, cue.size())))
      ++steps[bit / cells().bits()];
    for (size_t k = 0; k < steps.size(); ++k) {
      const double below = levels[k], above = top_ - below;
      const bool up = steps[k] <= std::min(below, above) ? random.Below(2) == 0 : above > below;
      levels[k] += up ? steps[k] : -steps[k];
    }
    cells().SpellRow(Numbers::In(levels), cue);
  }

  // A pixel is the mean of its bits.
  double MeanSquaredDifference(std::span<const float> x, std::span<const float> y) const override {
    const size_t bits = cells().bits();
    const auto pixel_square = [&](size_t pixel) {
      const auto difference = [&](size_t k) { return x[pixel * bits + k] - y[pixel * bits + k]; };
      const double mean = kernels::LaneSum(bits, difference) / bits;
      return mean * mean;
    };
    return kernels::LaneSum(cell_count(), pixel_square) / cell_count();
  }

 private:
  std::unique_ptr<Search> SearchOfSymbols(CueSet cues) const override {
    std::call_once(table_once_, [&] { table_.emplace(levels_, static_cast<int>(top_)); });
    return LevelSearch(pairs(), side(), std::move(cues), *table_);
  }

  MatrixView<const uint8_t> levels_ = pairs().symbols(side()).As<uint8_t>();
  double top_ = cells().bits();
  mutable std::once_flag table_once_;
  mutable std::optional<kernels::LevelTable> table_;
};

}  // namespace

std::shared_ptr<const Space> MakeGreySpace(const Pairs& pairs, Side side) {
  return std::make_shared<const GreySpace>(pairs, side);
}

}  // namespace robam
