// Guarantees for weights that are held in real cells, which are off, vary and get stuck.
// Thresholds and biases are taken to be exact. A tied matrix is one array of cells, so both
// directions meet the same errors. docs/hardware.md says what else is not modelled.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "robam/options.h"
#include "robam/witness.h"

namespace robam {

// A measured chip: the cells of a model that are stuck, and at which weights.
class Faults {
 public:
  Faults() = default;
  // `map` has NaN for a healthy cell, and else the stuck value as a share of full scale. It is the
  // size of the model's one matrix. With one hidden layer it has a row for each hidden unit: the
  // weights to side A, then those to side B. Throws InputError for any other map or model.
  Faults(const Model& model, const Matrix<double>& map);

  size_t count() const { return cells_.size(); }
  // With the stuck cells at their weights. The model is shaped like the one that was measured.
  Model AppliedTo(const Model& model) const;
  // Likewise for the matrix of one layer.
  void Apply(size_t layer, Matrix<double>& weights) const;

 private:
  struct Cell {
    size_t layer, index;
    double weight;
  };
  std::vector<Cell> cells_;
};

// The option `faults` of certify and evaluate, which gives that map.
OptionSpec FaultsOption();

// The flips that are repaired whatever the weights, so long as each is off by at most the share
// `tolerance` of its own size. It has no eps. It is exact for a matrix, except that a margin within
// rounding error of zero is counted as lost. Throws InputError unless `tolerance` is from 0 to 1
// and the memory is a matrix or has one hidden layer of step units.
Certificate CertifyWithin(const Model& model, double tolerance, const Progress& progress = {});

// A cue, and weights within the tolerance on which one pass has been seen to get it wrong.
struct ToleranceWitness {
  Witness witness;
  size_t unit = 0;              // The first layer's one unit whose weights are off.
  std::vector<double> weights;  // Those weights, one for each bit of the cue.
  std::shared_ptr<const Memory> chip;
};

// As FindWitness, for the certificate of CertifyWithin.
std::optional<ToleranceWitness> FindWitnessWithin(const Model& model, double tolerance, size_t pair,
                                                  Side from);

inline constexpr size_t kMaxChips = 10'000'000;

struct ChipOptions {
  // The standard deviation of each healthy cell's Gaussian error, as a share of full scale.
  double variation = 0;
  size_t chips = 1000;
  uint64_t seed = 0;
  double tolerance = 0;  // If above 0, each chip is certified within it.
  Faults faults;         // Common to all the chips.
};

struct ChipYield {
  struct Row {
    int flips = 0;
    size_t chips = 0;  // That repair at least this many, for every pair.
    double yield = 0;
    double lower_bound = 0;  // On the yield, at 95% confidence (one-sided, Clopper and Pearson).
  };

  std::vector<int> chip_flips;  // Each chip's LeastFlips(): -1 if it loses a pair.
  bool exact = false;           // Otherwise some of those are lower bounds.
  std::vector<Row> rows;        // From 0 flips to the best chip's.
};

// The chip of that number. It depends on the seed, but not on how many chips are drawn.
std::shared_ptr<const Memory> DrawChip(const Model& model, const ChipOptions& options, size_t chip);

// Draws chips and certifies each. Throws InputError for a memory without weights or a bad option.
ChipYield CertifyChips(const Model& model, const ChipOptions& options,
                       const Progress& progress = {});

}  // namespace robam
