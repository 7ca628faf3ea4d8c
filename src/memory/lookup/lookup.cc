#include "memory/lookup/lookup.h"

#include <algorithm>

#include "kernels/bits/hamming.h"
#include "robam/cells.h"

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
  if (tied.size() == 1) return shared;
  // Hundreds of lines may tie, so they are packed once for all cues, unless that takes much room.
  // The codes of labels are not: a few of them share no bit.
  constexpr size_t kMostBitsPacked = size_t{1} << 27;
  const bool packed =
      patterns.code_numbers().empty() &&
      (!patterns.cells() || (patterns.cells()->has_bits() && patterns.size() <= kMostBitsPacked));
  std::vector<uint64_t> agreed = kernels::AllKnown(shared.size()), first = agreed, spelled = agreed;
  std::vector<int8_t> marks(shared.size());
  kernels::PackSigns(shared, first);
  for (size_t i = 1; i < tied.size() && std::ranges::any_of(agreed, std::identity()); ++i) {
    if (!packed) kernels::PackSigns(patterns.Signs(tied[i]), spelled);
    const std::span<const uint64_t> other = packed ? patterns.words().Row(tied[i]) : spelled;
    for (size_t word = 0; word < agreed.size(); ++word)
      agreed[word] &= ~(first[word] ^ other[word]);
  }
  kernels::UnpackSigns(agreed, marks);
  for (size_t k = 0; k < shared.size(); ++k) shared[k] = marks[k] > 0 ? shared[k] : int8_t{0};
  return shared;
}

bool AreProvedAlike(const Memory& left, const Memory& right) {
  return left.is_lookup() && right.is_lookup() && left.poses() == right.poses() &&
         HasBits(*right.kept_pairs());
}

bool SamePatterns(const Pairs& left, const Pairs& right) {
  return std::ranges::all_of(
      kSides, [&](Side side) { return left.patterns(side).bits == right.patterns(side).bits; });
}

}  // namespace robam
