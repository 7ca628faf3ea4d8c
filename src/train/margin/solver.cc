// Douglas-Rachford splitting (ADMM) on pairs of weights M and margins Y. One half of the problem
// ties them together, Y = margins of M, and is met by a linear projection. The other half treats
// them apart: M is clipped to its box, and the lowest of Y are raised to a common level, which is
// the proximal step of maximising min Y. How far each margin was raised is its dual multiplier.
#include "train/margin/solver.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "kernels/threads/parallel.h"
#include "train/margin/bound.h"
#include "train/margin/projection.h"

namespace robam::margin {
namespace {

constexpr float kOverRelaxation = 1.7F;  // Converges for anything between 0 and 2.
constexpr int64_t kIterationsPerCheck = 10;
// The search ends when the margin is this near its bound,
constexpr double kGapTolerance = 1e-3;
// or when so many checks have together narrowed the gap by no more than this share of the bound.
// A small problem can afford more of them.
constexpr size_t kStallChecks = 10, kSmallProblemStallChecks = 40;
constexpr size_t kSmallProblemWork = 10'000'000;  // pairs x width(A) x width(B)
constexpr double kStallTolerance = 5e-3;
// A larger problem also ends once the gap is this narrow and leaves no room for another flip, after
// rounding has cost so many levels.
constexpr double kSettledGap = 0.02, kRoundingLevels = 3;
// Under a time limit, the rest is left for rounding.
constexpr double kSolverTimeShare = 0.8;

// max(value, 0), in a form that the compiler vectorises.
float PositivePart(float value) { return (value + std::abs(value)) / 2; }

// The level at which sum max(level - value, 0) = volume. That sum is convex and piecewise linear in
// the level, so Newton's method lands on the root from any `guess`, from above after one step.
double WaterLevel(const Problem& problem, const PerConstraint& values, double volume,
                  double guess) {
  double level = guess;
  for (size_t previous = std::numeric_limits<size_t>::max(), step = 0;; ++step) {
    const auto cut = static_cast<float>(level);
    size_t count = 0;
    double depth = 0;
    for (const Side from : kSides) {
      const std::vector<float>& copies = problem.copies(Opposite(from));
      // By column, so that the sums are vectorised.
      std::vector<float> counts(copies.size()), depths(copies.size());
      for (size_t i = 0; i < problem.size(); ++i) {
        const float* value = values[from].Row(i).data();
        for (size_t k = 0; k < copies.size(); ++k) {
          const float under = value[k] <= cut ? 1 : 0;
          counts[k] += under;
          depths[k] += under * (cut - value[k]);
        }
      }
      for (size_t k = 0; k < copies.size(); ++k) {
        count += static_cast<size_t>(copies[k]) * static_cast<size_t>(counts[k]);
        depth += copies[k] * depths[k];
      }
    }
    if (count == 0) {
      level = Least(values) + volume;
      continue;
    }
    level = cut + (volume - depth) / static_cast<double>(count);
    if (count >= previous) return level;
    if (step > 0) previous = count;
  }
}

class Splitting {
 public:
  Splitting(const Problem& problem, const Matrix<float>& start)
      : problem_(problem),
        projection_(problem),
        weight_state_(problem.width(Side::kA), problem.width(Side::kB)),
        scratch_(weight_state_),
        margin_state_(problem.Zeros()),
        multipliers_(problem.Zeros()) {
    if (!start.empty()) {
      weight_state_ = start;
      margin_state_ = problem.Margins(Weights(), 1);
    }
    // If every weight took part, this would push each about a tenth of the way across its box.
    const double a = problem.unmerged_width(Side::kA), b = problem.unmerged_width(Side::kB);
    const double cells = a * b, bits = a + b;
    first_volume_ = volume_ = 0.1 * cells / std::sqrt(bits) / projection_.stiffness();
    level_ = WaterLevel(problem_, margin_state_, volume_, 0);
  }

  // The margin that the iteration is aiming at. It tends to the optimum.
  double level() const { return level_; }

  // With x = prox(state): state += relaxation (projection(2 x - state) - x).
  void Step() {
    ForEachClipped([](float& state, float& weight) {
      const float move = weight - state;
      weight += move;
      state += kOverRelaxation * move;
    });
    PerConstraint wished = problem_.Zeros();
    const auto level = static_cast<float>(level_);
    for (const Side from : kSides) {
      const float *state = margin_state_[from].data(), *target = problem_.targets(from).data();
      float *multiplier = multipliers_[from].data(), *field = wished[from].data();
      for (size_t n = 0, end = wished[from].size(); n < end; ++n) {
        const float raised_by = PositivePart(level - state[n]);
        multiplier[n] += raised_by;
        field[n] = target[n] * (state[n] + 2 * raised_by);
      }
    }
    const PerConstraint fields =
        projection_.Apply(scratch_, wished, kOverRelaxation, weight_state_);
    for (const Side from : kSides) {
      const float *field = fields[from].data(), *target = problem_.targets(from).data();
      float* state = margin_state_[from].data();
      for (size_t n = 0, end = fields[from].size(); n < end; ++n) {
        state[n] +=
            kOverRelaxation * (target[n] * field[n] - (state[n] + PositivePart(level - state[n])));
      }
    }
    level_ = WaterLevel(problem_, margin_state_, volume_, level_);
  }

