#pragma once

#include "robam/matrix.h"
#include "robam/pairs.h"

namespace robam::margin {

// Checks a user's map of stuck cells, and returns it as width(A) x width(B): NaN for a healthy
// cell, else the stuck value as a fraction of full scale. A value that is one of the weights'
// levels but for its last digits, such as 0.333 with a `full_scale` of 3, becomes that level.
// Throws InputError for a table that could mean anything else.
Matrix<double> CheckFaultMap(const Matrix<double>& table, const Pairs& pairs, int full_scale);

// A stuck value in levels: whole if CheckFaultMap() found it to be one of them.
double StuckLevel(double fraction, int full_scale);

}  // namespace robam::margin
