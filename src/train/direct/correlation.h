// The weighted Hebbian matrix, and the thresholds that may go with it.
#pragma once

#include <span>
#include <vector>

#include "robam/options.h"
#include "robam/pairs.h"

namespace robam {

// M = sum_i w_i a_i^T b_i (Shen and Cruz, eq. 1). Exact for whole weights.
// Throws InputError if it cannot fit in memory, or be exact.
Matrix<double> CorrelationMatrix(const Pairs& pairs, std::span<const double> weights);

// `options` followed by threshold-a and threshold-b.
std::vector<OptionSpec> WithThresholdOptions(std::vector<OptionSpec> options);
// Each side's thresholds, one per bit, or empty if none were given.
PerSide<std::vector<double>> GivenThresholds(const Options& options, const Pairs& pairs);

}  // namespace robam
