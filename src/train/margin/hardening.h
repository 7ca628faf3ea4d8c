// Spends the margin that is not needed on bearing masks and noise.
#pragma once

#include "train/budget.h"
#include "train/margin/problem.h"

namespace robam::margin {

// Weights within -1..+1 that recall heavily damaged cues, and whose least margin from each side is
// about its floor or more. `ceiling` is the most flips that the patterns allow. Empty if the budget
// ran out. The problem must have no thresholds and no merged bits.
Matrix<float> Harden(const Problem& problem, const PerSide<double>& floors, int ceiling,
                     uint64_t seed, TimeBudget& budget);

}  // namespace robam::margin
