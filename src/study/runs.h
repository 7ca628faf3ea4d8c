// The steps of a comparison, which `compare` and `reproduce` each put in their own order.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "attack/attack.h"
#include "robam/compare.h"

namespace robam {

struct Run {
  ComparedMethod compared;
  size_t pairs = 0;
  uint64_t seed = 0;
};

// As SplitPlan().
std::vector<Run> ExpandPlan(const Pairs& pairs, const ComparePlan& plan);

struct RunModel {
  std::shared_ptr<const Model> model;
  std::optional<double> seconds;
};
// Throws Interrupted if training is stopped, since half a training says nothing of a method.
RunModel TrainRun(const Pairs& pairs, const Run& run, const Progress& progress = {});
// Attacks the model on its own pairs, with the damage that the run's seed gives.
std::vector<CompareRow> ScoreRun(const Run& run, const RunModel& trained,
                                 const ScoringOptions& options, const Progress& progress = {});
RunRecord RecordRun(const Run& run, const Model& model);

inline constexpr size_t kExamplePairs = 6;
// Larger patterns would swamp a page.
inline constexpr size_t kMaxExampleBits = size_t{1} << 16;

// The cues are those of ScoreRun()'s first trial. Sweeps and faults in weights give no examples.
std::vector<Example> RecallExamples(const Run& run, const Model& model,
                                    const ScoringOptions& options, const Progress& progress = {});

// With the standard attacks if it names none.
EvaluateOptions EvaluationOfRun(const Run& run, const Model& model, const ScoringOptions& options);
inline bool DamagesWeights(std::string_view spec) {
  return AttackNamedIn(spec).damage_weights != nullptr;
}

// Reports whatever happens within one run as step `done` of the whole study, so that the time left
// is the study's. `progress` must outlive the result.
Progress WithinRun(const Progress& progress, std::string_view stage, double done, double total);

}  // namespace robam
