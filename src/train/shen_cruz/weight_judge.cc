#include "train/shen_cruz/weight_judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

#include "kernels/products/multiply.h"
#include "memory/matrix/bit_groups.h"
#include "robam/certificate.h"
#include "robam/limits.h"
#include "search/pattern_index.h"

namespace robam::tolerance {

using kernels::kPlain;
using kernels::kTransposed;
using kernels::Product;

double Cut::Margin(const Weighting& weighting) const {
  return std::inner_product(coefficients.begin(), coefficients.end(), weighting.weights.begin(),
                            0.0) +
         offset * weighting.threshold_scale;
}

WeightJudge::WeightJudge(Pairs pairs, const PerSide<std::vector<double>>& thresholds)
    : pairs_(std::move(pairs)) {
  const double on_a = pairs_.width(Side::kA), on_b = pairs_.width(Side::kB);
  // The matrix is counted too, so that a search is not run only for its result to be refused.
  RequireMemory(48 * (on_a + on_b) * pairs_.size() + 24 * on_a * on_b,
                fmt::format("weighting {} pairs of {} and {} bits", pairs_.size(), on_a, on_b));
  for (const Side from : kSides) {
    Direction& direction = directions_[from];
    direction.patterns = Matrix<double>::From(pairs_.bits(from));
    if (pairs_.size() <= pairs_.width(from)) {
      direction.overlaps = Product(direction.patterns, kPlain, direction.patterns, kTransposed);
    }
    const auto targets = Matrix<double>::From(pairs_.bits(Opposite(from)).Transposed());
    const std::vector<double>& given = thresholds[Opposite(from)];
    const std::vector<size_t> leaders = GroupBits(targets, given).leaders;
    direction.targets = Matrix<double>::FromRows(targets, leaders);
    for (const size_t bit : leaders) direction.thresholds.push_back(given.empty() ? 0 : given[bit]);
  }
}

int WeightJudge::most_flips() const {
  return static_cast<int>(
      std::min(pairs_.width(Side::kA), pairs_.width(DamagedSides(pairs_).back())));
}

int WeightJudge::FlipsAskedOf(Side from, int flips) const {
  return std::ranges::count(DamagedSides(pairs_), from) > 0 ? flips : 0;
}

template <typename Flips, typename Level, typename Visit>
void WeightJudge::Sweep(const Weighting& weighting, Side from, Flips flips, Level level,
                        Visit visit) const {
  const Direction& direction = directions_[from];
  const size_t outputs = direction.targets.rows(), count = pairs_.size();
  // Row k of `mixtures`, times the patterns, gives the weights that feed output k.
  Matrix<double> mixtures = direction.targets;
  for (size_t output = 0; output < outputs; ++output) {
    for (size_t pair = 0; pair < count; ++pair) mixtures(output, pair) *= weighting.weights[pair];
  }
  Matrix<double> margins = direction.overlaps.empty()
                               ? Product(Product(mixtures, kPlain, direction.patterns, kPlain),
                                         kPlain, direction.patterns, kTransposed)
                               : Product(mixtures, kPlain, direction.overlaps, kPlain);
  // The thinnest margins go first, so that the levels fall early and rule out most other outputs.
  std::vector<std::pair<double, size_t>> order(outputs);
  for (size_t output = 0; output < outputs; ++output) {
    const double threshold = weighting.threshold_scale * direction.thresholds[output];
    for (size_t pair = 0; pair < count; ++pair) {
      margins(output, pair) = (margins(output, pair) - threshold) * direction.targets(output, pair);
    }
    order[output] = {std::ranges::min(margins.Row(output)), output};
  }
  constexpr size_t kOutputsAtOnce = 32;
  size_t sorted = std::min(kOutputsAtOnce, outputs);
  std::ranges::partial_sort(order, order.begin() + sorted);

  const double largest_weight =
      std::accumulate(weighting.weights.begin(), weighting.weights.end(), 0.0);
  const auto in_danger = [&](size_t output) {
    const double loss = 2 * flips() * largest_weight;
    for (size_t pair = 0; pair < count; ++pair) {
      if (margins(output, pair) - loss <= level(pair)) return true;
    }
    return false;
  };

  Matrix<double> chosen_mixtures(kOutputsAtOnce, count);
  Matrix<double> columns(kOutputsAtOnce, direction.patterns.cols());
  RankedWeights ranked;
  for (size_t next = 0; next < order.size();) {
    if (next == sorted) {
      const auto safe = [&](const auto& entry) { return !in_danger(entry.second); };
      order.erase(std::remove_if(order.begin() + next, order.end(), safe), order.end());
      std::sort(order.begin() + next, order.end());
      sorted = order.size();
    }
    std::vector<size_t> chosen;
    for (; next < sorted && chosen.size() < kOutputsAtOnce; ++next) {
      const size_t output = order[next].second;
      if (!in_danger(output)) continue;
      std::ranges::copy(mixtures.Row(output), chosen_mixtures.Row(chosen.size()).begin());
      chosen.push_back(output);
    }
    if (flips() > 0) {
      kernels::Multiply(chosen_mixtures.Rows(0, chosen.size()), kPlain, direction.patterns, kPlain,
                        columns.Rows(0, chosen.size()));
    }
    for (size_t row = 0; row < chosen.size(); ++row) {
      if (!in_danger(chosen[row])) continue;
      if (flips() > 0) ranked.Load(columns.Row(row));
      for (size_t pair = 0; pair < count; ++pair) {
        const double margin = margins(chosen[row], pair);
        const double spare = margin - level(pair);
        if (spare > 2 * flips() * largest_weight) continue;
        const int target = static_cast<int>(direction.targets(chosen[row], pair));
        if (flips() == 0 ||
            !ranked.SurelyOutlasts(pairs_.bits(from).Row(pair), target, spare, flips())) {
          visit(ranked, pair, chosen[row], margin);
        }
      }
    }
  }
}

WeightJudge::Standing WeightJudge::Judge(const Weighting& weighting, double tolerance) const {
  Standing least{most_flips(), 0};
  for (const Side from : kSides) {
    const bool damaged = FlipsAskedOf(from, 1) > 0;
    const auto flips = [&] { return damaged ? least.flips + 1 : 0; };
    Sweep(
        weighting, from, flips, [&](size_t) { return tolerance; },
        [&](RankedWeights& ranked, size_t pair, size_t output, double margin) {
          const int target = static_cast<int>(directions_[from].targets(output, pair));
          const auto damage =
              ranked.Harm(pairs_.bits(from).Row(pair), target, margin, flips(), tolerance);
          if (damage.margin <= tolerance)
            least = std::min(least, {damage.flips - 1, damage.margin});
        });
  }
  return least;
}

std::vector<Cut> WeightJudge::WorstCuts(const Weighting& weighting, int most, double level,
                                        size_t count) const {
  struct Worst {
    double margin;
    Side from;
    size_t pair, output;
    std::vector<size_t> flipped;
  };
  std::vector<Worst> found;
  for (const Side from : kSides) {
    const int flips = FlipsAskedOf(from, most);
    std::vector<double> levels(pairs_.size(), level);
    std::vector<std::optional<Worst>> worst(pairs_.size());
    Sweep(
        weighting, from, [&] { return flips; }, [&](size_t pair) { return levels[pair]; },
        [&](RankedWeights& ranked, size_t pair, size_t output, double margin) {
          const auto pattern = pairs_.bits(from).Row(pair);
          const int target = static_cast<int>(directions_[from].targets(output, pair));
          constexpr double kNoFloor = -std::numeric_limits<double>::infinity();
          margin = ranked.Harm(pattern, target, margin, flips, kNoFloor).margin;
          if (margin > levels[pair]) return;
          levels[pair] = margin;
          worst[pair] = {margin, from, pair, output, ranked.WorstBits(pattern, target, flips)};
        });
    for (auto& entry : worst) {
      if (entry) found.push_back(std::move(*entry));
    }
  }
  std::ranges::stable_sort(found, {}, &Worst::margin);
  std::vector<Cut> cuts;
  for (const Worst& worst : std::span(found).first(std::min(count, found.size()))) {
    cuts.push_back(MakeCut(worst.from, worst.pair, worst.output, worst.flipped));
  }
  return cuts;
}

std::vector<Cut> WeightJudge::MidpointCuts(Side from, size_t first, size_t second) const {
  const Matrix<int8_t>& bits = pairs_.bits(from);
  std::vector<size_t> differing;
  for (size_t bit = 0; bit < bits.cols(); ++bit) {
    if (bits(first, bit) != bits(second, bit)) differing.push_back(bit);
  }
  const Matrix<double>& targets = directions_[from].targets;
  size_t output = 0;
  while (targets(output, first) == targets(output, second)) ++output;
  const size_t half = differing.size() / 2;
  return {MakeCut(from, first, output, std::span(differing).first(half)),
          MakeCut(from, second, output, std::span(differing).subspan(half))};
}

Cut WeightJudge::MakeCut(Side from, size_t pair, size_t output,
                         std::span<const size_t> flipped) const {
  const Direction& direction = directions_[from];
  const Matrix<int8_t>& bits = pairs_.bits(from);
  const auto targets = direction.targets.Row(output);
  const Matrix<int32_t> distances = IndexOf(pairs_, from).Distances(pair, 1);
  Cut cut{.pair = pair,
          .flips = static_cast<int>(flipped.size()),
          .offset = -targets[pair] * direction.thresholds[output]};
  for (size_t other = 0; other < pairs_.size(); ++other) {
    int overlap = static_cast<int>(bits.cols()) - 2 * distances(0, other);
    for (const size_t bit : flipped) overlap -= 2 * bits(pair, bit) * bits(other, bit);
    cut.coefficients.push_back(targets[other] == targets[pair] ? overlap : -overlap);
  }
  return cut;
}

}  // namespace robam::tolerance
