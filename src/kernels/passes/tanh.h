#pragma once

#include <span>

namespace robam::kernels {

// No finite input is farther than this from its true tanh in single precision.
inline constexpr double kTanhError = 5e-7;

// In place, on the calling thread. A value's result does not depend on its position.
void Tanh(std::span<float> values);
void Tanh(std::span<double> values);

}  // namespace robam::kernels
