// The loss of deep_loss.h for the usual network of two matrices, in about half the work.
//
// Let X be one side's patterns and V its matrix, with a row for each bit and a column for each
// hidden unit. The orthogonality term needs G = V^T V anyway, and the whole loss depends on the
// weights only through G and P = X V. So nearly every product stays in the narrow hidden layer.
#pragma once

#include <algorithm>

#include "kernels/aligned.h"
#include "train/deep/deep_loss.h"

namespace robam {

// `layers` and `patterns` must outlive the loss. Evaluating it allocates no buffers.
template <typename T>
class TwoMatrixLoss {
 public:
  // Whether the hidden layer is the narrowest, so that G is the Gram matrix on the smaller side.
  static bool Fits(const Layers<T>& layers) {
    return layers.size() == 2 && layers[0].cols() <= std::min(layers[0].rows(), layers[1].cols());
  }

  TwoMatrixLoss(const Layers<T>& layers, const PerSide<Matrix<T>>& patterns);

  // As BidirectionalLoss::Evaluate, up to rounding.
  LossTerms Evaluate(const Lambdas& lambdas, Layers<T>* gradient);

 private:
  // What belongs to one side, and to the pass that starts there. A prime marks d loss / d that.
  struct End {
    End(size_t pairs, size_t units);

    Matrix<T> gram;              // G
    Matrix<T> sums, sums_slope;  // P and P'
    Matrix<T> hidden;            // h = tanh(P)
    Matrix<T> pulled;            // u = e V_far, for the residuals e = h V_far^T - X_far
    Matrix<T> slopes;            // d = u (1 - h^2), so that the gradient at the cue is d V^T
    Matrix<T> stretched;         // d G
    Matrix<T> pulled_slope;      // u', of the alignment term alone
  };

  void Project(Side side);
  double Align(Side from, T weight);
  void Backward(Side from, bool aligning);
  void ToGradient(Side side, const Lambdas& lambdas, Matrix<T>& gradient);

  const Layers<T>& layers_;
  const PerSide<Matrix<T>>& patterns_;
  PerSide<End> ends_;
  // These serve each side in turn.
  kernels::MatrixRoom<T> residuals_;
  Matrix<T> gram_slope_;  // G' + G'^T
};

}  // namespace robam
