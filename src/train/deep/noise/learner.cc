#include "train/deep/noise/learner.h"

#include <algorithm>
#include <cmath>

#include "kernels/passes/lane_sum.h"

namespace robam {
namespace {

constexpr double kNoiseLearningRate = 0.002;

}  // namespace

NoiseLearner::NoiseLearner(Layers<float> start, const PerSide<Matrix<float>>& patterns,
                           const PerSide<CueShifts>& shifts, uint64_t seed)
    : layers_(std::move(start)),
      gradient_(ZerosLike(layers_)),
      patterns_(patterns),
      cues_{{patterns.a, shifts.a, Random(seed, {1})}, {patterns.b, shifts.b, Random(seed, {2})}},
      passes_{{layers_, Side::kA, DamagedCues::BatchSize(patterns.a.rows())},
              {layers_, Side::kB, DamagedCues::BatchSize(patterns.b.rows())}} {
  for (size_t k = 0; k < layers_.size(); ++k) {
    const size_t rows = layers_[k].rows(), cols = layers_[k].cols();
    if (k > 0 && k + 1 == layers_.size()) {
      optimisers_.emplace_back(MeanPattern(patterns.b), rows, kernels::kTransposed);
    } else {
      // A mean of zero leaves the inner matrices to plain Adam.
      optimisers_.emplace_back(k == 0 ? MeanPattern(patterns.a) : Matrix<float>(1, rows), cols,
                               kernels::kPlain);
    }
  }
}

double NoiseLearner::Step(double damage, double pace) {
  for (Matrix<float>& gradient : gradient_) std::ranges::fill(gradient.values(), 0);
  double loss = 0;
  for (const Side side : kSides) {
    Matrix<float>& fields = passes_[side].Forward(cues_[side].Draw(damage));
    const Matrix<float>& partners = patterns_[Opposite(side)];
    for (size_t row = 0; row < fields.rows(); ++row) {
      const float* partner = partners.Row(row % partners.rows()).data();
      const std::span<float> field = fields.Row(row);
      for (size_t bit = 0; bit < field.size(); ++bit) {
        const float gap = 1 - partner[bit] * field[bit];
        field[bit] = -partner[bit] * (gap + std::abs(gap)) / 2;
      }
    }
    const float* slopes = fields.data();
    loss += kernels::LaneSum(fields.size(), [&](size_t i) { return slopes[i] * slopes[i]; }) /
            fields.size();
    passes_[side].Backward(2.0F / fields.size(), gradient_);
  }
  for (size_t k = 0; k < layers_.size(); ++k) {
    optimisers_[k].Step(layers_[k], gradient_[k], pace * kNoiseLearningRate);
  }
  return loss;
}

}  // namespace robam
