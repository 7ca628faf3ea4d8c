#pragma once

#include "kernels/blas.h"

namespace robam::kernels {

// out = op(matrix) op(matrix)^T, in about half the time of Multiply. Fills both triangles.
void Gram(MatrixView<const float> matrix, Op op, MatrixView<float> out);
void Gram(MatrixView<const double> matrix, Op op, MatrixView<double> out);

}  // namespace robam::kernels
