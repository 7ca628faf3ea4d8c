#include "space/rivals.h"

#include <algorithm>

#include "kernels/threads/parallel.h"
#include "robam/cells.h"
#include "search/pattern_index.h"

namespace robam {

std::optional<Rival> NearestRival(const Pairs& pairs, size_t pair,
                                  std::span<const int32_t> distances) {
  const size_t group = pairs.group(pair);
  Rival nearest{.distance = INT32_MAX};
  // Few stretches hold anything nearer, and the test for that is vectorised.
  constexpr size_t kStretch = 256;
  for (size_t first = 0; first < distances.size(); first += kStretch) {
    const size_t end = std::min(distances.size(), first + kStretch);
    int32_t signs = 0;
    for (size_t other = first; other < end; ++other) signs |= distances[other] - nearest.distance;
    for (size_t other = first; signs < 0 && other < end; ++other) {
      if (distances[other] < nearest.distance && pairs.group(other) != group) {
        nearest = {other, distances[other]};
      }
    }
  }
  if (nearest.distance == INT32_MAX) return std::nullopt;
  return nearest;
}

void VisitDistances(const Pairs& pairs, Side side, const std::vector<bool>& wanted,
                    const Progress& progress,
                    const std::function<void(size_t, const Matrix<int32_t>&)>& visit) {
  kernels::ParallelFor(
      pairs.size(), CuesPerBatch(pairs),
      [&](size_t begin, size_t end) {
        for (size_t first = begin, last = begin; first < end; first = ++last) {
          while (last < end && wanted[last]) ++last;
          if (last > first) visit(first, IndexOf(pairs, side).Distances(first, last - first));
        }
      },
      [&](size_t done) { progress.Step("comparing patterns", done, pairs.size()); });
}

std::optional<Rival> NearestRival(const Pairs& pairs, Side side, size_t pair) {
  const kernels::Found found = IndexOf(pairs, side).Rivals({&pair, 1}, pairs.groups()).front();
  return found.any() ? std::optional(Rival{found.pattern, found.distance}) : std::nullopt;
}

std::vector<std::optional<Rival>> NearestRivals(const Pairs& pairs, Side side,
                                                const Progress& progress,
                                                const std::vector<bool>& wanted) {
  std::vector<size_t> chosen;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (wanted.empty() || wanted[pair]) chosen.push_back(pair);
  }
  std::vector<std::optional<Rival>> rivals(pairs.size());
  kernels::ParallelFor(
      chosen.size(), EvenShare(chosen.size(), CuesPerSearch(pairs, side)),
      [&](size_t begin, size_t end) {
        const std::span<const size_t> some(&chosen[begin], end - begin);
        for (size_t k = 0; const auto found : IndexOf(pairs, side).Rivals(some, pairs.groups())) {
          if (found.any()) rivals[some[k]] = {found.pattern, found.distance};
          ++k;
        }
      },
      [&](size_t done) { progress.Step("comparing patterns", done, chosen.size()); });
  return rivals;
}

std::vector<size_t> FlipsTowardsRival(const Pairs& pairs, Side from, size_t pair) {
  const auto rival = NearestRival(pairs, from, pair);
  if (!rival) return {};
  const PatternBits& bits = pairs.patterns(from).bits;
  const Cells cells(pairs, from);
  return cells.FlipsTowards(bits.Signs(pair), bits.Signs(rival->pair),
                            cells.UnitsWithin(FlipsBeforeTie(rival, bits.cols()), bits.cols()) + 1);
}

Pairs WithTextAsBits(const Pairs& pairs) {
  if (Cells(pairs, Side::kA).ordered() && Cells(pairs, Side::kB).ordered()) return pairs;
  const auto as_bits = [&](Side side) {
    return Cells(pairs, side).ordered() ? pairs.patterns(side)
                                        : Patterns{pairs.patterns(side).bits};
  };
  return {as_bits(Side::kA), as_bits(Side::kB), pairs.labels()};
}

}  // namespace robam
