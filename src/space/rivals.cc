#include "space/rivals.h"

#include <algorithm>

#include "kernels/threads/parallel.h"
#include "robam/cells.h"
#include "search/pattern_index.h"
#include "space/space.h"

namespace robam {

namespace {

std::optional<Rival> InBits(const Space& space, const std::optional<Neighbour>& rival) {
  if (!rival) return std::nullopt;
  return Rival{rival->index, static_cast<int>(rival->distance) * space.cells().flips_per_unit()};
}

}  // namespace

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
  const Space& space = SpaceOf(pairs, side);
  return InBits(space, space.Rivals({&pair, 1}).front());
}

std::vector<std::optional<Rival>> NearestRivals(const Pairs& pairs, Side side,
                                                const Progress& progress,
                                                const std::vector<bool>& wanted) {
  std::vector<size_t> chosen;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (wanted.empty() || wanted[pair]) chosen.push_back(pair);
  }
  std::vector<std::optional<Rival>> rivals(pairs.size());
  const Space& space = SpaceOf(pairs, side);
  for (size_t k = 0; const auto& rival : space.Rivals(chosen, progress))
    rivals[chosen[k++]] = InBits(space, rival);
  return rivals;
}

std::vector<size_t> FlipsTowardsRival(const Pairs& pairs, Side from, size_t pair) {
  const auto rival = NearestRival(pairs, from, pair);
  if (!rival) return {};
  const Space& space = SpaceOf(pairs, from);
  const size_t width = pairs.width(from);
  const int radius = space.cells().UnitsWithin(FlipsBeforeTie(rival, width), width);
  return space.StepsTowards(pair, rival->pair, radius + 1).flips;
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
