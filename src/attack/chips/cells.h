// What the guarantees for real cells share.
#pragma once

#include <string_view>

#include "robam/chips.h"

namespace robam {

// Throws InputError, naming `option`, for a memory that has no cells.
void RequireWeights(const Model& model, std::string_view option);

// The weight that a cell at the end of its range stands for: the one that training recorded, or
// else the largest magnitude in the matrix.
double FullScaleOf(const Model& model, const Matrix<double>& weights);

// Throws InputError unless CertifyWithin takes these.
void RequireTolerance(const Model& model, double tolerance);

struct ProvedFlips {
  int flips = -1;
  bool exact = false;
};
// The LeastFlips() of CertifyWithin, and whether that one figure is exact.
ProvedFlips LeastFlipsWithin(const Memory& memory, const Pairs& pairs, double tolerance);

}  // namespace robam
