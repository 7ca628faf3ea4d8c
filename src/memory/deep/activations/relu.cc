#include <algorithm>

#include "memory/deep/activations/activation.h"

namespace robam {
namespace {

void ApplyRelu(std::span<float> fields) {
  for (float& field : fields) field = std::max(field, 0.0F);
}

void PullBackRelu(std::span<const float> fields, std::span<const float> /*outputs*/,
                  std::span<float> gradient) {
  for (size_t i = 0; i < fields.size(); ++i) gradient[i] = fields[i] > 0 ? gradient[i] : 0;
}

// It leaves its tangent only past the bend, and then by the distance past it.
ActivationSpread SpreadOfRelu(double centre, double /*output*/, double low, double high) {
  if (centre > 0) return {std::max(low, -centre), high, 0, std::max(-(centre + low), 0.0), 1};
  const double rise = std::max(centre + high, 0.0);
  return {0, rise, 0, rise, rise > 0 ? rise / high : 0};
}

}  // namespace

Activation ReluActivation() {
  return {.name = "relu",
          .apply = ApplyRelu,
          .pull_back = PullBackRelu,
          .error = 0,
          .value = [](double field) { return std::max(field, 0.0); },
          .tangent = [](double output) { return output > 0 ? 1.0 : 0.0; },
          .spread = SpreadOfRelu};
}

}  // namespace robam
