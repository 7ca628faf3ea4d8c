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
#include "robam/train.h"
#include "study/runs.h"

namespace robam {
namespace {

// Whole weights in double precision stand for integers of the fewest bits that hold them all.
size_t BitsPerWeight(const std::vector<MemoryTensor>& tensors) {
  double largest = 0;
  for (const MemoryTensor& tensor : tensors) {
    if (tensor.role != MemoryTensor::Role::kWeights) continue;
    const auto* weights = std::get_if<MatrixView<const double>>(&tensor.values);
    if (weights == nullptr) return 8 * sizeof(float);
    for (const double weight : std::span(weights->data(), weights->rows() * weights->cols())) {
      if (weight != std::trunc(weight)) return 8 * sizeof(double);
      largest = std::max(largest, std::abs(weight));
    }
  }
  return 1 + std::bit_width(static_cast<uint64_t>(largest));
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
  const Pairs* kept = memory.kept_pairs();
  size_t bits =
      kept == nullptr ? 0 : kept->size() * (kept->width(Side::kA) + kept->width(Side::kB));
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

std::vector<CompareRow> ScoreModel(const Model& model, const std::string& name, uint64_t seed,
                                   std::optional<double> seconds, const ScoringOptions& options,
                                   const Progress& progress) {
  const Pairs& pairs = model.pairs();
  model.certificate(progress);
  std::vector<AttackPoint> points =
      ExpandAttacks(options.attacks.empty() ? StandardAttacks(pairs) : options.attacks);
  if (!model.memory().traits().has_weights) {
    std::erase_if(points, [](const AttackPoint& point) { return DamagesWeights(point.spec); });
    // The model's own figures still need a row to stand in.
    if (points.empty()) points = {{"clean"}};
  }
  EvaluateOptions evaluation{.trials = options.trials,
                             .seed = seed,
                             .sign_first = options.sign_first,
                             .with_lookup = false,
                             .recall = options.recall};
  // Only `recalled` is reported, which refusal does not change.
  if (!model.memory().is_lookup()) {
    evaluation.recall.plain = true;
    evaluation.recall.max_shift.reset();
  }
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
  for (size_t i = 0, at = 0; i < scores.size(); ++i) {
    // An attack has a row from A, from B, or from A and then B.
    if (i > 0 && (scores[i].attack != scores[i - 1].attack || scores[i].from <= scores[i - 1].from))
      ++at;
    const AttackPoint& point = points[at];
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
  model->certificate(progress);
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
