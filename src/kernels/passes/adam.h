// Kingma and Ba's Adam, fused so that a step reads and writes each array once.
#pragma once

#include <span>

#include "kernels/aligned.h"

namespace robam::kernels {

class Adam {
 public:
  // `square_decay` is beta_2; beta_1 is 0.9 and epsilon 1e-8.
  Adam(size_t size, double square_decay)
      : mean_(size), square_(size), square_decay_(square_decay) {}

  // weights -= rate * mean / (sqrt(mean square) + epsilon), with both means corrected for bias.
  void Step(std::span<float> weights, std::span<const float> gradient, double rate);

 private:
  AlignedVector<float> mean_, square_;
  double square_decay_;
  size_t steps_ = 0;
};

}  // namespace robam::kernels
