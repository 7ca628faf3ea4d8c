// Does the runs of a plan and summarises their rows.
#include "robam/compare.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <iterator>
#include <map>
#include <tuple>

#include "coding/text.h"
#include "core/reject.h"
#include "recall/recall_options.h"
#include "robam/support/lists.h"
#include "robam/train.h"
#include "study/runs.h"

namespace robam {
namespace {

// Whole weights stand for integers of the fewest bits that hold them all.
size_t BitsPerWeight(const std::vector<MemoryTensor>& tensors) {
  double largest = 0;
  bool zeros = false;
  size_t real_bits = 0;
  const auto measure = [&](auto weights) {
    for (const double weight : std::span(weights.data(), weights.rows() * weights.cols())) {
      if (weight != std::trunc(weight) || std::abs(weight) > 0x1p53)
        real_bits = 8 * sizeof *weights.data();
      largest = std::max(largest, std::abs(weight));
      zeros = zeros || weight == 0;
    }
  };
  for (const MemoryTensor& tensor : tensors) {
    if (tensor.role == MemoryTensor::Role::kWeights) std::visit(measure, tensor.values);
  }
  if (real_bits > 0) return real_bits;
  return largest == 1 && !zeros ? 1 : 1 + std::bit_width(static_cast<uint64_t>(largest));
}

size_t StoredIn(const OwnMemory& own, const Model& model) {
  const Pairs& pairs = model.pairs();
  std::vector<bool> stored(pairs.size(), true);
  for (const Side from :
       DamagedSides(pairs).first(own.both_ways ? DamagedSides(pairs).size() : 1)) {
    const std::vector<CueScore> scores =
        ScoreOwnMemory({.model = model, .from = from, .own = &own}, pairs.patterns(from).bits,
                       pairs.patterns(Opposite(from)).bits);
    for (size_t pair = 0; pair < pairs.size(); ++pair)
      stored[pair] = stored[pair] && scores[pair].recalled;
  }
  return std::ranges::count(stored, true);
}

}  // namespace

Progress WithinRun(const Progress& progress, std::string_view stage, double done, double total) {
  progress.Step(stage, done, total);
  return {[=, &progress](std::string_view, double, double) {
            if (progress.on_step) progress.on_step(stage, done, total);
          },
          progress.stop_requested};
}

size_t WeightBytes(const Memory& memory) {
  size_t bits = 0;
  for (const Side side : kSides) {
    if (const Pairs* kept = memory.kept_pairs())
      bits += kept->patterns(side).bits.size() * Cells(*kept, side).bits_per_place();
  }
  const std::vector<MemoryTensor> tensors = memory.Tensors();
  const size_t per_weight = BitsPerWeight(tensors);
  for (const MemoryTensor& tensor : tensors) {
    const bool is_weights = tensor.role == MemoryTensor::Role::kWeights;
    std::visit(
        [&](auto view) {
          bits += view.rows() * view.cols() * (is_weights ? per_weight : 8 * sizeof *view.data());
        },
        tensor.values);
  }
  return (bits + 7) / 8;
}

EvaluateOptions EvaluationOfRun(const Run& run, const Model& model, const ScoringOptions& options) {
  const bool standard = options.attacks.empty() && options.own_attacks.empty();
  return {.attacks = standard ? StandardAttacks(model.pairs()) : options.attacks,
          .trials = options.trials,
          .seed = run.seed,
          .sign_first = options.sign_first,
          .with_lookup = false,
          .recall = options.recall,
          .own_attacks = options.own_attacks,
          .own_memory = run.compared.own_memory};
}

std::vector<CompareRow> ScoreRun(const Run& run, const RunModel& trained,
                                 const ScoringOptions& options, const Progress& progress) {
  const Model& model = *trained.model;
  const Pairs& pairs = model.pairs();
  model.certificate(progress);
  EvaluateOptions evaluation = EvaluationOfRun(run, model, options);
  if (!model.memory().traits().has_weights) {
    std::erase_if(evaluation.attacks, DamagesWeights);
    // The model's own figures still need a row to stand in.
    if (evaluation.attacks.empty() && evaluation.own_attacks.empty())
      evaluation.attacks = {"clean"};
  }
  // Only `recalled` is reported, which refusal does not change.
  if (!model.memory().is_lookup()) evaluation.recall = WithoutRefusal(evaluation.recall);
  CompareRow row{.name = run.compared.name,
                 .method = model.provenance().method,
                 .pairs = pairs.size(),
                 .seed = run.seed,
                 .stored = model.certificate().StoredCount(),
                 .flips = model.certificate().LeastRadius(),
                 .exact = model.certificate().exact,
                 .ceiling = LeastCeiling(pairs, progress),
                 .seconds = trained.seconds,
                 .weight_bytes = WeightBytes(model.memory()),
                 .family = run.compared.family,
                 .setting = run.compared.setting};
  if (const auto& own = run.compared.own_memory) {
    // Nothing is known of it but its answers.
    row = {.name = row.name,
           .method = "own",
           .pairs = row.pairs,
           .seed = row.seed,
           .stored = StoredIn(*own, model),
           .ceiling = row.ceiling,
           .family = row.family,
           .setting = row.setting};
  }
  std::vector<CompareRow> rows;
  for (const EvaluationRow& scored : Evaluate(model, evaluation, progress)) {
    row.attack = scored.attack;
    row.sweep = scored.sweep;
    row.strength = scored.strength;
    row.from = scored.from;
    row.input_mse = scored.score.input_mse.mean;
    row.output_mse = scored.score.output_mse.mean;
    row.recalled = scored.score.recalled.mean;
    rows.push_back(row);
  }
  return rows;
}

RunModel TrainRun(const Pairs& pairs, const Run& run, const Progress& progress) {
  if (run.compared.model) return {run.compared.model};
  // Every method must count alike.
  const Pairs first = WithTextDistance(FirstPairs(pairs, run.pairs), "", "places");
  const auto start = std::chrono::steady_clock::now();
  std::shared_ptr<const Model> model;
  try {
    model = std::make_shared<const Model>(
        Train(first, {run.compared.method, run.compared.settings, run.seed}, progress));
  } catch (const InputError& error) {
    Reject("{} on {} pairs with seed {}: {}", run.compared.name, run.pairs, run.seed,
           std::string_view(error.what()));
  }
  if (model->provenance().summary.interrupted()) throw Interrupted();
  model->certificate(progress);
  return {model, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

std::vector<CompareRow> Compare(const Pairs& pairs, const ComparePlan& plan,
                                const Progress& progress,
                                const std::function<void(Comparison run)>& on_run) {
  const std::vector<Run> runs = ExpandPlan(pairs, plan);
  const size_t most_pairs =
      plan.pair_counts.empty() ? pairs.size() : std::ranges::max(plan.pair_counts);
  std::vector<CompareRow> rows;
  for (size_t done = 0; done < runs.size(); ++done) {
    const Run& run = runs[done];
    const Progress within = WithinRun(progress, "comparing", done, runs.size());
    const bool sampled = plan.sampling.shuffle || plan.sampling.random;
    const Pairs own = sampled ? SamplePairs(pairs, plan.sampling, run.pairs, run.seed) : pairs;
    const RunModel trained = TrainRun(own, run, within);
    Comparison one{.pairs = own,
                   .rows = ScoreRun(run, trained, plan.scoring, within),
                   .runs = {RecordRun(run, *trained.model)},
                   .sampling = plan.sampling};
    if (plan.with_examples && run.seed == plan.seeds.front() &&
        (run.pairs == most_pairs || run.compared.model)) {
      one.examples = RecallExamples(run, *trained.model, plan.scoring, within);
    }
    rows.insert(rows.end(), one.rows.begin(), one.rows.end());
    if (on_run) on_run(std::move(one));
  }
  return rows;
}

void Comparison::Add(Comparison run) {
  if (!run.examples.empty()) pairs = run.pairs;
  sampling = run.sampling;
  std::ranges::move(run.rows, std::back_inserter(rows));
  std::ranges::move(run.runs, std::back_inserter(runs));
  std::ranges::move(run.examples, std::back_inserter(examples));
}

std::vector<CompareSummary> Summarise(const std::vector<CompareRow>& rows) {
  const auto scene = [](const CompareRow& row) {
    return std::tie(row.name, row.pairs, row.attack, row.sweep, row.from);
  };
  return Mapped(Grouped(rows, scene), [](const std::vector<CompareRow>& group) {
    const auto over_seeds = [&](auto member) { return StatisticOf(Mapped<double>(group, member)); };
    std::vector<double> seconds;
    for (const CompareRow& row : group) {
      if (row.seconds) seconds.push_back(*row.seconds);
    }
    const CompareRow& first = group.front();
    return CompareSummary{
        .name = first.name,
        .method = first.method,
        .pairs = first.pairs,
        .seeds = group.size(),
        .stored = over_seeds(&CompareRow::stored),
        .flips = over_seeds(&CompareRow::flips),
        .exact = std::ranges::all_of(group, &CompareRow::exact),
        .ceiling = over_seeds(&CompareRow::ceiling).least,
        .seconds = seconds.empty() ? std::nullopt : std::optional(StatisticOf(seconds)),
        .weight_bytes = over_seeds(&CompareRow::weight_bytes),
        .attack = first.attack,
        .sweep = first.sweep,
        .strength = first.strength,
        .from = first.from,
        .input_mse = over_seeds(&CompareRow::input_mse),
        .output_mse = over_seeds(&CompareRow::output_mse),
        .recalled = over_seeds(&CompareRow::recalled),
        .family = first.family,
        .setting = first.setting};
  });
}

std::vector<CapacityPoint> CapacityCurves(const Comparison& comparison) {
  std::map<std::string, size_t> ranks;
  // By the rank of the name and the number of pairs, a row of each seed.
  std::map<std::pair<size_t, size_t>, std::map<uint64_t, const CompareRow*>> runs;
  for (const CompareRow& row : comparison.rows) {
    runs[{ranks.try_emplace(row.name, ranks.size()).first->second, row.pairs}][row.seed] = &row;
  }
  const double bits = std::min(comparison.pairs.width(Side::kA), comparison.pairs.width(Side::kB));
  std::vector<CapacityPoint> points;
  for (const auto& [place, seeds] : runs) {
    std::vector<double> stored;
    for (const auto& [seed, row] : seeds) stored.push_back(row->stored);
    const CompareRow& first = *seeds.begin()->second;
    points.push_back({first.name, first.pairs, first.pairs / bits, stored.size(),
                      StatisticOf(stored),
                      1.0 * std::ranges::count(stored, first.pairs) / stored.size()});
  }
  return points;
}

}  // namespace robam
