// A tied network in which hidden unit i is +1 for pair i and -1 for every other.
//
// Let unit i have weights u_i on a side. Two more units, always on, add sum_j u_j + 2 m to that
// side's field, so with only unit i on it is 2 (u_i + m). If u_i + m has the signs of pattern i,
// recall is right whenever the units are. What is left to learn is, for each side alone, N linear
// detectors under those sign constraints: a convex problem, with no tanh to saturate.
#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "kernels/lane_sum.h"
#include "train/deep/deep_start.h"
#include "train/deep/noise/damaged_cues.h"
#include "train/deep/noise/learner.h"
#include "train/deep/noise/mean_damped_adam.h"

namespace robam {
namespace {

// The detectors start at about the size of the patterns, which is the scale of these four.
constexpr float kHeaviestWeight = 1;  // The most that one flip can sway a detector is twice this.
constexpr double kDetectorRate = 0.02;
constexpr float kLeastReadout = 0.2;    // |u_i + m| on every bit.
constexpr float kMarginPerBit = 0.025;  // The field at which a detector's hinge is met.
// A field of that size goes to this in the finished network, whose tanh is then nearly a step.
constexpr double kFieldAtMargin = 80;

// Each row's product with the one row of `direction`.
std::vector<float> Overlaps(const Matrix<float>& rows, const Matrix<float>& direction) {
  const Matrix<float> column =
      kernels::Product(rows, kernels::kPlain, direction, kernels::kTransposed);
  return {column.values().begin(), column.values().end()};
}

class PairDetectors {
 public:
  PairDetectors(const Matrix<float>& patterns, const CueShifts& shifts, Random random)
      : patterns_(patterns),
        mean_(MeanPattern(patterns)),
        offset_(mean_),
        weights_(patterns),
        gradient_(patterns.rows(), patterns.cols()),
        fields_(DamagedCues::BatchSize(patterns.rows()), patterns.rows()),
        shortfalls_(patterns.cols()),
        margin_(kMarginPerBit * patterns.cols()),
        cues_(patterns, shifts, random),
        adam_(mean_, patterns.rows(), kernels::kTransposed) {
    // u_i = x_i - m, with m so far along the mean that a typical rival's field is -0.4 (d -
    // |mean|^2) and the pattern's own is 0.6 times that difference.
    const float common = Overlaps(mean_, mean_)[0];
    for (float& value : offset_.values()) value *= 1 + 0.4F * (patterns.cols() - common) / common;
    for (size_t unit = 0; unit < weights_.rows(); ++unit) {
      for (size_t bit = 0; bit < weights_.cols(); ++bit) weights_(unit, bit) -= offset_(0, bit);
    }
  }

  // A projected step on every detector's hinge loss, cubed so that the worst cues count most.
  double Step(double damage, double pace) {
    const Matrix<float>& cues = cues_.Draw(damage);
    kernels::Multiply(cues, kernels::kPlain, weights_, kernels::kTransposed, fields_);
    double loss = 0;
    for (size_t row = 0; row < fields_.rows(); ++row) {
      const std::span<float> fields = fields_.Row(row);
      for (size_t unit = 0, own = row % fields.size(); unit < fields.size(); ++unit) {
        const float wanted = unit == own ? 1 : -1;
        const float gap = std::max(0.0F, 1 - wanted * fields[unit] / margin_);
        fields[unit] = -wanted * gap * gap;
        loss += gap * gap * gap;
      }
    }
    kernels::Multiply(fields_, kernels::kTransposed, cues, kernels::kPlain, gradient_);
    adam_.Step(weights_, gradient_, pace * kDetectorRate);

    for (float& weight : weights_.values())
      weight = std::clamp(weight, -kHeaviestWeight, kHeaviestWeight);
    // The offset gives way where the constraints push, and the detectors then keep to them.
    KeepReadoutSigns();
    for (size_t bit = 0; bit < shortfalls_.size(); ++bit) {
      offset_(0, bit) += 2 * shortfalls_[bit] / weights_.rows();
    }
    KeepReadoutSigns();
    return loss / fields_.rows();
  }

