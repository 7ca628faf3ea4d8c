#pragma once

#include <cstddef>

namespace robam::kernels {

// term(0) + ... + term(count - 1) in double precision. The order is fixed, and interleaved so that
// the compiler may use vector instructions without reordering anything.
template <typename Term>
double LaneSum(size_t count, const Term& term) {
  constexpr size_t kLanes = 16;
  double lanes[kLanes] = {};
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) lanes[lane] += term(i + lane);
  }
  double sum = 0;
  for (; i < count; ++i) sum += term(i);
  for (const double lane : lanes) sum += lane;
  return sum;
}

}  // namespace robam::kernels
