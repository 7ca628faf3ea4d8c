// Dense products for training. An entry depends only on its own row and column of the operands, so
// results are the same for any number of threads.
//
// They run on our own panels.h: Debian's OpenBLAS takes an older kernel on processors that it does
// not know, and would pack the operands once more for each thread.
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

}  // namespace robam::kernels
