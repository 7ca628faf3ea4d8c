#include "train/deep/noise/mean_damped_adam.h"

#include <algorithm>
#include <cmath>

namespace robam {

Matrix<float> MeanPattern(const Matrix<float>& patterns) {
  const Matrix<float> shares(1, patterns.rows(), 1.0F / patterns.rows());
  return kernels::Product(shares, kernels::kPlain, patterns, kernels::kPlain);
}

MeanDampedAdam::MeanDampedAdam(Matrix<float> mean, size_t units, kernels::Op layout)
    : mean_(std::move(mean)),
      along_mean_(1, units),
      step_(layout == kernels::kPlain ? Matrix<float>(mean_.cols(), units)
                                      : Matrix<float>(units, mean_.cols())),
      layout_(layout),
      adam_(step_.size(), 0.99) {
  // P brings the curvature along the mean, |mean|^2, down to about that of the next directions.
  constexpr double kOrdinaryCurvature = 16;
  double squares = 0;
  for (const double value : mean_.values()) squares += value * value;
  if (squares > 0) removal_ = (1 - 1 / std::sqrt(1 + squares / kOrdinaryCurvature)) / squares;
}

void MeanDampedAdam::Damp(Matrix<float>& matrix) {
  const bool plain = layout_ == kernels::kPlain;
  kernels::Multiply(mean_, kernels::kPlain, matrix, layout_, along_mean_);
  kernels::Multiply(plain ? mean_ : along_mean_, kernels::kTransposed, plain ? along_mean_ : mean_,
                    kernels::kPlain, matrix, -removal_, 1);
}

void MeanDampedAdam::Step(Matrix<float>& weights, Matrix<float>& gradient, double rate) {
  Damp(gradient);
  std::ranges::fill(step_.values(), 0);
  adam_.Step(step_.values(), gradient.values(), rate);
  Damp(step_);
  float* const to = weights.data();
  const std::span<const float> step = step_.values();
  for (size_t i = 0; i < step.size(); ++i) to[i] += step[i];
}

}  // namespace robam