  // The current weights, valid until the next call.
  const Matrix<float>& Weights() {
    ForEachClipped([](float&, float&) {});
    return scratch_;
  }

  // The multipliers summed since the last call. Their swings cancel in the sum. They also circle
  // their optimum, at times slowly. Recent ones suit a search that is making headway and a long
  // average one that is circling, so the calls take turns between the two.
  PerConstraint TakeMultipliers() {
    PerConstraint recent = std::exchange(multipliers_, problem_.Zeros());
    // The average fades over a fifth of the checks so far.
    const float kept = 1 - 5.0F / static_cast<float>(++checks_ + 4);
    for (const Side from : kSides) {
      recent[from] = ScaleColumns(std::move(recent[from]), problem_.copies(Opposite(from)));
      for (size_t n = 0; n < recent[from].size(); ++n) {
        average_[from].data()[n] = kept * average_[from].data()[n] + recent[from].data()[n];
      }
    }
    return checks_ % 2 == 0 ? average_ : recent;
  }

  // A heavy objective makes the multipliers settle fast and a light one the weights, and the right
  // weight varies a thousandfold between data sets. So it follows whichever side lags the level.
  void Rebalance(double margin, double bound) {
    const double tiny = 1e-9;
    const double lag = std::max(bound - level_, tiny) / std::max(level_ - margin, tiny);
    const double volume = std::clamp(volume_ * std::clamp(std::pow(lag, 0.25), 0.5, 2.0),
                                     1e-6 * first_volume_, 1e2 * first_volume_);
    // What lies outside the constraints is the dual variable, which scales with the objective.
    const auto factor = static_cast<float>(volume / volume_), level = static_cast<float>(level_);
    volume_ = volume;
    ForEachClipped(
        [factor](float& state, float clipped) { state = clipped + factor * (state - clipped); });
    for (const Side from : kSides) {
      for (float& state : margin_state_[from].values()) {
        state += (1 - factor) * PositivePart(level - state);
      }
    }
  }

 private:
  // Sets each cell of scratch_ to the allowed weight nearest its state, and calls
  // update(state, scratch). The loops are apart because the compiler vectorises only simple ones.
  template <typename Update>
  void ForEachClipped(const Update& update) {
    kernels::ParallelFor(weight_state_.size(), size_t{1} << 14, [&](size_t begin, size_t end) {
      float *state = weight_state_.data(), *scratch = scratch_.data();
      for (size_t n = begin; n < end; ++n) {
        scratch[n] = std::abs(state[n]) < 1 ? state[n] : std::copysign(1.0F, state[n]);
      }
      problem_.RestoreStuck(scratch_, begin, end);
      for (size_t n = begin; n < end; ++n) update(state[n], scratch[n]);
    });
  }

  const Problem& problem_;
  Projection projection_;
  Matrix<float> weight_state_, scratch_;
  PerConstraint margin_state_, multipliers_, average_ = multipliers_;
  int64_t checks_ = 0;
  double volume_, first_volume_;  // The sum of one step's multipliers: the objective's weight.
  double level_;
};

// The best weights so far. The iterates circle the optimum and the least margin is concave, so a
// blend of the old best and a new iterate often beats both.
struct BestBlend {
  void Offer(const Problem& problem, const Matrix<float>& other) {
    const PerConstraint other_margins = problem.Margins(other, 1);
    if (weights.empty()) {
      *this = {other, other_margins, Least(other_margins)};
      return;
    }
    float best_share = 0;
    for (const float share : {1.0F, 0.75F, 0.5F, 0.25F, 0.12F, 0.06F, 0.03F}) {
      PerConstraint blend = margins;
      for (const Side from : kSides) Blend(other_margins[from], share, blend[from]);
      if (const float least = Least(blend); least > margin) {
        margin = least;
        best_share = share;
      }
    }
    Blend(other, best_share, weights);
    for (const Side from : kSides) Blend(other_margins[from], best_share, margins[from]);
  }

