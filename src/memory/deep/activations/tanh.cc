#include "kernels/passes/tanh.h"

#include <algorithm>
#include <cmath>

#include "memory/deep/activations/activation.h"

namespace robam {
namespace {

double TanhTangent(double output) { return 1 - output * output; }

void PullBackTanh(std::span<const float> /*fields*/, std::span<const float> outputs,
                  std::span<float> gradient) {
  for (size_t i = 0; i < outputs.size(); ++i) gradient[i] *= 1 - outputs[i] * outputs[i];
}

ActivationSpread SpreadOfTanh(double centre, double output, double low, double high) {
  const double fall = std::tanh(centre + low) - output, rise = std::tanh(centre + high) - output;
  // tanh less its tangent is extreme at an end, or where the slopes agree: at +-centre.
  const double slope = TanhTangent(output);
  const double at_mirror =
      low < -2 * centre && -2 * centre < high ? 2 * (slope * centre - output) : 0;
  const auto [under, over] = std::minmax({fall - slope * low, rise - slope * high, at_mirror, 0.0});

  // Chords steepen towards zero. Past it, tanh(y) <= min(y, 1) bounds them.
  const double inwards = centre > 0 ? -low : high, distance = std::abs(centre);
  const double past = std::min(inwards - distance, 1.0);
  const double chord = past > 0 ? (std::abs(output) + past) / (distance + past)
                                : (centre > 0 ? -fall : rise) / inwards;
  return {fall, rise, under, over, std::max(slope, chord)};
}

}  // namespace

Activation TanhActivation() {
  return {.name = "tanh",
          .apply = kernels::Tanh,
          .pull_back = PullBackTanh,
          .error = kernels::kTanhError,
          .value = [](double field) { return std::tanh(field); },
          .tangent = TanhTangent,
          .spread = SpreadOfTanh};
}

}  // namespace robam
