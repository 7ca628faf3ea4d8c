#include "memory/lookup/lookup.h"

#include <algorithm>

#include "kernels/row_passes.h"
#include "patterns/pattern_index.h"
#include "robam/exponential_memory.h"

namespace robam {

bool IsLookup(const Memory& memory) {
  const auto* exponential = dynamic_cast<const ExponentialMemory*>(&memory);
  return exponential != nullptr && !exponential->beta();
}

std::vector<size_t> NearestPairs(const Pairs& pairs, Side from, std::span<const float> cue,
                                 std::span<const float> overlaps, double error) {
  return Best(overlaps, error,
              [&](size_t pair) { return kernels::Overlap(cue, pairs.bits(from).Row(pair)); });
}

bool OneGroup(const Pairs& pairs, const std::vector<size_t>& tied) {
  return std::ranges::all_of(
      tied, [&](size_t pair) { return pairs.group(pair) == pairs.group(tied.front()); });
}

}  // namespace robam
