// What is kept of a run beside its rows.
#include <algorithm>
#include <type_traits>

#include "robam/cells.h"
#include "study/runs.h"

namespace robam {

RunRecord RecordRun(const Run& run, const Model& model) {
  if (run.compared.own_memory) return {run.compared.name, run.pairs, run.seed, {"own"}};
  RunRecord record{run.compared.name, run.pairs, run.seed, model.provenance()};
  record.measures["stored"] = model.certificate().StoredCount();
  for (const auto& fact : model.provenance().summary.facts) {
    std::visit(
        [&]<typename T>(const T& value) {
          if constexpr (std::is_arithmetic_v<T>) record.measures[fact.first] = value;
        },
        fact.second);
  }
  return record;
}

std::vector<Example> RecallExamples(const Run& run, const Model& model,
                                    const ScoringOptions& options, const Progress& progress) {
  const Pairs& pairs = model.pairs();
  if (!HasBits(pairs) || run.compared.own_memory) return {};
  for (const Side side : kSides) {
    // A cell is drawn as one, however many bits spell it.
    if (pairs.width(side) / Cells(pairs, side).bits() > kMaxExampleBits) return {};
  }
  EvaluateOptions evaluation = EvaluationOfRun(run, model, options);
  evaluation.trials = 1;
  evaluation.pairs = std::min(kExamplePairs, pairs.size());
  std::erase_if(evaluation.attacks, [](const std::string& spec) {
    return DamagesWeights(spec) || ExpandAttacks({spec}).size() > 1;
  });
  std::erase_if(evaluation.own_attacks, [](const OwnAttack& own) { return !own.sweep.empty(); });
  if (evaluation.attacks.empty() && evaluation.own_attacks.empty()) return {};

  std::vector<Example> examples;
  evaluation.on_cues = [&](const std::string& attack, Side from, Matrix<float> damaged) {
    if (options.sign_first) {
      for (float& value : damaged.values()) value = (value > 0) - (value < 0);
    }
    Cues cues;
    cues[from] = damaged;
    RecallOptions recall = options.recall;
    recall.keep_refused_states = true;
    Matrix<int8_t> recalled = Recall(model, cues, recall, progress).states[Opposite(from)];
    examples.push_back(
        {run.compared.name, run.pairs, attack, from, std::move(damaged), std::move(recalled)});
  };
  Evaluate(model, evaluation, progress);
  return examples;
}

}  // namespace robam
