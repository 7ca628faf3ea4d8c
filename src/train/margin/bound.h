// Upper bounds on the margin, by weak duality.
//
// The least margin is at most any weighted mean of the margins. Such a mean is linear in M, say
// <G, M>, so no matrix does better than |G|_1, with a stuck cell counting at its own value.
#pragma once

#include <limits>

#include "train/margin/problem.h"

namespace robam::margin {

struct Bound {
  double value = std::numeric_limits<double>::infinity();
  PerConstraint multipliers;  // The weighting that gives it.
};

// The best bound from non-negative `multipliers`, taken whole or cut down to the constraints of one
// bit. Often a single hard bit limits the margin, and its own multipliers settle long before the
// rest have faded. The value is in single precision, for steering the solver.
Bound EstimateBound(const Problem& problem, PerConstraint multipliers);

// The bound from `multipliers` in double precision, plus an allowance for every rounding error.
double ProveBound(const Problem& problem, const PerConstraint& multipliers);

}  // namespace robam::margin