  // This side's weights, one row for each hidden unit. The last unit is +1 from side A and -1 from
  // side B, so `sign` is -1 on A: that gives it the right sign both as a detector and read out.
  Matrix<float> Rows(float sign) const {
    const size_t count = weights_.rows(), bits = weights_.cols();
    Matrix<float> bias(1, bits);  // sum_j u_j + 2 m
    for (size_t bit = 0; bit < bits; ++bit) {
      bias(0, bit) = 2 * offset_(0, bit) +
                     kernels::LaneSum(count, [&](size_t unit) { return weights_(unit, bit); });
    }
    // The bias is split as k mean + (bias - k mean). With k large enough, every pattern gives the
    // first part a large positive field and the second a large negative one.
    const std::vector<float> to_bias = Overlaps(patterns_, bias),
                             to_mean = Overlaps(patterns_, mean_);
    float k = 2;
    for (size_t i = 0; i < count; ++i) k = std::max(k, 2 + to_bias[i] / to_mean[i]);

    Matrix<float> rows(count + 2, bits);
    std::ranges::copy(weights_.values(), rows.data());
    for (size_t bit = 0; bit < bits; ++bit) {
      rows(count, bit) = k * mean_(0, bit);
      rows(count + 1, bit) = sign * (bias(0, bit) - k * mean_(0, bit));
    }
    const float gain = kFieldAtMargin / margin_;
    for (float& weight : rows.values()) weight *= gain;
    return rows;
  }

 private:
  // Projects onto x_i (u_i + m) >= kLeastReadout, and sums the corrections for each bit.
  void KeepReadoutSigns() {
    std::ranges::fill(shortfalls_, 0);
    const float* offset = offset_.data();
    for (size_t unit = 0; unit < weights_.rows(); ++unit) {
      const float* x = patterns_.Row(unit).data();
      const std::span<float> u = weights_.Row(unit);
      for (size_t bit = 0; bit < u.size(); ++bit) {
        const float gap = kLeastReadout - x[bit] * (u[bit] + offset[bit]);
        const float correction = x[bit] * (gap + std::abs(gap)) / 2;
        u[bit] += correction;
        shortfalls_[bit] += correction;
      }
    }
  }

  const Matrix<float>& patterns_;
  Matrix<float> mean_, offset_;
  Matrix<float> weights_, gradient_;  // A row for each detector.
  Matrix<float> fields_;
  std::vector<float> shortfalls_;
  float margin_;
  DamagedCues cues_;
  MeanDampedAdam adam_;
};

class LocalCode final : public NoiseLearner {
 public:
  LocalCode(const PerSide<Matrix<float>>& patterns, const PerSide<CueShifts>& shifts, uint64_t seed)
      : sides_{{patterns.a, shifts.a, Random(seed, {1})},
               {patterns.b, shifts.b, Random(seed, {2})}} {}

  double Step(double damage, double pace) override {
    return sides_.a.Step(damage, pace) + sides_.b.Step(damage, pace);
  }
  Layers<float> Network() const override {
    return {sides_.a.Rows(-1).Transposed(), sides_.b.Rows(1)};
  }

 private:
  PerSide<PairDetectors> sides_;
};

}  // namespace

std::unique_ptr<NoiseLearner> LocalCodeLearner(const PerSide<Matrix<float>>& patterns,
                                               const PerSide<CueShifts>& shifts, uint64_t seed) {
  const size_t count = patterns.a.rows();
  RequireNetworkMemory({patterns.a.cols(), count + 2, patterns.b.cols()}, 8, count);
  for (const Side side : kSides) {
    const std::vector<float> overlaps = Overlaps(patterns[side], MeanPattern(patterns[side]));
    if (std::ranges::min(overlaps) < 0.1 * patterns[side].cols()) {
      Reject(
          "code local needs patterns that share a background, as pictures do, but some on side {} "
          "do not. Use code distributed",
          SideName(side));
    }
  }
  return std::make_unique<LocalCode>(patterns, shifts, seed);
}

}  // namespace robam
