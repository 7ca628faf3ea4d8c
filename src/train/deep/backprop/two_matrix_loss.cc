// In the pass from one side, with _f for the far side and M for the number of its residuals:
//
//   MSE = |e|^2 / M = (h G_f . h - 2 h . P_f + |X_f|^2) / M,      u = h G_f - P_f,
//   cos = d . P / (|x| sqrt(d G . d))  for each pair,
//
// and at the end dV = X^T P' + V (G' + G'^T).
#include "train/deep/backprop/two_matrix_loss.h"

#include <algorithm>
#include <cmath>

#include "kernels/passes/lane_sum.h"
#include "kernels/passes/tanh.h"
#include "kernels/products/multiply.h"
#include "kernels/threads/parallel.h"

namespace robam {
namespace {

template <typename T>
double DistanceFromIdentitySquared(const Matrix<T>& gram) {
  return kernels::SumOverRows(gram.rows(), [&](size_t row) {
    const auto squares = [&](std::span<const T> part) {
      return kernels::LaneSum(part.size(), [&](size_t i) { return part[i] * part[i]; });
    };
    const double excess = gram(row, row) - 1;
    return 2 * squares(gram.Row(row).first(row)) + excess * excess;
  });
}

}  // namespace

template <typename T>
TwoMatrixLoss<T>::End::End(size_t pairs, size_t units) : gram(units, units) {
  sums = sums_slope = hidden = pulled = slopes = stretched = pulled_slope = {pairs, units};
}

template <typename T>
TwoMatrixLoss<T>::TwoMatrixLoss(const Layers<T>& layers, const PerSide<Matrix<T>>& patterns)
    : layers_(layers),
      patterns_(patterns),
      ends_{{patterns.a.rows(), layers[0].cols()}, {patterns.a.rows(), layers[0].cols()}},
      gram_slope_(layers[0].cols(), layers[0].cols()) {}

template <typename T>
LossTerms TwoMatrixLoss<T>::Evaluate(const Lambdas& lambdas, Layers<T>* gradient) {
  using kernels::kPlain, kernels::kTransposed;
  LossTerms terms;
  for (const Side side : kSides) Project(side);
  for (const Side from : kSides) {
    End& near = ends_[from];
    const End& far = ends_[Opposite(from)];
    if (lambdas.orth != 0) terms.orth += DistanceFromIdentitySquared(near.gram);
    const Matrix<T>& targets = patterns_[Opposite(from)];
    const MatrixView<T> residuals = residuals_.Take(targets.rows(), targets.cols());
    // Only the count of wrong bits needs the residuals, but they also give a small MSE accurately.
    kernels::Multiply(near.hidden, kPlain, layers_[from == Side::kA ? 1 : 0],
                      from == Side::kA ? kPlain : kTransposed, residuals);
    terms.mse[from] = ToResiduals(residuals, targets, terms.wrong_bits);
    near.pulled = far.sums;
    kernels::Multiply(near.hidden, kPlain, far.gram, kPlain, near.pulled, 1, -1);
    if (lambdas.align[from] != 0) terms.gpa[from] = Align(from, -lambdas.align[from]);
  }
  if (gradient == nullptr) return terms;
  for (const Side from : kSides) Backward(from, lambdas.align[from] != 0);
  for (const Side side : kSides) ToGradient(side, lambdas, (*gradient)[side == Side::kA ? 0 : 1]);
  return terms;
}

template <typename T>
void TwoMatrixLoss<T>::Project(Side side) {
  using kernels::kPlain, kernels::kTransposed;
  End& end = ends_[side];
  const bool at_a = side == Side::kA;
  const Matrix<T>& layer = layers_[at_a ? 0 : 1];
  kernels::Gram(layer, at_a ? kTransposed : kPlain, end.gram);
  kernels::Multiply(patterns_[side], kPlain, layer, at_a ? kPlain : kTransposed, end.sums);
  kernels::ForEachRow(end.sums.rows(), [&](size_t row) {
    std::copy_n(&end.sums(row, 0), end.sums.cols(), &end.hidden(row, 0));
    kernels::Tanh(end.hidden.Row(row));
    std::ranges::fill(end.sums_slope.Row(row), 0);
    std::ranges::fill(end.pulled_slope.Row(row), 0);
  });
}

// Returns the GPA. For `weight` times it, with g the gradient at the cue and N pairs:
//   alpha = weight / (N |g| |x|),   beta = weight cos / (N |g|^2),   d' = alpha P - beta d G,
//   u' = d' (1 - h^2),   P' = alpha d - 2 h u d' (1 - h^2),   G' + G'^T = -d^T (beta d).
// It leaves beta d in the place of d G.
template <typename T>
double TwoMatrixLoss<T>::Align(Side from, T weight) {
  End& end = ends_[from];
  const size_t pairs = end.sums.rows(), units = end.sums.cols();
  kernels::ForEachRow(pairs, [&](size_t row) {
    const T *u = &end.pulled(row, 0), *h = &end.hidden(row, 0);
    T* d = &end.slopes(row, 0);
    for (size_t i = 0; i < units; ++i) d[i] = u[i] * (1 - h[i] * h[i]);
  });
  kernels::Multiply(end.slopes, kernels::kPlain, end.gram, kernels::kPlain, end.stretched);

  const double cue_norm = std::sqrt(patterns_[from].cols());
  const double total = kernels::SumOverRows(pairs, [&](size_t row) {
    const T *u = &end.pulled(row, 0), *h = &end.hidden(row, 0);
    const T *d = &end.slopes(row, 0), *p = &end.sums(row, 0);
    T* __restrict stretched = &end.stretched(row, 0);
    const double along = kernels::LaneSum(units, [&](size_t i) { return d[i] * p[i]; }) / cue_norm;
    // Rounding must not leave g shorter than its part along the cue.
    const double squared_norm =
        std::max(kernels::LaneSum(units, [&](size_t i) { return d[i] * stretched[i]; }),
                 along * along) +
        kLeastSquaredNorm;
    const double norm = std::sqrt(squared_norm), cosine = along / norm;
    const T alpha = weight / (pairs * norm * cue_norm);
    const T beta = weight * cosine / (pairs * squared_norm);
    T* __restrict u_prime = &end.pulled_slope(row, 0);
    T* __restrict p_prime = &end.sums_slope(row, 0);
    for (size_t i = 0; i < units; ++i) {
      u_prime[i] = (alpha * p[i] - beta * stretched[i]) * (1 - h[i] * h[i]);
      p_prime[i] = alpha * d[i] - 2 * h[i] * u[i] * u_prime[i];
      stretched[i] = beta * d[i];
    }
    return cosine;
  });
  return total / pairs;
}

// Through u and the MSE:   P' += (u' G_f + 2 u / M) (1 - h^2),   P'_f -= u' + 2 h / M,
//   G'_f = h^T r,   r = u' + h / M.   It leaves r in the place of u'.
template <typename T>
void TwoMatrixLoss<T>::Backward(Side from, bool aligning) {
  End &near = ends_[from], &far = ends_[Opposite(from)];
  const T share = 1.0 / patterns_[Opposite(from)].size();
  // h' takes the place of u.
  if (aligning) {
    kernels::Multiply(near.pulled_slope, kernels::kPlain, far.gram, kernels::kPlain, near.pulled, 1,
                      2 * share);
  }
  const T scale = aligning ? 1 : 2 * share;
  const size_t units = near.sums.cols();
  kernels::ForEachRow(near.sums.rows(), [&](size_t row) {
    const T *h_prime = &near.pulled(row, 0), *h = &near.hidden(row, 0);
    T* __restrict u_prime = &near.pulled_slope(row, 0);
    T* __restrict p_prime = &near.sums_slope(row, 0);
    T* __restrict far_p_prime = &far.sums_slope(row, 0);
    for (size_t i = 0; i < units; ++i) {
      p_prime[i] += scale * h_prime[i] * (1 - h[i] * h[i]);
      far_p_prime[i] -= u_prime[i] + 2 * share * h[i];
      u_prime[i] += share * h[i];
    }
  });
}

template <typename T>
void TwoMatrixLoss<T>::ToGradient(Side side, const Lambdas& lambdas, Matrix<T>& gradient) {
  using kernels::kPlain, kernels::kTransposed, kernels::Multiply;
  End& end = ends_[side];
  const End& other = ends_[Opposite(side)];
  // G is not needed again, so G' takes its place. The orthogonality term gives 2 lambda (G - I).
  for (size_t i = 0; i < end.gram.rows(); ++i) end.gram(i, i) -= 1;
  Multiply(other.hidden, kTransposed, other.pulled_slope, kPlain, end.gram, 1, 2 * lambdas.orth);
  if (lambdas.align[side] != 0) {
    Multiply(end.slopes, kTransposed, end.stretched, kPlain, end.gram, -0.5, 1);
  }
  kernels::AddTranspose(end.gram, gram_slope_);
  if (side == Side::kA) {
    Multiply(layers_[0], kPlain, gram_slope_, kPlain, gradient);
    Multiply(patterns_.a, kTransposed, end.sums_slope, kPlain, gradient, 1, 1);
  } else {
    Multiply(gram_slope_, kPlain, layers_[1], kPlain, gradient);
    Multiply(end.sums_slope, kTransposed, patterns_.b, kPlain, gradient, 1, 1);
  }
}

template class TwoMatrixLoss<float>;
template class TwoMatrixLoss<double>;

}  // namespace robam
