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
#include "robam/random_pairs.h"

namespace robam {

// A method with its settings, or a model that is already trained.
struct ComparedMethod {
  std::string name;  // What the rows call it; unique in a plan. By default, `method`.
  std::string method;
  Settings settings;
  // If set, nothing is trained. It must hold the first so many of the pairs under comparison.
  std::shared_ptr<const Model> model;
  // In a sweep: the name less the option's value, as in "max-margin:weight-bits", and the option
  // with its value, as in "weight-bits=2". Otherwise empty.
  std::string family, setting;
  // If set, it is scored in place of the method's model, at which attacks are aimed.
  std::optional<OwnMemory> own_memory;
};

// Reads "name:key=value,...", as in "sra:hidden=256,128,epochs=40". The spec becomes the name.
// A flag needs no value. Tables and models are left as the names of their files.
ComparedMethod ParseMethod(std::string_view spec);

// One method for each value of an option that lists several, as "max-margin:weight-bits=2,3,4"
// does; otherwise the method alone. Where an option is itself a list, slashes part its values:
// "sra:hidden=64/128/128,64". A plan is swept without this call, unless the values name files.
// Throws InputError if two options list values.
std::vector<ComparedMethod> SweepMethod(const ComparedMethod& compared);

// The methods compared when none is named. So that this takes minutes and not hours, the iterative
// ones are left out past so many pairs, and all but `exponential` past so large a matrix.
inline constexpr size_t kMostStandardPairs = 200;
inline constexpr size_t kMostStandardWeights = size_t{1} << 24;
// `count` is the most of the pairs that a run takes; by default all.
std::vector<ComparedMethod> StandardMethods(const Pairs& pairs, std::optional<size_t> count = {});
// Whether real values must be read as bits for it.
bool NeedsBits(const ComparedMethod& compared);
// Says so if any are left out for their size; otherwise empty.
std::string StandardMethodsWarning(const Pairs& pairs, std::optional<size_t> count = {});

struct ScoringOptions {
  // As in EvaluateOptions. Faults in weights pass over memories that have none.
  std::vector<std::string> attacks;
  int trials = 1;  // For each seed.
  bool sign_first = false;
  RecallOptions recall;
  std::vector<OwnAttack> own_attacks;
};

// Those of `robam compare`, and what they come to. Throws InputError for a bad one.
const std::vector<OptionSpec>& ScoringOptionSpecs();
ScoringOptions ScoringOptionsOf(std::vector<std::string> attacks, const Settings& settings);

// How a seed comes by its pairs. By default every seed has those given, so a method that is a
// formula shows no spread in what it stores.
struct Sampling {
  bool shuffle = false;                  // Each takes them in an order of its own.
  std::optional<RandomPatterns> random;  // Each draws as many new ones, as wide as those given.
};
// That of a source's name: "random:..." is drawn again unless it gives its own seed.
Sampling SamplingOf(std::string_view source, bool shuffle);
// A seed's first `count` pairs, which begin with those of any smaller count.
Pairs SamplePairs(const Pairs& pairs, const Sampling& sampling, size_t count, uint64_t seed);

struct ComparePlan {
  std::vector<ComparedMethod> methods;  // By default StandardMethods().
  std::vector<size_t> pair_counts;      // Each takes the first so many pairs; by default all.
  // A seed fixes the sampling, the training and the damage.
  std::vector<uint64_t> seeds = {0, 1, 2};
  ScoringOptions scoring;
  bool with_examples = false;  // For the first seed and the most pairs.
  Sampling sampling;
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
  double flips = -1;              // Certificate::LeastRadius().
  bool exact = false;             // Otherwise `flips` is only a lower bound.
  double ceiling = 0;             // The most that `flips` can be on these pairs, for any memory.
  std::optional<double> seconds;  // To train and certify; none for a ready model.
  size_t weight_bytes = 0;

  std::string attack, sweep;  // As in EvaluationRow.
  double strength = 0;
  Side from = Side::kA;
  double input_mse = 0, output_mse = 0, recalled = 0;  // As in Score; means over the trials.

  std::string family, setting;  // As in ComparedMethod.

  bool operator==(const CompareRow&) const = default;
};

// What a memory must keep to compute its fields. Whole weights count the fewest bits that hold
// them all, and an exponential memory counts one bit for each bit of its patterns, or a vector's
// own.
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
  Pairs pairs;  // Those that the examples show.
  std::vector<CompareRow> rows;
  std::vector<RunRecord> runs;
  std::vector<Example> examples;  // Of the first seed.
  Sampling sampling;

  void Add(Comparison run);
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
  double ceiling = 0;  // The least, where seeds have their own pairs.
  std::optional<Statistic> seconds;
  Statistic weight_bytes;

  std::string attack, sweep;
  double strength = 0;
  Side from = Side::kA;
  Statistic input_mse, output_mse, recalled;

  std::string family, setting;

  bool operator==(const CompareSummary&) const = default;
};

// In order of first appearance.
std::vector<CompareSummary> Summarise(const std::vector<CompareRow>& rows);

// One point of a method's capacity curve.
struct CapacityPoint {
  std::string name;
  size_t pairs = 0;
  double load = 0;  // Pairs for each bit of the narrower side.
  size_t seeds = 0;
  Statistic stored;
  double all_stored = 0;  // The fraction of the seeds that store every pair.
};
// By name in order of first appearance, and then by rising number of pairs.
std::vector<CapacityPoint> CapacityCurves(const Comparison& comparison);

}  // namespace robam
