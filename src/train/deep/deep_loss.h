// The loss of regularised bidirectional backpropagation (Lin, Yeap, Kiringa and Zhang 2025):
//   MSE_A + MSE_B + orth sum_k |G_k - I|^2 + sum_ends |align| (1 - sign(align) GPA),
// where G_k is the Gram matrix on the smaller side of W_k. This follows their appendix A.1;
// Algorithm 2 as printed has the wrong sign on GPA and does not square the Gram term.
#pragma once

#include "robam/model.h"
#include "train/deep/tied_pass.h"

namespace robam {

struct Lambdas {
  double orth = 0;
  PerSide<double> align{};  // A negative value turns the gradient away from the pattern.
};

struct LossTerms {
  PerSide<double> mse{};  // Of the pass from that side.
  PerSide<double> gpa{};  // 0 where its lambda is 0.
  double orth = 0;        // Likewise.
  size_t wrong_bits = 0;  // Of both passes together.

  double Total(const Lambdas& lambdas) const;
};

// `layers` and `patterns` must outlive the loss. Evaluating it allocates no buffers.
template <typename T>
class BidirectionalLoss {
 public:
  BidirectionalLoss(const Layers<T>& layers, const PerSide<Matrix<T>>& patterns);

  // The terms at the present weights. Overwrites `gradient`, if given, with that of their total.
  LossTerms Evaluate(const Lambdas& lambdas, Layers<T>* gradient);

 private:
  const Layers<T>& layers_;
  const PerSide<Matrix<T>>& patterns_;
  PerSide<TiedPass<T>> passes_;
  Layers<T> grams_;
};

// Replaces fields by their residuals. Returns the mean squared error, and adds to `wrong_bits`.
template <typename T>
double ToResiduals(std::type_identity_t<MatrixView<T>> fields, const Matrix<T>& targets,
                   size_t& wrong_bits);

PerSide<Matrix<float>> FloatPatterns(const Pairs& pairs);

// Appends the widths, and the paper's Table 1: GPA, and the unsquared |G - I|, at both ends.
void DescribeNetwork(const Layers<float>& layers, const PerSide<Matrix<float>>& patterns,
                     Summary& summary);

}  // namespace robam
