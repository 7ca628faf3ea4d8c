// Does the runs of a plan and summarises their rows.
#include "robam/compare.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <map>
#include <tuple>

#include "attack/attack.h"
#include "core/reject.h"
#include "core/text.h"
#include "robam/deep_memory.h"
#include "robam/exponential_memory.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "study/compare_support.h"

namespace robam {
namespace {

size_t MatrixBytes(const MatrixMemory& memory) {
  const MatrixMemory::Parts& parts = memory.parts();
  size_t bits = 8 * sizeof(double);
  if (memory.whole_weights()) {
    double largest = 0;
    for (const Side side : kSides) {
      largest = std::max(largest, std::ranges::max(memory.fan_in(side).largest));
    }
    bits = 1 + std::bit_width(static_cast<uint64_t>(largest));
  }
  return ((parts.weights.size() + parts.backward.size()) * bits + 7) / 8 +
         (parts.thresholds.a.size() + parts.thresholds.b.size()) * sizeof(double);
}

}  // namespace

bool DamagesWeights(std::string_view spec) {
  const auto attack = std::ranges::find(Attacks(), SplitTrimmed(spec, ':').front(), &Attack::name);
  return attack != Attacks().end() && attack->damage_weights != nullptr;
}

Progress WithinRun(const Progress& progress, std::string_view stage, double done, double total) {
  progress.Step(stage, done, total);
  return {[=, &progress](std::string_view, double, double) {
            if (progress.on_step) progress.on_step(stage, done, total);
          },
          progress.stop_requested};
}

size_t WeightBytes(const Memory& memory) {
  if (const auto* matrix = dynamic_cast<const MatrixMemory*>(&memory)) return MatrixBytes(*matrix);
  if (const auto* exponential = dynamic_cast<const ExponentialMemory*>(&memory)) {
    return (exponential->pairs().size() * (memory.width(Side::kA) + memory.width(Side::kB)) + 7) /
           8;
  }
  size_t bytes = 0;
  if (const auto* deep = dynamic_cast<const DeepMemory*>(&memory)) {
    for (const Matrix<float>& layer : deep->layers()) bytes += layer.size() * sizeof(float);
    if (!deep->tied()) bytes *= 2;
  }
  return bytes;
}

std::vector<CompareRow> ScoreModel(const Model& model, const std::string& name, uint64_t seed,
                                   std::optional<double> seconds, const ScoringOptions& options,
                                   const Progress& progress) {
  const Pairs& pairs = model.pairs();
  std::vector<AttackPoint> points =
      ExpandAttacks(options.attacks.empty() ? StandardAttacks(pairs) : options.attacks);
  if (model.memory().kind() == MemoryKind::kExponential) {
    std::erase_if(points, [](const AttackPoint& point) { return DamagesWeights(point.spec); });
    // The model's own figures still need a row to stand in.
    if (points.empty()) points = {{"clean"}};
  }
  EvaluateOptions evaluation{.trials = options.trials,
                             .seed = seed,
                             .sign_first = options.sign_first,
                             .with_lookup = false,
                             .recall = options.recall};
  for (const AttackPoint& point : points) evaluation.attacks.push_back(point.spec);
  const std::vector<EvaluationRow> scores = Evaluate(model, evaluation, progress);

  CompareRow row{.name = name,
                 .method = model.provenance().method,
                 .pairs = pairs.size(),
                 .seed = seed,
                 .stored = model.certificate().StoredCount(),
                 .flips = model.certificate().LeastFlips(),
                 .exact = model.certificate().exact,
                 .ceiling = LeastCeiling(pairs, progress),
                 .seconds = seconds,
                 .weight_bytes = WeightBytes(model.memory())};
  std::vector<CompareRow> rows;
  const size_t sides = scores.size() / points.size();
  for (size_t i = 0; i < scores.size(); ++i) {
    const AttackPoint& point = points[i / sides];
    row.attack = point.spec;
    row.sweep = point.sweep;
    row.strength = point.strength;
    row.from = scores[i].from;
    row.input_mse = scores[i].score.input_mse.mean;
    row.output_mse = scores[i].score.output_mse.mean;
    row.recalled = scores[i].score.recalled.mean;
    rows.push_back(row);
  }
  return rows;
}

RunModel TrainRun(const Pairs& pairs, const Run& run, const Progress& progress) {
  if (run.entrant.model) return {run.entrant.model};
  const Pairs first = FirstPairs(pairs, run.pairs);
  const auto start = std::chrono::steady_clock::now();
  std::shared_ptr<const Model> model;
  try {
    model = std::make_shared<const Model>(
        Train(first, {run.entrant.method, run.entrant.settings, run.seed}, progress));
  } catch (const InputError& error) {
    Reject("{} on {} pairs with seed {}: {}", run.entrant.name, run.pairs, run.seed, error.what());
  }
  if (model->provenance().summary.interrupted) throw Interrupted();
  return {model, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

std::vector<CompareRow> DoRun(const Pairs& pairs, const Run& run, const ScoringOptions& options,
                              const Progress& progress) {
  const auto [model, seconds] = TrainRun(pairs, run, progress);
  return ScoreModel(*model, run.entrant.name, run.seed, seconds, options, progress);
}

std::vector<CompareRow> Compare(const Pairs& pairs, const ComparePlan& plan,
                                const Progress& progress, const RunObserver& on_run) {
  const std::vector<Run> runs = ExpandPlan(pairs, plan);
  std::vector<CompareRow> rows;
  for (size_t done = 0; done < runs.size(); ++done) {
    const Run& run = runs[done];
    const Progress within = WithinRun(progress, "comparing", done, runs.size());
    const auto [model, seconds] = TrainRun(pairs, run, within);
    const std::vector<CompareRow> scored =
        ScoreModel(*model, run.entrant.name, run.seed, seconds, plan.scoring, within);
    rows.insert(rows.end(), scored.begin(), scored.end());
    if (on_run) on_run(run, *model, scored);
  }
  return rows;
}

OverSeeds SummariseValues(const std::vector<double>& values) {
  if (values.empty()) return {};
  // Sorted, so that the order of the runs cannot change the rounding; and measured from the least,
  // so that equal values give it back exactly.
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  double excess = 0, squares = 0;
  for (const double value : sorted) excess += value - sorted.front();
  const double mean = sorted.front() + excess / sorted.size();
  for (const double value : sorted) squares += (value - mean) * (value - mean);
  return {mean, sorted.size() > 1 ? std::sqrt(squares / (sorted.size() - 1)) : 0, sorted.front(),
          sorted.back()};
}

std::vector<CompareSummary> Summarise(const std::vector<CompareRow>& rows) {
  std::map<std::tuple<std::string, size_t, std::string, std::string, Side>, size_t> places;
  std::vector<std::vector<const CompareRow*>> groups;
  for (const CompareRow& row : rows) {
    const auto [place, is_new] =
        places.try_emplace({row.name, row.pairs, row.attack, row.sweep, row.from}, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&row);
  }

  std::vector<CompareSummary> summaries;
  for (const std::vector<const CompareRow*>& group : groups) {
    const auto over_seeds = [&](auto member) {
      std::vector<double> values;
      values.reserve(group.size());
      for (const CompareRow* row : group) values.push_back(row->*member);
      return SummariseValues(values);
    };
    std::vector<double> seconds;
    for (const CompareRow* row : group) {
      if (row->seconds) seconds.push_back(*row->seconds);
    }
    const CompareRow& first = *group.front();
    summaries.push_back(
        {.name = first.name,
         .method = first.method,
         .pairs = first.pairs,
         .seeds = group.size(),
         .stored = over_seeds(&CompareRow::stored),
         .flips = over_seeds(&CompareRow::flips),
         .exact = std::ranges::all_of(group, [](const CompareRow* row) { return row->exact; }),
         .ceiling = first.ceiling,
         .seconds = seconds.empty() ? std::nullopt : std::optional(SummariseValues(seconds)),
         .weight_bytes = over_seeds(&CompareRow::weight_bytes),
         .attack = first.attack,
         .sweep = first.sweep,
         .strength = first.strength,
         .from = first.from,
         .input_mse = over_seeds(&CompareRow::input_mse),
         .output_mse = over_seeds(&CompareRow::output_mse),
         .recalled = over_seeds(&CompareRow::recalled)});
  }
  return summaries;
}

}  // namespace robam
