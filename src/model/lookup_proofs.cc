// Lookup's proof of a pair depends only on the distance to its nearest rival. A new pair can only
// shorten that, and a removed pair can lengthen it only if it was the nearest.
#include <algorithm>

#include "memory/lookup/lookup.h"
#include "model/proofs.h"
#include "patterns/pattern_index.h"
#include "patterns/rivals.h"
#include "robam/cells.h"

namespace robam {
namespace {

// For each of `pairs`, the first equal pair of `others`.
std::vector<std::optional<size_t>> EqualPairsIn(const Pairs& others, const Pairs& pairs) {
  std::vector<std::optional<size_t>> equal(pairs.size());
  std::vector<float> pattern(pairs.width(Side::kA));
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    std::ranges::copy(pairs.bits(Side::kA).Row(pair), pattern.begin());
    const auto found = IndexOf(others, Side::kA).Find(pattern);
    if (found &&
        std::ranges::equal(others.bits(Side::kB).Row(*found), pairs.bits(Side::kB).Row(pair))) {
      equal[pair] = found;
    }
  }
  return equal;
}

// For each pair, the distance to the nearest of those that have no equal; INT32_MAX if all have.
std::vector<int32_t> DistancesToUnmatched(const Pairs& pairs, Side side,
                                          const std::vector<std::optional<size_t>>& equal,
                                          const Progress& progress) {
  std::vector<int32_t> nearest(pairs.size(), INT32_MAX);
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (equal[pair]) continue;
    progress.Step("comparing patterns", pair, pairs.size());
    std::ranges::transform(nearest, IndexOf(pairs, side).Distances(pair, 1).values(),
                           nearest.begin(), std::ranges::min);
  }
  return nearest;
}

}  // namespace

PartialCertificate UpdateLookupProofs(const Pairs& earlier, const PartialCertificate& known,
                                      const Pairs& pairs, const Progress& progress) {
  // With shared labels, whether a pair's bound is exact depends on more than its nearest rival.
  if (earlier.many_to_one() || pairs.many_to_one() || !known.certificate.exact) return {};
  for (const Side side : kSides) {
    if (earlier.width(side) != pairs.width(side) || known.certificate.from[side].eps.empty() ||
        !Cells(pairs, side).ordered()) {
      return {};
    }
  }
  const auto before = EqualPairsIn(earlier, pairs), after = EqualPairsIn(pairs, earlier);
  const auto unmatched = [](const auto& equal) -> size_t {
    return std::ranges::count(equal, std::optional<size_t>());
  };
  // A pair compared on its own costs several times what it does in a batch.
  if (8 * (unmatched(before) + unmatched(after)) > pairs.size()) return {};

  PartialCertificate updated{std::vector<bool>(pairs.size()), {.exact = true}};
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    updated.proved[pair] = before[pair] && known.proved[*before[pair]];
  }
  for (const Side side : kSides) {
    const auto to_added = DistancesToUnmatched(pairs, side, before, progress);
    const auto to_removed = DistancesToUnmatched(earlier, side, after, progress);
    const Certificate::Direction& old = known.certificate.from[side];
    auto& [flips, eps] = updated.certificate.from[side] = {std::vector<int>(pairs.size()),
                                                           std::vector<double>(pairs.size())};
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      if (!updated.proved[pair]) continue;
      const size_t was = *before[pair], width = pairs.width(side);
      updated.proved[pair] = FlipsBeforeTie(Rival{0, to_removed[was]}, width) > old.flips[was];
      flips[pair] = std::min(old.flips[was], FlipsBeforeTie(Rival{0, to_added[pair]}, width));
      eps[pair] = old.eps[was];
      if (to_added[pair] == INT32_MAX) continue;
      eps[pair] = std::min(eps[pair], EpsBeforeTie(to_added[pair], width));
    }
  }
  return updated;
}

}  // namespace robam
