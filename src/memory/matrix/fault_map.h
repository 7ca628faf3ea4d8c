#pragma once

#include "robam/matrix.h"

namespace robam {

// Checks a user's map of stuck cells, and returns it as `rows` x `cols`: NaN for a healthy
// cell, else the stuck value as a fraction of full scale.
// Throws InputError for a table that could mean anything else.
Matrix<double> CheckFaultMap(const Matrix<double>& table, size_t rows, size_t cols,
                             double full_scale);

// A stuck value in levels. One that is a whole level but for its last digits, such as 0.333 with a
// `full_scale` of 3, becomes that level.
double StuckLevel(double fraction, double full_scale);

}  // namespace robam
