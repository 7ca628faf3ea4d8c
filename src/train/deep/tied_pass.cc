#include "train/deep/tied_pass.h"

#include <cmath>

#include "kernels/passes/lane_sum.h"
#include "kernels/passes/tanh.h"

namespace robam {
namespace {

template <typename T>
double DotOfRows(std::span<const T> left, std::span<const T> right) {
  return kernels::LaneSum(left.size(), [&](size_t i) { return left[i] * right[i]; });
}

}  // namespace

template <typename T>
TiedPass<T>::TiedPass(const Layers<T>& layers, Side from, size_t rows)
    : layers_(layers), from_(from), cosines_(rows), gradient_norms_(rows), cue_norms_(rows) {
  for (size_t step = 0; step < layers.size(); ++step) {
    const Matrix<T>& layer = layers[Index(step)];
    signals_.emplace_back(rows, from == Side::kA ? layer.cols() : layer.rows());
  }
  adjoints_ = signals_;
  pulled_.assign(signals_.begin(), signals_.end() - 1);
  slopes_ = pulled_;
  cue_gradient_ = Matrix<T>(rows, from == Side::kA ? layers.front().rows() : layers.back().cols());
}

template <typename T>
void TiedPass<T>::Across(size_t step, MatrixView<const T> in, MatrixView<T> out) const {
  kernels::Multiply(in, kernels::kPlain, layers_[Index(step)],
                    from_ == Side::kA ? kernels::kPlain : kernels::kTransposed, out);
}

template <typename T>
void TiedPass<T>::Back(size_t step, MatrixView<const T> in, MatrixView<T> out) const {
  kernels::Multiply(in, kernels::kPlain, layers_[Index(step)],
                    from_ == Side::kA ? kernels::kTransposed : kernels::kPlain, out);
}

template <typename T>
void TiedPass<T>::AddOuter(size_t step, MatrixView<const T> near, MatrixView<const T> far,
                           Layers<T>& gradient) const {
  if (from_ == Side::kB) std::swap(near, far);
  kernels::Multiply(near, kernels::kTransposed, far, kernels::kPlain, gradient[Index(step)], 1, 1);
}

template <typename T>
Matrix<T>& TiedPass<T>::Forward(MatrixView<const T> cues) {
  cues_ = cues;
  aligning_ = false;
  Advance(0, layers_.size());
  return signals_.back();
}

template <typename T>
void TiedPass<T>::Advance(size_t first, size_t last) {
  for (size_t k = first; k < last; ++k) {
    Across(k, signal(k), signals_[k]);
    if (k + 1 < layers_.size()) kernels::Tanh(signals_[k].values());
  }
}

// d_(K-1) = e,   u_(k-1) = d_k W_k^T,   d_(k-1) = u_(k-1) (1 - x_k^2),   g = d_0 W_0^T.
template <typename T>
double TiedPass<T>::Alignment() {
  const Matrix<T>* carried = &signals_.back();
  for (size_t k = layers_.size() - 1; k > 0; --k) {
    Back(k, *carried, pulled_[k - 1]);
    const T *u = pulled_[k - 1].data(), *x = signals_[k - 1].data();
    const std::span<T> d = slopes_[k - 1].values();
    for (size_t i = 0; i < d.size(); ++i) d[i] = u[i] * (1 - x[i] * x[i]);
    carried = &slopes_[k - 1];
  }
  Back(0, *carried, cue_gradient_);

  double total = 0;
  for (size_t row = 0; row < cues_.rows(); ++row) {
    const std::span<const T> g = cue_gradient_.Row(row), x = cues_.Row(row);
    gradient_norms_[row] = std::sqrt(DotOfRows(g, g) + kLeastSquaredNorm);
    cue_norms_[row] = std::sqrt(DotOfRows(x, x));
    cosines_[row] = DotOfRows(g, x) / (gradient_norms_[row] * cue_norms_[row]);
    total += cosines_[row];
  }
  return total / cues_.rows();
}

// Alignment's recurrence, differentiated in reverse; a prime marks d GPA / d(that value).
//   g' = (x / |x| - cos g / |g|) / (N |g|)
//   dW_k += u'_(k-1)^T d_k,   d'_k = u'_(k-1) W_k,   u'_k = d'_k (1 - x_(k+1)^2)   (u'_(-1) = g')
//   x'_(k+1) = -2 x_(k+1) u_k d'_k,   fields' = d'_(K-1)
// The last line is the second-order part: the gradient g itself depends on the forward signals.
template <typename T>
void TiedPass<T>::AlignmentGradient(T weight, Layers<T>& gradient) {
  for (size_t row = 0; row < cues_.rows(); ++row) {
    const double scale = weight / (cues_.rows() * gradient_norms_[row]);
    const T along_cue = scale / cue_norms_[row];
    const T along_gradient = scale * cosines_[row] / gradient_norms_[row];
    const std::span<T> g = cue_gradient_.Row(row);
    const T* x = cues_.Row(row).data();
    for (size_t i = 0; i < g.size(); ++i) g[i] = along_cue * x[i] - along_gradient * g[i];
  }
  const Matrix<T>* carried = &cue_gradient_;
  for (size_t k = 0; k < layers_.size(); ++k) {
    const bool last = k + 1 == layers_.size();
    AddOuter(k, *carried, last ? signals_[k] : slopes_[k], gradient);
    Across(k, *carried, adjoints_[k]);
    if (last) break;
    // u' takes the place of u, and x' that of d'.
    T* u = pulled_[k].data();
    const T* x = signals_[k].data();
    const std::span<T> adjoint = adjoints_[k].values();
    for (size_t i = 0; i < adjoint.size(); ++i) {
      const T d_bar = adjoint[i];
      adjoint[i] = -2 * x[i] * u[i] * d_bar;
      u[i] = d_bar * (1 - x[i] * x[i]);
    }
    carried = &pulled_[k];
  }
  aligning_ = true;
}

template <typename T>
void TiedPass<T>::Backward(T scale, Layers<T>& gradient) {
  const auto add_adjoint = [&](size_t k, std::span<T> slope) {
    if (!aligning_) return;
    const T* adjoint = adjoints_[k].data();
    for (size_t i = 0; i < slope.size(); ++i) slope[i] += adjoint[i];
  };
  Matrix<T>* carried = &signals_.back();
  for (T& value : carried->values()) value *= scale;
  add_adjoint(layers_.size() - 1, carried->values());
  for (size_t k = layers_.size() - 1; k > 0; --k) {
    AddOuter(k, signal(k), *carried, gradient);
    Back(k, *carried, slopes_[k - 1]);
    carried = &slopes_[k - 1];
    const std::span<T> slope = carried->values();
    add_adjoint(k - 1, slope);
    const T* x = signals_[k - 1].data();
    for (size_t i = 0; i < slope.size(); ++i) slope[i] *= 1 - x[i] * x[i];
  }
  AddOuter(0, cues_, *carried, gradient);
}

template class TiedPass<float>;
template class TiedPass<double>;

}  // namespace robam
