// sign and step, which jump at zero and are flat elsewhere.
#include <algorithm>
#include <cmath>

#include "kernels/passes/lane_sum.h"
#include "memory/deep/activations/activation.h"

namespace robam {
namespace {

// The true slope is zero, which would hide the network from gradient attacks. This is the slope of
// softsign, at a width that follows the cue's own fields, since scaling them changes no output.
void PullBackJump(std::span<const float> fields, std::span<const float> /*outputs*/,
                  std::span<float> gradient) {
  const double total =
      kernels::LaneSum(fields.size(), [&](size_t i) { return std::abs(fields[i]); });
  const float width = total > 0 ? total / fields.size() / 4 : 1;
  for (size_t i = 0; i < fields.size(); ++i) {
    const float distance = width + std::abs(fields[i]);
    gradient[i] *= width / distance / distance;
  }
}

// For one that is `below` under zero, 0 at zero, and 1 above it.
template <int below>
Activation JumpActivation(std::string_view name) {
  static constexpr auto kValue = [](double field) {
    return 1.0 * (field > 0) + below * (field < 0);
  };
  return {
      .name = name,
      .apply =
          [](std::span<float> fields) {
            for (float& field : fields) field = (field > 0) + below * (field < 0);
          },
      .pull_back = PullBackJump,
      .error = 0,
      .value = kValue,
      .tangent = [](double /*output*/) { return 0.0; },
      .spread =
          [](double centre, double output, double low, double high) {
            const double fall = kValue(centre + low) - output,
                         rise = kValue(centre + high) - output;
            // Nothing changes until the argument has come all the way to zero.
            const double jump = std::max(-fall, rise);
            return ActivationSpread{fall, rise, fall, rise, jump > 0 ? jump / std::abs(centre) : 0};
          }};
}

}  // namespace

Activation SignActivation() { return JumpActivation<-1>("sign"); }
Activation StepActivation() { return JumpActivation<0>("step"); }

}  // namespace robam
