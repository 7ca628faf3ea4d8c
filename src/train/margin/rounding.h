// Turns real weights into whole ones while keeping the margin.
#pragma once

#include <optional>

#include "train/budget.h"
#include "train/margin/problem.h"

namespace robam::margin {

// The largest weight of that many bits. One bit holds -1 or +1, and two hold 0 as well.
inline int FullScale(int weight_bits) {
  return weight_bits == 1 ? 1 : (1 << (weight_bits - 1)) - 1;
}

// Whole weights of `weight_bits`, from `weights` within -1..+1. A stuck cell gets its own value on
// that scale. Even with no budget left, one sweep is made. If margins of `enough` from each side
// will do, the sweeps end on reaching them, because each sweep wears down the larger margins.
Matrix<float> RoundWeights(const Problem& problem, Matrix<float> weights, int weight_bits,
                           TimeBudget& budget, const std::optional<PerSide<double>>& enough = {});

}  // namespace robam::margin
