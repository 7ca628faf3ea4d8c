// Dense products for training. Results are the same for any number of threads, but a row's last
// bits can depend on the rows beside it: cues go through row_product.h instead.
#pragma once

#include "robam/matrix.h"

namespace robam::kernels {

enum Op { kPlain, kTransposed };

// out = alpha op(left) op(right) + beta out
void Multiply(MatrixView<const float> left, Op left_op, MatrixView<const float> right, Op right_op,
              MatrixView<float> out, float alpha = 1, float beta = 0);
void Multiply(MatrixView<const double> left, Op left_op, MatrixView<const double> right,
              Op right_op, MatrixView<double> out, double alpha = 1, double beta = 0);

// op(left) op(right)
Matrix<float> Product(MatrixView<const float> left, Op left_op, MatrixView<const float> right,
                      Op right_op);
Matrix<double> Product(MatrixView<const double> left, Op left_op, MatrixView<const double> right,
                       Op right_op);

// OpenBLAS's own threads change its rounding, so we keep it on one and split the work ourselves.
// Kernels call this before they call BLAS or LAPACK.
void UseOneBlasThread();

}  // namespace robam::kernels
