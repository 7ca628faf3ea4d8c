// Compares methods on the same pairs. A plan expands into independent runs, each run gives flat
// rows, and the rows are summarised over seeds. Runs may be spread over threads or processes: their
// rows, joined in the runs' order, are those of Compare() in everything but `seconds`.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "robam/evaluate.h"

namespace robam {

// A method with its settings, or a model that is already trained.
struct Entrant {
  std::string name;  // What the rows call it; unique in a plan. By default, `method`.
  std::string method;
  Settings settings;
  // If set, nothing is trained. It must hold the first so many of the pairs under comparison.
  std::shared_ptr<const Model> model;
};

// Reads "name:key=value,...", as in "sra:hidden=256,128,epochs=40". The spec becomes the name.
// A flag needs no value. Tables and models are left as the names of their files.
Entrant ParseMethod(std::string_view spec);

// The methods compared when none is named. So that this takes minutes and not hours, the iterative
// ones are left out past so many pairs, and all but `exponential` past so large a matrix.
inline constexpr size_t kMostStandardPairs = 200;
inline constexpr size_t kMostStandardWeights = size_t{1} << 24;
std::vector<Entrant> StandardEntrants(const Pairs& pairs);

struct ScoringOptions {
  // Specs; by default StandardAttacks(). One option of a spec may list several values, as in
  // "noise:sigma=0.5,1,2", which sweeps it. Faults in weights pass over memories that have none.
  std::vector<std::string> attacks;
  int trials = 1;  // For each seed.
  bool sign_first = false;
  RecallOptions recall;
};

// One attack of a sweep, or an attack that stands alone.
struct AttackPoint {
  std::string spec;   // "noise:sigma=0.5"
  std::string sweep;  // "noise:sigma", followed by any fixed options; empty if it stands alone.
  double strength = 0;
};
std::vector<AttackPoint> ExpandAttacks(const std::vector<std::string>& specs);

struct ComparePlan {
  std::vector<Entrant> entrants;    // By default StandardEntrants().
  std::vector<size_t> pair_counts;  // Each takes the first so many pairs; by default all.
  // A seed fixes both the training and the damage.
  std::vector<uint64_t> seeds = {0, 1, 2};
  ScoringOptions scoring;
};

struct Run {
  Entrant entrant;
  size_t pairs = 0;
  uint64_t seed = 0;
};

// Seed by seed, so that a study which is cut short has a whole table from fewer seeds. A ready
// model runs at its own number of pairs only.
// Throws InputError for a bad method, option, attack, count or model, and trains nothing.
std::vector<Run> ExpandPlan(const Pairs& pairs, const ComparePlan& plan);

// One run under one attack from one side.
struct CompareRow {
  std::string name, method;
  size_t pairs = 0;
  uint64_t seed = 0;

  // Of the model, and so the same in every row of a run.
  size_t stored = 0;
  int flips = -1;                 // Certificate::LeastFlips().
  bool exact = false;             // Otherwise `flips` is only a lower bound.
  int ceiling = 0;                // The most that `flips` can be on these pairs, for any memory.
  std::optional<double> seconds;  // To train and certify; none for a ready model.
  size_t weight_bytes = 0;

  std::string attack, sweep;  // As in AttackPoint.
  double strength = 0;
  Side from = Side::kA;
  double input_mse = 0, output_mse = 0, recalled = 0;  // As in Score; means over the trials.

  bool operator==(const CompareRow&) const = default;
};

// What a memory must keep to compute its fields. Whole weights count the fewest bits that hold
// them all, and an exponential memory counts one bit for each bit of its patterns.
size_t WeightBytes(const Memory& memory);

// Attacks a model on its own pairs, with the damage that `seed` gives.
std::vector<CompareRow> ScoreModel(const Model& model, const std::string& name, uint64_t seed,
                                   std::optional<double> seconds, const ScoringOptions& options,
                                   const Progress& progress = {});

struct RunModel {
  std::shared_ptr<const Model> model;
  std::optional<double> seconds;
};
// Throws Interrupted if training is stopped, since half a training says nothing of a method.
RunModel TrainRun(const Pairs& pairs, const Run& run, const Progress& progress = {});

// TrainRun() and then ScoreModel(). `pairs` are all those given to ExpandPlan().
std::vector<CompareRow> DoRun(const Pairs& pairs, const Run& run, const ScoringOptions& options,
                              const Progress& progress = {});

// Does every run of a plan. `on_run` receives each as it ends, so the caller keeps what was
// finished if a later one throws.
using RunObserver =
    std::function<void(const Run& run, const Model& model, const std::vector<CompareRow>& rows)>;
std::vector<CompareRow> Compare(const Pairs& pairs, const ComparePlan& plan,
                                const Progress& progress = {}, const RunObserver& on_run = {});

struct OverSeeds {
  double mean = 0;
  double spread = 0;  // The sample standard deviation; 0 for a single seed.
  double least = 0, most = 0;

  bool operator==(const OverSeeds&) const = default;
};
OverSeeds SummariseValues(const std::vector<double>& values);

// The rows of one name, number of pairs, attack and side.
struct CompareSummary {
  std::string name, method;
  size_t pairs = 0;
  size_t seeds = 0;

  OverSeeds stored;
  OverSeeds flips;  // A seed that lost a pair counts -1, so quote `least`.
  bool exact = false;
  int ceiling = 0;
  std::optional<OverSeeds> seconds;
  OverSeeds weight_bytes;

  std::string attack, sweep;
  double strength = 0;
  Side from = Side::kA;
  OverSeeds input_mse, output_mse, recalled;

  bool operator==(const CompareSummary&) const = default;
};

// In order of first appearance.
std::vector<CompareSummary> Summarise(const std::vector<CompareRow>& rows);

}  // namespace robam
