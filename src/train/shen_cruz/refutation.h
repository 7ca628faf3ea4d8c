// Proves, in exact arithmetic, that no weights satisfy a set of cuts.
//
// Add the cuts up with multipliers y >= 0, not all zero. If every coefficient of the sum, and its
// offset, is at most 0, then so is its margin for any weights w >= 0. So one of the cuts has a
// margin of at most 0, whatever the weights. The solver only suggests y; it is not trusted.
#pragma once

#include <span>
#include <vector>

#include "train/shen_cruz/weight_judge.h"

namespace robam::tolerance {

// The cuts that a checked proof uses, or none if no proof was found near `multipliers`.
std::vector<Cut> Refute(std::span<const Cut> cuts, std::span<const double> multipliers);

}  // namespace robam::tolerance
