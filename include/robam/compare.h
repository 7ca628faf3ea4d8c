// Compares methods on the same pairs. Each run, of one method, number of pairs and seed, gives flat
// rows, and the rows are summarised over seeds.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "robam/evaluate.h"

namespace robam {

// A method with its settings, or a model that is already trained.
struct ComparedMethod {
  std::string name;  // What the rows call it; unique in a plan. By default, `method`.
  std::string method;
  Settings settings;
  // If set, nothing is trained. It must hold the first so many of the pairs under comparison.
  std::shared_ptr<const Model> model;
};

// Reads "name:key=value,...", as in "sra:hidden=256,128,epochs=40". The spec becomes the name.
// A flag needs no value. Tables and models are left as the names of their files.
ComparedMethod ParseMethod(std::string_view spec);

// The methods compared when none is named. So that this takes minutes and not hours, the iterative
// ones are left out past so many pairs, and all but `exponential` past so large a matrix.
inline constexpr size_t kMostStandardPairs = 200;
inline constexpr size_t kMostStandardWeights = size_t{1} << 24;
std::vector<ComparedMethod> StandardMethods(const Pairs& pairs);
// Says so if any are left out for their size; otherwise empty.
std::string StandardMethodsWarning(const Pairs& pairs);

struct ScoringOptions {
  // As in EvaluateOptions. Faults in weights pass over memories that have none.
  std::vector<std::string> attacks;
  int trials = 1;  // For each seed.
  bool sign_first = false;
  RecallOptions recall;
};

// Those of `robam compare`, and what they come to. Throws InputError for a bad one.
const std::vector<OptionSpec>& ScoringOptionSpecs();
ScoringOptions ScoringOptionsOf(std::vector<std::string> attacks, const Settings& settings);

struct ComparePlan {
  std::vector<ComparedMethod> methods;  // By default StandardMethods().
  std::vector<size_t> pair_counts;      // Each takes the first so many pairs; by default all.
  // A seed fixes both the training and the damage.
  std::vector<uint64_t> seeds = {0, 1, 2};
  ScoringOptions scoring;
  bool with_examples = false;  // For the first seed and the most pairs.
};

// A plan for each run. They may be spread over threads or processes: their rows, joined in order,
// are those of the whole plan in everything but `seconds`. They go seed by seed, so that a
// comparison which is cut short has a whole table. A ready model runs at its own number of pairs.
// Throws InputError for a bad method, option, attack, count or model, and trains nothing.
std::vector<ComparePlan> SplitPlan(const Pairs& pairs, const ComparePlan& plan);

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

  std::string attack, sweep;  // As in EvaluationRow.
  double strength = 0;
  Side from = Side::kA;
  double input_mse = 0, output_mse = 0, recalled = 0;  // As in Score; means over the trials.

  bool operator==(const CompareRow&) const = default;
};

// What a memory must keep to compute its fields. Whole weights count the fewest bits that hold
// them all, and an exponential memory counts one bit for each bit of its patterns.
size_t WeightBytes(const Memory& memory);

// What is kept of a run once its model is gone.
struct RunRecord {
  std::string name;
  size_t pairs = 0;
  uint64_t seed = 0;
  Provenance provenance;
  // The numbers among the training's facts, "stored", and whatever else a study measured.
  std::map<std::string, double> measures;
};

// The first few pairs' damaged cues, and the far sides recalled from them.
struct Example {
  std::string name;
  size_t pairs = 0;
  std::string attack;
  Side from = Side::kA;
  Matrix<float> cues;
  Matrix<int8_t> recalled;
};

struct Comparison {
  Pairs pairs;
  std::vector<CompareRow> rows;
  std::vector<RunRecord> runs;
  std::vector<Example> examples;  // Of the first seed.
};

// Does every run of a plan. `on_run` receives each by itself as it ends, so the caller keeps what
// was finished if a later one throws.
std::vector<CompareRow> Compare(const Pairs& pairs, const ComparePlan& plan,
                                const Progress& progress = {},
                                const std::function<void(Comparison run)>& on_run = {});

// The rows of one name, number of pairs, attack and side.
struct CompareSummary {
  std::string name, method;
  size_t pairs = 0;
  size_t seeds = 0;

  Statistic stored;
  Statistic flips;  // A seed that lost a pair counts -1, so quote `least`.
  bool exact = false;
  int ceiling = 0;
  std::optional<Statistic> seconds;
  Statistic weight_bytes;

  std::string attack, sweep;
  double strength = 0;
  Side from = Side::kA;
  Statistic input_mse, output_mse, recalled;

  bool operator==(const CompareSummary&) const = default;
};

// In order of first appearance.
std::vector<CompareSummary> Summarise(const std::vector<CompareRow>& rows);

}  // namespace robam
