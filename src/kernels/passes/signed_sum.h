// A weighted sum of patterns that are packed one bit each.
#pragma once

#include <cstdint>
#include <span>

namespace robam::kernels {

struct WeightedSigns {
  const uint64_t* words;  // As from PackSigns.
  double weight;
};

// sums[k] = the sum of weight * (bit k ? +1 : -1), added in the order of the terms.
void SumSigns(std::span<const WeightedSigns> terms, std::span<double> sums);

}  // namespace robam::kernels
