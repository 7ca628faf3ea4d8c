// One direction of a deep memory, with its derivatives. Training runs in float; the double
// instances exist so that the same code can be checked against finite differences.
#pragma once

#include <vector>

#include "kernels/products/multiply.h"
#include "robam/pairs.h"

namespace robam {

// Added to a squared norm, so that a vanishing gradient has cosine 0 and a finite derivative.
inline constexpr double kLeastSquaredNorm = 1e-16;

// The matrices from A to B, each with its rows on the A side.
template <typename T>
using Layers = std::vector<Matrix<T>>;

// The units in each layer, from A to B.
inline std::vector<size_t> WidthsOf(const Layers<float>& layers) {
  std::vector<size_t> widths = {layers.front().rows()};
  for (const Matrix<float>& layer : layers) widths.push_back(layer.cols());
  return widths;
}

template <typename T>
Layers<T> ZerosLike(const Layers<T>& layers) {
  Layers<T> zeros;
  for (const Matrix<T>& layer : layers) zeros.emplace_back(layer.rows(), layer.cols());
  return zeros;
}

// With the matrices W_0..W_(K-1) numbered and transposed as a signal from `from` meets them:
//   x_0 = cues,   x_(k+1) = tanh(x_k W_k),   fields = x_(K-1) W_(K-1).
// Every buffer is allocated once. `layers` must outlive the pass, and may change between calls.
template <typename T>
class TiedPass {
 public:
  TiedPass(const Layers<T>& layers, Side from, size_t rows);

  // Returns the fields, which the caller replaces by whatever Align or Backward should start from.
  // `cues` must stay valid until those calls.
  Matrix<T>& Forward(MatrixView<const T> cues);
  // Recomputes only x_(first+1)..x_last, when the matrices before W_first have not changed.
  void Advance(size_t first, size_t last);
  // x_k, for k from 0 to K - 1, or the fields for K.
  MatrixView<const T> signal(size_t k) const { return k == 0 ? cues_ : signals_[k - 1].View(); }

  // With the residuals e in place of the fields: the mean cosine between a cue and the gradient
  // of |e|^2 at that cue, which is the paper's GPA.
  double Alignment();
  // After Alignment: adds to `gradient` the part of weight * d GPA / dW that does not pass through
  // the forward signals, and leaves the rest for Backward.
  void AlignmentGradient(T weight, Layers<T>& gradient);

  // Adds to `gradient` that of a loss whose slope at the fields is `scale` times what stands in
  // their place, and completes AlignmentGradient if it was called since Forward.
  void Backward(T scale, Layers<T>& gradient);

  // The position in `layers` of W_step.
  size_t Index(size_t step) const { return from_ == Side::kA ? step : layers_.size() - 1 - step; }

 private:
  void Across(size_t step, MatrixView<const T> in, MatrixView<T> out) const;  // out = in W
  void Back(size_t step, MatrixView<const T> in, MatrixView<T> out) const;    // out = in W^T
  void AddOuter(size_t step, MatrixView<const T> near, MatrixView<const T> far,
                Layers<T>& gradient) const;  // dW += near^T far

  const Layers<T>& layers_;
  Side from_;
  MatrixView<const T> cues_;
  // Entry k of each of these belongs to the far side of W_k.
  Layers<T> signals_;
  Layers<T> pulled_;    // u: the residuals carried back to here, before tanh' is applied.
  Layers<T> slopes_;    // d = u tanh' in Alignment; the loss's slope in Backward.
  Layers<T> adjoints_;  // What AlignmentGradient leaves for Backward.
  Matrix<T> cue_gradient_;
  std::vector<double> cosines_, gradient_norms_, cue_norms_;
  bool aligning_ = false;
};

}  // namespace robam
