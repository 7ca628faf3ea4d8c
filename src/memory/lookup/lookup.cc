#include "memory/lookup/lookup.h"

#include <algorithm>

#include "kernels/row_passes.h"
#include "patterns/pattern_index.h"

namespace robam {

std::vector<size_t> NearestPairs(const Pairs& pairs, Side from, std::span<const float> cue,
                                 std::span<const float> overlaps, double error) {
  return Best(overlaps, error,
              [&](size_t pair) { return kernels::Overlap(cue, pairs.bits(from).Row(pair)); });
}

bool OneGroup(const Pairs& pairs, const std::vector<size_t>& tied) {
  return std::ranges::all_of(
      tied, [&](size_t pair) { return pairs.group(pair) == pairs.group(tied.front()); });
}

bool SamePatterns(const Pairs& left, const Pairs& right) {
  return std::ranges::all_of(kSides, [&](Side side) {
    return &left.bits(side) == &right.bits(side) || left.bits(side) == right.bits(side);
  });
}

}  // namespace robam
