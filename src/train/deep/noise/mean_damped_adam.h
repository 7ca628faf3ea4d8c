#pragma once

#include "kernels/passes/adam.h"
#include "kernels/products/multiply.h"

namespace robam {

Matrix<float> MeanPattern(const Matrix<float>& patterns);  // One row.

// Adam for a matrix that touches the patterns. Pictures share most of their pixels, so the loss is
// hundreds of times more curved along the mean pattern than across it, and plain Adam must either
// crawl or oscillate. This one steps by P Adam(P gradient), where P shrinks that one direction.
class MeanDampedAdam {
 public:
  // With kPlain the matrix has a row for each bit of `mean`; with kTransposed, a column.
  MeanDampedAdam(Matrix<float> mean, size_t units, kernels::Op layout);

  // Overwrites `gradient`.
  void Step(Matrix<float>& weights, Matrix<float>& gradient, double rate);

 private:
  void Damp(Matrix<float>& matrix);

  Matrix<float> mean_, along_mean_, step_;
  kernels::Op layout_;
  float removal_ = 0;  // P = I - removal mean^T mean
  kernels::Adam adam_;
};

}  // namespace robam
