#include "train/direct/correlation.h"

#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "kernels/products/multiply.h"
#include "robam/limits.h"

namespace robam {
namespace {

const PerSide<std::string> kThresholdOptionNames = {"threshold-a", "threshold-b"};

}  // namespace

Matrix<double> CorrelationMatrix(const Pairs& pairs, std::span<const double> weights) {
  const size_t rows = pairs.width(Side::kA), cols = pairs.width(Side::kB);
  // The matrix, its packed copies for recall, and the copy that is saved.
  RequireMemory(24.0 * rows * cols, fmt::format("a {} x {} matrix", rows, cols));
  double total = 0;
  for (const double weight : weights) total += std::abs(weight);
  if (total >= 0x1p53) {
    Reject(
        "the pair weights add up to {:.3g}, but sums are exact only below 2^53. Use smaller ones",
        total);
  }

  Matrix<double> matrix(rows, cols);
  constexpr size_t kPairsAtOnce = 256;
  for (size_t first = 0; first < pairs.size(); first += kPairsAtOnce) {
    const size_t count = std::min(kPairsAtOnce, pairs.size() - first);
    auto a = Matrix<double>::From(pairs.bits(Side::kA).Rows(first, count));
    const auto b = Matrix<double>::From(pairs.bits(Side::kB).Rows(first, count));
    for (size_t i = 0; i < count; ++i) {
      for (double& value : a.Row(i)) value *= weights[first + i];
    }
    kernels::Multiply(a, kernels::kTransposed, b, kernels::kPlain, matrix, 1, 1);
  }
  return matrix;
}

std::vector<OptionSpec> WithThresholdOptions(std::vector<OptionSpec> options) {
  for (const Side side : kSides) {
    options.push_back({kThresholdOptionNames[side], OptionType::kReals,
                       fmt::format("subtracted from the field on side {}: one value for each bit, "
                                   "or one for all; by default none",
                                   SideName(side))});
  }
  return options;
}

PerSide<std::vector<double>> GivenThresholds(const Options& options, const Pairs& pairs) {
  PerSide<std::vector<double>> thresholds;
  for (const Side side : kSides) {
    const std::string& name = kThresholdOptionNames[side];
    if (!options.Has(name)) continue;
    const std::vector<double> given = options.Reals(name);
    if (given.size() != 1 && given.size() != pairs.width(side)) {
      Reject("{} has {} values, but side {} has {} bits. Give one for each bit, or one for all",
             name, given.size(), SideName(side), pairs.width(side));
    }
    thresholds[side] = given;
    thresholds[side].resize(pairs.width(side), given.front());
  }
  return thresholds;
}

}  // namespace robam
