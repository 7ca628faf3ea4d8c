// All that `robam certify` works out about a model.
#pragma once

#include <optional>
#include <vector>

#include "robam/chips.h"
#include "robam/evaluate.h"
#include "robam/objective.h"

namespace robam {

struct CertifyOptions {
  // Where to seek the witness that has the fewest flips.
  struct WitnessSearch {
    std::vector<size_t> pairs;  // Empty means all.
    std::optional<Side> from;   // By default each of the certificate's sides.
  };

  // How many of the weakest pairs to list. They are attacked if the certificate is not exact.
  size_t weakest = 10;
  bool attack = false;  // Attack them even if it is.
  std::optional<WitnessSearch> witness;
  bool objective = false;  // Count Shen and Cruz's f, in at most `count_budget` steps.
  double count_budget = kDefaultCountBudget;

  // These are as in chips.h. Chips are drawn only if there is a `variation`.
  std::optional<double> tolerance;
  std::optional<Matrix<double>> faults;
  std::optional<double> variation;
  size_t chips = ChipOptions().chips;
  uint64_t seed = 0;
};

// The options of `robam certify`, and what they come to. Throws InputError for a bad one.
const std::vector<OptionSpec>& CertifyOptionSpecs();
CertifyOptions CertifyOptionsOf(const Pairs& pairs, const Settings& settings);

// Each PerSide is filled in for the certificate's sides alone.
struct Certification {
  Model model;              // The one that was proved: with any stuck cells at their weights.
  Certificate certificate;  // Within the tolerance, if there is one.
  PerSide<Ceiling> ceilings;
  std::vector<std::vector<size_t>> duplicates;  // As Duplicates gives them for side A.
  std::optional<int> well_radius;  // Shen and Cruz's F, for a tied matrix without labels or text.
  bool lookup_as_weights = false;  // The guarantee is that of lookup, and not of training.

  std::vector<size_t> weakest;                    // As WeakestPairs gives them.
  std::optional<PerSide<BreakingPoints>> broken;  // For each of those, if they were attacked.
  // If one was sought and found. Without a tolerance it has no `weights` and no `chip`.
  std::optional<ToleranceWitness> witness;
  std::optional<Objective> objective;

  size_t stuck_cells = 0;
  std::optional<ChipYield> yield;
};

// Proofs that came from a file are made afresh, so that nothing rests on whoever wrote it.
// Throws InputError for an option that does not suit the model, or another option.
Certification Certify(const Model& model, const CertifyOptions& options = {},
                      const Progress& progress = {});

}  // namespace robam
