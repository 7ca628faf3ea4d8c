#include "memory/lookup/lookup.h"

#include <algorithm>

namespace robam {

std::vector<size_t> EquallyNear(const Search& search, size_t cue,
                                std::span<const Neighbour> nearest) {
  if (nearest.size() == 1 || nearest[1].distance > nearest[0].distance) return {nearest[0].index};
  const Shortlist all = search.NearestTo(cue, {.count = SIZE_MAX, .within = nearest[0].distance});
  std::vector<size_t> tied(all.kept().size());
  std::ranges::transform(all.kept(), tied.begin(), &Neighbour::index);
  return tied;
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
