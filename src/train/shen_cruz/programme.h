// The linear programme over pair weights, and the only place that knows Clp:
//
//   maximise g, subject to Margin(w) >= g for every cut so far, w >= 0, and a mean weight of 1.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "train/shen_cruz/weight_judge.h"

class ClpSimplex;

namespace robam::tolerance {

class Programme {
 public:
  struct Solution {
    Weighting weighting;
    double margin = 0;          // g: no weights of this size do better on the cuts.
    std::vector<double> duals;  // One for each cut.
  };

  // Margins this small are within the solver's own error.
  static constexpr double kTolerance = 1e-6;

  // `largest_threshold` is a magnitude, and 0 if there are none.
  Programme(const Pairs& pairs, double largest_threshold);
  ~Programme();

  const std::vector<Cut>& cuts() const { return cuts_; }
  void Add(std::vector<Cut> cuts);

  // Starts from the last solution. Gives nothing if `keep_going`, which is asked every few pivots,
  // returns false, or if the solver fails.
  std::optional<Solution> Solve(const std::function<bool()>& keep_going);

 private:
  int pair_count_;
  double threshold_unit_;  // Makes the thresholds' column about as large as the others.
  std::vector<Cut> cuts_;
  std::unique_ptr<ClpSimplex> simplex_;
};

}  // namespace robam::tolerance
