// Seeded random numbers. The distributions are our own because the standard library's differ
// between implementations.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

namespace robam {

class Random {
 public:
  // Each `stream` gives an unrelated sequence for the same seed: one per cue, say, so that work can
  // be split between threads in any way.
  explicit Random(uint64_t seed, std::initializer_list<uint64_t> stream = {});

  uint64_t Bits();
  double Uniform();  // In [0, 1).
  double Normal();
  size_t Below(size_t bound);  // In [0, bound).
  // `count` different numbers below `bound`, in random order.
  std::vector<size_t> Sample(size_t bound, size_t count);

 private:
  uint64_t state_;
  std::optional<double> spare_normal_;
};

}  // namespace robam
