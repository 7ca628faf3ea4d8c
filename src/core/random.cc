#include "core/random.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace robam {

Random::Random(uint64_t seed, std::initializer_list<uint64_t> stream) : state_(seed) {
  state_ = Bits();
  for (const uint64_t part : stream) {
    state_ ^= part;
    state_ = Bits();
  }
}

// SplitMix64 (Steele, Lea and Flood 2014): one word of state, so a generator per cue costs nothing.
uint64_t Random::Bits() {
  uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

double Random::Uniform() { return static_cast<double>(Bits() >> 11) * 0x1p-53; }

// Marsaglia's polar method, which makes two values at a time.
double Random::Normal() {
  if (spare_normal_) return *std::exchange(spare_normal_, std::nullopt);
  while (true) {
    const double x = 2 * Uniform() - 1, y = 2 * Uniform() - 1, square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    const double scale = std::sqrt(-2 * std::log(square) / square);
    spare_normal_ = y * scale;
    return x * scale;
  }
}

// The remainder's bias is below bound / 2^64.
size_t Random::Below(size_t bound) { return Bits() % bound; }

std::vector<size_t> Random::Sample(size_t bound, size_t count) {
  std::vector<size_t> numbers(bound);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (size_t i = 0; i < count; ++i) std::swap(numbers[i], numbers[i + Below(bound - i)]);
  numbers.resize(count);
  return numbers;
}

}  // namespace robam
