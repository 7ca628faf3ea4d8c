#include "train/shen_cruz/programme.h"

#include <fmt/core.h>

#include <ClpFactorization.hpp>
#include <ClpSimplex.hpp>
#include <algorithm>
#include <numeric>

#include "robam/limits.h"

namespace robam::tolerance {

// The columns are the weights, the scale of the thresholds, and g. Row 0 fixes their size.
Programme::Programme(const Pairs& pairs, double largest_threshold)
    : pair_count_(static_cast<int>(pairs.size())), simplex_(std::make_unique<ClpSimplex>()) {
  const double width = std::max(pairs.width(Side::kA), pairs.width(Side::kB));
  // A threshold too small to scale up is also too small for the solver to see.
  const bool has_thresholds = largest_threshold > 1e-200;
  threshold_unit_ = has_thresholds ? width / largest_threshold : 0;
  const int scale_column = pair_count_, margin_column = pair_count_ + 1;

  simplex_->setLogLevel(0);
  simplex_->scaling(0);
  simplex_->factorization()->setDenseThreshold(0);
  simplex_->resize(0, pair_count_ + 2);
  if (!has_thresholds) simplex_->setColumnUpper(scale_column, 0);
  // No margin can reach this bound. It lets the dual simplex start from a feasible basis.
  simplex_->setColumnBounds(margin_column, -COIN_DBL_MAX, 2 * width * pair_count_);
  simplex_->setObjectiveCoefficient(margin_column, -1);

  std::vector<int> columns(pair_count_ + 1);
  std::iota(columns.begin(), columns.end(), 0);
  const std::vector<double> ones(columns.size(), 1);
  simplex_->addRow(pair_count_ + 1, columns.data(), ones.data(), pair_count_, pair_count_);
}

Programme::~Programme() = default;

void Programme::Add(std::vector<Cut> cuts) {
  // Clp keeps the rows in several forms, and factorises a square of them.
  RequireMemory(64.0 * (cuts_.size() + cuts.size()) * pair_count_,
                fmt::format("the linear programme for {} pairs", pair_count_));
  std::vector<CoinBigIndex> starts = {0};
  std::vector<int> columns;
  std::vector<double> values;
  const auto put = [&](int column, double value) {
    if (value == 0) return;
    columns.push_back(column);
    values.push_back(value);
  };
  for (Cut& cut : cuts) {
    for (int pair = 0; pair < pair_count_; ++pair) put(pair, cut.coefficients[pair]);
    put(pair_count_, cut.offset * threshold_unit_);
    put(pair_count_ + 1, -1);
    starts.push_back(static_cast<CoinBigIndex>(values.size()));
    cuts_.push_back(std::move(cut));
  }
  const std::vector<double> lower(cuts.size(), 0), upper(cuts.size(), COIN_DBL_MAX);
  simplex_->addRows(static_cast<int>(cuts.size()), lower.data(), upper.data(), starts.data(),
                    columns.data(), values.data());
}

std::optional<Programme::Solution> Programme::Solve(const std::function<bool()>& keep_going) {
  constexpr int kPivotsPerSlice = 200;
  // Far more than a solve takes; it only stops one that cycles.
  const size_t most_slices = 20 + (cuts_.size() + pair_count_) / 2;
  simplex_->setMaximumIterations(kPivotsPerSlice);
  size_t slices = 0;
  do {
    if (++slices > most_slices || !keep_going()) return std::nullopt;
    simplex_->dual();
  } while (simplex_->isIterationLimitReached());
  if (!simplex_->isProvenOptimal()) return std::nullopt;

  const double* primal = simplex_->primalColumnSolution();
  const double* dual = simplex_->dualRowSolution() + 1;
  Solution solution{.margin = primal[pair_count_ + 1], .duals = {dual, dual + cuts_.size()}};
  for (int pair = 0; pair < pair_count_; ++pair) {
    solution.weighting.weights.push_back(std::max(primal[pair], 0.0));
  }
  solution.weighting.threshold_scale = std::max(primal[pair_count_], 0.0) * threshold_unit_;
  return solution;
}

}  // namespace robam::tolerance
