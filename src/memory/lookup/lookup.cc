#include "memory/lookup/lookup.h"

#include <algorithm>

namespace robam {

bool OneGroup(const Pairs& pairs, const std::vector<size_t>& tied) {
  return std::ranges::all_of(
      tied, [&](size_t pair) { return pairs.group(pair) == pairs.group(tied.front()); });
}

std::vector<int8_t> SharedBits(const Pairs& pairs, Side side, const std::vector<size_t>& tied) {
  const PatternBits& patterns = pairs.patterns(side).bits;
  std::vector<int8_t> shared = patterns.Signs(tied.front());
  // Among many patterns with one label, soon none is left.
  for (size_t i = 1; i < tied.size() && std::ranges::count(shared, 0) < std::ssize(shared); ++i) {
    std::ranges::transform(
        shared, patterns.Signs(tied[i]), shared.begin(),
        [](int8_t own, int8_t other) -> int8_t { return own == other ? own : 0; });
  }
  return shared;
}

bool SamePatterns(const Pairs& left, const Pairs& right) {
  return std::ranges::all_of(
      kSides, [&](Side side) { return left.patterns(side).bits == right.patterns(side).bits; });
}

}  // namespace robam