  Matrix<float> weights;
  PerConstraint margins;
  float margin = 0;  // The least of them.
};

std::vector<double> MassOfEachPair(const Problem& problem, const PerConstraint& multipliers) {
  std::vector<double> mass(problem.size());
  for (const Side from : kSides) {
    for (size_t i = 0; i < multipliers[from].rows(); ++i) {
      for (const float multiplier : multipliers[from].Row(i)) mass[i] += multiplier;
    }
  }
  return mass;
}

// Why the search should end at the latest check, or nothing.
std::string_view ReasonToStop(const Problem& problem, const Solution& solution,
                              const SolverOptions& options) {
  const std::vector<double>&margins = solution.margin_history, &bounds = solution.bound_history;
  const auto gap = [&](size_t check) { return bounds[check] - margins[check]; };
  const size_t now = margins.size() - 1;
  if (bounds[now] < options.least_useful_margin) return "the bound rules out storing every pair";
  if (gap(now) <= kGapTolerance * bounds[now]) return "the solver converged";
  const size_t work =
      problem.size() * problem.unmerged_width(Side::kA) * problem.unmerged_width(Side::kB);
  // A margin of g repairs any fewer than g / 2 flips.
  const double rounded = margins[now] - kRoundingLevels * options.least_useful_margin;
  if (work >= kSmallProblemWork && gap(now) <= kSettledGap * bounds[now] &&
      std::ceil(rounded / 2) == std::ceil(bounds[now] / 2)) {
    return "the bound leaves no room for another flip";
  }
  const size_t patience = work < kSmallProblemWork ? kSmallProblemStallChecks : kStallChecks;
  if (now >= patience && gap(now - patience) - gap(now) <= kStallTolerance * bounds[now]) {
    return "progress stalled";
  }
  return solution.iterations >= options.max_iterations ? "reached the iteration limit" : "";
}

// For the progress line: the iteration limit is about ten times what most searches take. The gap
// tends to shrink by a steady factor, if more slowly late on, which says when it will have closed.
double ExpectedIterations(const Solution& solution, const SolverOptions& options) {
  constexpr double kLongSearch = 500, kSlowing = 1.5;
  const auto done = static_cast<double>(solution.iterations);
  double left = std::max(done, kLongSearch - done);
  if (!solution.margin_history.empty() && solution.margin_history.back() > 0) {
    const double gap = 1 - solution.margin_history.back() / solution.bound_history.back();
    const double to_close = done * (std::log(kGapTolerance) / std::log(gap) - 1);
    left = std::min(left, kSlowing * std::abs(to_close) + kIterationsPerCheck);
  }
  return std::min(done + left, static_cast<double>(options.max_iterations));
}

Solution SolveAsGiven(const Problem& problem, const SolverOptions& options, TimeBudget& budget) {
  std::optional<Splitting> prepared;
  if (!budget.Run([&] { prepared.emplace(problem, options.start); })) throw Interrupted();
  Splitting& splitting = *prepared;
  BestBlend best;
  if (!options.start.empty()) best.Offer(problem, splitting.Weights());
  Bound bound{.value = ProveBound(problem, {})};
  Solution solution{};
  for (bool go_on = true; go_on;) {
    splitting.Step();
    ++solution.iterations;
    go_on = budget.Continue("maximising the margin", static_cast<double>(solution.iterations),
                            ExpectedIterations(solution, options), kSolverTimeShare);
    const bool last = !go_on || solution.iterations >= options.max_iterations;
    if (!last && solution.iterations % kIterationsPerCheck != 0) continue;

    best.Offer(problem, splitting.Weights());
    Bound latest = EstimateBound(problem, splitting.TakeMultipliers());
    if (latest.value < bound.value) bound = std::move(latest);
    solution.margin_history.push_back(best.margin);
    solution.bound_history.push_back(bound.value);
    solution.stop_reason = ReasonToStop(problem, solution, options);
    if (!solution.stop_reason.empty()) break;
    splitting.Rebalance(best.margin, bound.value);
  }
  solution.weights = std::move(best.weights);
  solution.bound = ProveBound(problem, bound.multipliers);
  solution.blame = MassOfEachPair(problem, bound.multipliers);
  return solution;
}

}  // namespace

// Pictures have many bits that are equal in every pair, or opposite, such as those of the border.
// Averaging the weights of such a group lowers no least margin, so the group can share its weights.
Solution Solve(const Problem& problem, const SolverOptions& options, TimeBudget& budget) {
  if (!problem.stuck().empty()) return SolveAsGiven(problem, options, budget);
  PerSide<BitGroups> groups;
  for (const Side side : kSides) {
    groups[side] = GroupBits(Matrix<double>::From(problem.patterns(side).Transposed()), {});
  }
  const auto for_each_weight = [&](const auto& visit) {
    for (size_t j = 0; j < problem.width(Side::kA); ++j) {
      for (size_t k = 0; k < problem.width(Side::kB); ++k) {
        visit(j, k, groups.a.group[j], groups.b.group[k], groups.a.sign[j] * groups.b.sign[k]);
      }
    }
  };
  const Problem merged = problem.Merged(groups);
  SolverOptions merged_options{options.max_iterations, options.least_useful_margin};
  if (!options.start.empty()) {
    Matrix<float>& mean = merged_options.start = {merged.width(Side::kA), merged.width(Side::kB)};
    for_each_weight([&](size_t j, size_t k, size_t row, size_t col, int sign) {
      const float copies = merged.copies(Side::kA)[row] * merged.copies(Side::kB)[col];
      mean(row, col) += sign * options.start(j, k) / copies;
    });
  }
  Solution solution = SolveAsGiven(merged, merged_options, budget);
  Matrix<float> weights(problem.width(Side::kA), problem.width(Side::kB));
  for_each_weight([&](size_t j, size_t k, size_t row, size_t col, int sign) {
    weights(j, k) = sign * solution.weights(row, col);
  });
  solution.weights = std::move(weights);
  return solution;
}

}  // namespace robam::margin
