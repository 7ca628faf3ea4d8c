// The one matrix whose least margin, over every bit of every pair in both directions, is largest.
// With weights within -1..+1 a flip takes at most 2 from a margin, so a margin of g repairs any
// fewer than g / 2 flips.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/reject.h"
#include "memory/matrix/fault_map.h"
#include "robam/limits.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "train/margin/hardening.h"
#include "train/margin/rounding.h"
#include "train/margin/solver.h"
#include "train/matrix_start.h"

namespace robam {
namespace {

// A memory of whole weights, and how it does on every pair, chosen or not.
struct RoundedMemory {
  std::shared_ptr<const MatrixMemory> memory;
  std::vector<double> margins;  // Each pair's least, as a multiple of the full scale.

  bool Stores(size_t pair) const { return margins[pair] > 0; }
  size_t StoredCount() const {
    return std::ranges::count_if(margins, [](double margin) { return margin > 0; });
  }
};

RoundedMemory BuildRoundedMemory(const Pairs& pairs, const margin::Problem& problem,
                                 const Matrix<float>& levels, int full_scale) {
  MatrixMemory::Parts parts{.weights = Matrix<double>::From(levels)};
  for (size_t n = 0; n < problem.stuck().size(); ++n) {
    const double stuck = problem.stuck().data()[n];
    if (!std::isnan(stuck)) parts.weights.data()[n] = StuckLevel(stuck, full_scale);
  }
  if (problem.fit_thresholds()) {
    const margin::PerConstraint fields = problem.Fields(levels);
    for (const Side from : kSides) {
      parts.thresholds[Opposite(from)] = problem.Thresholds(from, fields[from], full_scale);
    }
  }
  RoundedMemory rounded{std::make_shared<MatrixMemory>(std::move(parts)),
                        std::vector<double>(pairs.size(), std::numeric_limits<double>::max())};
  for (const Side from : kSides) {
    const Matrix<double> fields =
        rounded.memory->Field(from, Matrix<float>::From(pairs.bits(from)));
    const Matrix<int8_t>& targets = pairs.bits(Opposite(from));
    for (size_t i = 0; i < fields.rows(); ++i) {
      for (size_t k = 0; k < fields.cols(); ++k) {
        // Adding zero turns a tie's -0 into 0.
        const double margin = fields(i, k) * targets(i, k) / full_scale + 0.0;
        rounded.margins[i] = std::min(rounded.margins[i], margin);
      }
    }
  }
  return rounded;
}

// The flips that every chosen pair is guaranteed.
int FlipsOfChosen(const RoundedMemory& rounded, const Pairs& pairs,
                  std::span<const size_t> chosen) {
  const Certificate certificate = Certify(*rounded.memory, pairs);
  int flips = std::numeric_limits<int>::max();
  for (const Side from : certificate.sides) {
    for (const size_t pair : chosen) flips = std::min(flips, certificate.from[from].flips[pair]);
  }
  return flips;
}

// A memory that bears damage better than `widest`, which was rounded from `real`, and keeps the
// option's share of its flips. Nothing if none is found within the budget.
std::optional<RoundedMemory> KeepShare(const TrainingJob& job, const margin::Problem& problem,
                                       std::span<const size_t> chosen, const Matrix<float>& real,
                                       const RoundedMemory& widest, TimeBudget& budget) {
  const int64_t weight_bits = job.options.Integer("weight-bits");
  const int full_scale = margin::FullScale(weight_bits);
  // A share such as 0.9 is a little more in binary, which must not ask for another flip.
  const double keep = job.options.Real("keep") - 1e-12;
  const int best_flips = FlipsOfChosen(widest, job.pairs, chosen);
  const double flips = std::ceil(keep * best_flips);
  double rounded_margin = std::numeric_limits<double>::max();
  for (const size_t pair : chosen) rounded_margin = std::min(rounded_margin, widest.margins[pair]);
  // Rounding will cost about what it did before.
  const double real_margin = margin::Least(problem.Margins(real, 1));
  const double allowance = std::max(real_margin - rounded_margin, 0.0) + 1.0 / full_scale;
  PerSide<double> needed, floors;
  for (const Side from : kSides) {
    // A label is never damaged, so it only has to be stored.
    const bool damaged = std::ranges::count(DamagedSides(job.pairs), from) > 0;
    needed[from] = damaged ? std::max(2 * flips, keep * rounded_margin) : 0.1 * rounded_margin;
    floors[from] = needed[from] + allowance;
  }
  Matrix<float> weights = margin::Harden(
      problem, floors, std::max<int>(best_flips, LeastCeiling(job.pairs)), job.seed, budget);
  // Each failure gives back more of what was spent.
  for (const float share : {0.0F, 0.1F, 0.25F, 0.6F}) {
    if (budget.spent()) break;
    margin::Blend(real, share, weights);
    RoundedMemory rounded =
        BuildRoundedMemory(job.pairs, problem,
                           RoundWeights(problem, weights, weight_bits, budget, needed), full_scale);
    if (FlipsOfChosen(rounded, job.pairs, chosen) >= flips) return rounded;
  }
  return {};
}

// Leaves out the pairs that are most in the others' way: a few at first, in case a few are all that
// is wrong, and then more each time, so that the attempts number about the logarithm of the pairs.
std::vector<size_t> WithoutMostBlamed(const std::vector<size_t>& chosen,
                                      const std::vector<double>& blame, size_t attempt) {
  const size_t divisor = attempt < 3 ? size_t{64} >> attempt : attempt < 5 ? 8 : 5;
  std::vector<size_t> order(chosen.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return blame[i]; });
  order.resize(chosen.size() - std::max<size_t>(1, chosen.size() / divisor));
  std::ranges::sort(order);
  for (size_t& index : order) index = chosen[index];
  return order;
}

// Why some pairs are not stored, given what the search over all of them found.
std::string WhyNotAllStored(const margin::Solution& all, const TimeBudget& budget,
                            int64_t weight_bits, int full_scale, bool whole_weights) {
  if (all.bound <= 0 || (whole_weights && all.bound * full_scale < 1)) {
    return fmt::format(
        "No matrix of {}-bit weights can store all of these pairs: the upper bound on "
        "the margin, {:.3g}, is less than one level of the weights.",
        weight_bits, all.bound);
  }
  if (budget.spent()) {
    return "Training was stopped before it had stored every pair.";
  }
  if (all.margin_history.back() > 0) {
    return fmt::format(
        "Real weights store every pair, with a margin of {:.3g}, but no rounding to "
        "{}-bit weights was found that does.",
        all.margin_history.back(), weight_bits);
  }
  return fmt::format(
      "No weights were found that store every pair, and none can have a margin above {:.3g}.",
      all.bound);
}

// The solver judges real weights, but the margin that is reported is that of the rounded ones.
std::string WhySolverStopped(const margin::Solution& all, double rounded_margin,
                             int64_t weight_bits) {
  const double real_margin = all.margin_history.back();
  if (real_margin <= 0 || rounded_margin >= 0.99 * real_margin) return all.stop_reason;
  return fmt::format("{} at a margin of {:.3g}, which rounding to {}-bit weights lowered to {:.3g}",
                     all.stop_reason, real_margin, weight_bits, rounded_margin);
}

// The weights of the option start-from, scaled to fill -1..+1.
Matrix<float> StartingWeights(const Options& options, const Pairs& pairs) {
  const Memory* start = MatrixToStartFrom(options, pairs);
  if (start == nullptr) return {};
  Matrix<double> weights = start->Tensors().front().Copy();
  const auto [least, most] = std::ranges::minmax(weights.values());
  if (least == 0 && most == 0) return {};
  for (double& weight : weights.values()) weight /= std::max(-least, most);
  return Matrix<float>::From(weights);
}

Trained TrainMaxMargin(const TrainingJob& job) {
  const Pairs& pairs = job.pairs;
  const Options& options = job.options;
  const size_t a = pairs.width(Side::kA), b = pairs.width(Side::kB);
  // The peaks are in proving the bound: several copies of the weights and of the constraints.
  RequireMemory(56.0 * a * b + 56.0 * pairs.size() * (a + b),
                fmt::format("max-margin with {} pairs and {} x {} weights", pairs.size(), a, b));
  const bool spends_margin = options.Has("keep") && options.Real("keep") < 1;
  if (spends_margin && options.Flag("fit-thresholds")) {
    Reject(
        "keep trains for masked cues, which fit-thresholds does not suit. Give only one of them");
  }
  const int64_t weight_bits = options.Integer("weight-bits");
  const int full_scale = margin::FullScale(weight_bits);
  Matrix<double> stuck = options.Has("faults")
                             ? CheckFaultMap(options.Table("faults"), a, b, full_scale)
                             : Matrix<double>();
  for (double& value : stuck.values()) value = StuckLevel(value, full_scale) / full_scale;
  const margin::SolverOptions solver_options{.max_iterations = options.Integer("iterations"),
                                             .least_useful_margin = 1.0 / full_scale,
                                             .start = StartingWeights(options, pairs)};
  TimeBudget budget(job);

  // When the pairs cannot all be stored, the largest least margin is that of zero weights, which
  // store nothing. So pairs are left out until the rest can be.
  std::vector<size_t> chosen(pairs.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  margin::Solution all;
  RoundedMemory best;
  std::optional<RoundedMemory> hardened;
  for (size_t attempt = 0;; ++attempt) {
    const margin::Problem problem(pairs, chosen, options.Flag("fit-thresholds"), stuck);
    margin::Solution solution = margin::Solve(problem, solver_options, budget);
    const Matrix<float> weights = std::move(solution.weights);
    if (attempt == 0) all = solution;
    if (solution.bound >= solver_options.least_useful_margin || budget.spent() ||
        chosen.size() == 1) {
      const Matrix<float> levels = RoundWeights(problem, weights, weight_bits, budget);
      const RoundedMemory rounded = BuildRoundedMemory(pairs, problem, levels, full_scale);
      if (!best.memory || rounded.StoredCount() >= best.StoredCount()) best = rounded;
      const bool stored =
          std::ranges::all_of(chosen, [&](size_t pair) { return rounded.Stores(pair); });
      if (stored && spends_margin && !budget.spent()) {
        hardened = KeepShare(job, problem, chosen, weights, rounded, budget);
      }
      if (stored || budget.spent() || chosen.size() == 1) break;
    }
    chosen = WithoutMostBlamed(chosen, solution.blame, attempt);
  }

  const double widest_margin = std::ranges::min(best.margins);
  if (hardened && hardened->StoredCount() < best.StoredCount()) hardened.reset();
  if (hardened) best = *hardened;
  Summary summary{.stop_reason = WhySolverStopped(all, widest_margin, weight_bits),
                  .facts = {{"weight_bits", weight_bits},
                            {"full_scale", int64_t{full_scale}},
                            {"margin", std::ranges::min(best.margins)},
                            {"margin_bound", all.bound},
                            {"iterations", all.iterations}},
                  .history = {{"margin", all.margin_history}, {"margin_bound", all.bound_history}}};
  budget.Explain(summary);
  if (hardened) {
    summary.facts.emplace_back("widest_margin", widest_margin);
  } else if (spends_margin) {
    summary.notes.emplace_back(
        "No weights were found that keep that share of the guarantee and bear more damage, so "
        "these have the widest margin.");
  }
  if (!stuck.empty()) {
    const auto is_stuck = [](double value) { return !std::isnan(value); };
    summary.facts.emplace_back("stuck_cells",
                               int64_t{std::ranges::count_if(stuck.values(), is_stuck)});
  }
  if (!best.memory->whole_weights()) {
    summary.notes.push_back(
        fmt::format("Some cells are stuck between two {}-bit levels. They keep those values, as on "
                    "the chip, so the weights are saved as real numbers.",
                    weight_bits));
  }
  if (best.StoredCount() < pairs.size()) {
    summary.notes.push_back(
        WhyNotAllStored(all, budget, weight_bits, full_scale, best.memory->whole_weights()));
    if (chosen.size() < pairs.size() && best.StoredCount() > 0) {
      summary.notes.emplace_back("The pairs most in conflict were left out, to store the others.");
    }
  }
  return {best.memory, std::move(summary)};
}

}  // namespace

Method MaxMarginMethod() {
  return {
      "max-margin",
      MemoryKind::kMatrix,
      "the integer matrix with the largest worst-case margin in both directions",
      {{"weight-bits", OptionType::kInteger,
        "bits in a weight, sign included: 1 gives -1 and +1, 2 gives 0 as well, and 8 gives "
        "-127..127",
        "8", 1, 8},
       {"keep", OptionType::kReal,
        "the share of the best guarantee to keep, such as 0.9; the rest is spent on bearing masks "
        "and noise. By default all is kept",
        "", 0, 1},
       {"fit-thresholds", OptionType::kFlag,
        "give each bit a threshold: can widen the margin, but suits only cues with every bit known",
        "false"},
       {"faults", OptionType::kTable,
        "a chip's stuck cells: a table the size of the weights, holding NaN or nothing for a "
        "healthy cell and the stuck value (-1..1 of full scale) otherwise; by default none"},
       MatrixStartOption(),
       {"iterations", OptionType::kInteger,
        "the most steps of the solver, which stops sooner when progress stalls", "2000", 1, 1e9},
       TimeLimitOption()},
      TrainMaxMargin};
}

}  // namespace robam
