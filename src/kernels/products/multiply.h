// Dense products for training. An entry depends only on its own row and column of the operands, so
// results are the same for any number of threads.
//
// They run on our own panels.h, because BLAS rounds differently for each way of sharing out the
// work, and falls back to slower code on processors that it does not know.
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

// out = op(matrix) op(matrix)^T, in about half the time of Multiply. Fills both triangles.
void Gram(MatrixView<const float> matrix, Op op, MatrixView<float> out);
void Gram(MatrixView<const double> matrix, Op op, MatrixView<double> out);

// out = square + square^T
void AddTranspose(MatrixView<const float> square, MatrixView<float> out);
void AddTranspose(MatrixView<const double> square, MatrixView<double> out);

}  // namespace robam::kernels
