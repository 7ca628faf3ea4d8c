// Spends the margin that is not needed on bearing masks and noise.
#pragma once

#include "train/budget.h"
#include "train/margin/problem.h"

namespace robam::margin {

// Weights within -1..+1 that recall heavily damaged cues, and whose least margin is about `floor`
// or more. Empty if the budget ran out. The problem must have no thresholds and no merged bits.
Matrix<float> Harden(const Problem& problem, double floor, uint64_t seed, TimeBudget& budget);

// Moves `weights` towards `safe` until every margin is at least `floor`, or as large as there.
void RestoreMargin(const Problem& problem, const Matrix<float>& safe, double floor,
                   Matrix<float>& weights);

}  // namespace robam::margin
