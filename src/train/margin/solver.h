// Solves the linear programme over real weights.
#pragma once

#include <string>
#include <vector>

#include "train/budget.h"
#include "train/margin/problem.h"

namespace robam::margin {

struct SolverOptions {
  int64_t max_iterations;
  // One level of the weights. A margin below this is of no use, so a bound below it ends the
  // search.
  double least_useful_margin;
  Matrix<float> start;  // Weights within -1..+1 to start from; if empty, zeros.
};

struct Solution {
  Matrix<float> weights;  // The best found, within -1..+1.
  double bound;           // Proved: no weights have a larger margin.
  // Each pair's share of the multipliers behind the bound: how far it stands in the others' way.
  std::vector<double> blame;
  int64_t iterations;
  std::string stop_reason;  // Empty if the budget ended the search.
  std::vector<double> margin_history, bound_history;
};

Solution Solve(const Problem& problem, const SolverOptions& options, TimeBudget& budget);

}  // namespace robam::margin
