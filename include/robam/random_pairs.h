// Pairs of random patterns, on which the capacity of a memory is usually stated.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "robam/pairs.h"

namespace robam {

struct RandomPatterns {
  PerSide<size_t> bits{64, 64};
  double density = 0.5;  // The chance that a bit is +1.
};

// A pattern that its side already has is drawn again. A seed's first pairs do not depend on
// `count`. Throws InputError if so many different patterns cannot be found.
Pairs DrawPairs(const RandomPatterns& patterns, size_t count, uint64_t seed);

// What a source such as "random:pairs=20,bits=64x48,density=0.5,seed=1" says.
struct RandomSource {
  RandomPatterns patterns;
  std::optional<size_t> pairs;
  std::optional<uint64_t> seed;
};
// Nothing unless it starts with "random:". Throws InputError for a bad option.
std::optional<RandomSource> ParseRandomSource(std::string_view source);

}  // namespace robam
