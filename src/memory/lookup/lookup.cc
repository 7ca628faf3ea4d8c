#include "memory/lookup/lookup.h"

#include <algorithm>

namespace robam {

bool OneGroup(const Pairs& pairs, const std::vector<size_t>& tied) {
  return std::ranges::all_of(
      tied, [&](size_t pair) { return pairs.group(pair) == pairs.group(tied.front()); });
}

bool SamePatterns(const Pairs& left, const Pairs& right) {
  return std::ranges::all_of(
      kSides, [&](Side side) { return left.patterns(side).bits == right.patterns(side).bits; });
}

}  // namespace robam
