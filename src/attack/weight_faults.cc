// Faults of the hardware that holds the weights. Full scale is a matrix's largest magnitude.
#include <algorithm>
#include <cmath>

#include "attack/perturb.h"

namespace robam {
namespace {

// A copy of `memory` in which fault(weights, full scale) has changed each matrix. A tied matrix is
// one array of cells, so both directions see the same faults.
template <typename Fault>
std::shared_ptr<const Memory> WithFaults(const Memory& memory, const Fault& fault) {
  return Rebuild(memory, [&](const MemoryTensor& tensor, Matrix<double>& matrix) {
    if (tensor.role != MemoryTensor::Role::kWeights) return;
    double full_scale = 0;
    for (const double weight : matrix.values()) full_scale = std::max(full_scale, std::abs(weight));
    fault(matrix.values(), full_scale);
  });
}

std::shared_ptr<const Memory> Drift(const Memory& memory, const Options& options, Random& random) {
  const double fraction = options.Real("fraction");
  return WithFaults(memory, [&](std::span<double> weights, double full_scale) {
    for (double& weight : weights) weight += fraction * full_scale * random.Normal();
  });
}

std::shared_ptr<const Memory> Stick(const Memory& memory, const Options& options, Random& random) {
  const double fraction = options.Real("fraction"), value = options.Real("value");
  return WithFaults(memory, [&](std::span<double> weights, double full_scale) {
    for (const size_t cell :
         random.Sample(weights.size(), std::lround(fraction * weights.size()))) {
      weights[cell] = value * full_scale;
    }
  });
}

Matrix<float> FlipCueToo(const AttackJob& job) {
  return FlipAtRandom(job, job.options.Integer("flips"));
}

OptionSpec CueFlipsOption() {
  return {"flips", OptionType::kInteger, "random flips in the cue as well", "0", 0};
}

}  // namespace

Attack DriftAttack() {
  return {
      "drift",
      "adds Gaussian noise to the weights",
      {{"fraction", OptionType::kReal, "its standard deviation over full scale", "0.05", 0, 100},
       CueFlipsOption()},
      FlipCueToo,
      true,
      Drift};
}

Attack StuckAttack() {
  return {"stuck",
          "holds random weights at one value",
          {{"fraction", OptionType::kReal, "the share of the cells", "0.05", 0, 1},
           {"value", OptionType::kReal, "their value over full scale", "1", -1, 1},
           CueFlipsOption()},
          FlipCueToo,
          true,
          Stick};
}

}  // namespace robam
