// Turns real weights into whole ones while keeping the margin.
#pragma once

#include "train/budget.h"
#include "train/margin/problem.h"

namespace robam::margin {

// Whole weights within -full_scale..+full_scale, from `weights` within -1..+1. A stuck cell gets
// its own value on that scale. Even with no budget left, one sweep is made.
Matrix<float> RoundWeights(const Problem& problem, Matrix<float> weights, int full_scale,
                           TimeBudget& budget);

}  // namespace robam::margin
