#include "robam/certificate.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "kernels/threads/stop_scope.h"
#include "model/proofs.h"
#include "robam/cells.h"
#include "search/posed_rivals.h"
#include "space/rivals.h"
#include "verdict/moves.h"

namespace robam {

Certificate CertifyChosen(const Memory& memory, const Pairs& pairs, const std::vector<bool>& chosen,
                          const Progress& progress) {
  // A network's proof begins with factorisations.
  std::optional<kernels::StopScope> stoppable;
  if (progress.stop_requested) stoppable.emplace(progress.stop_requested);
  const auto damaged = DamagedSides(pairs);
  Certificate certificate{.exact = true, .sides = {damaged.begin(), damaged.end()}};
  for (const Side side : kSides) {
    Guarantee guarantee = memory.Prove(pairs, chosen, side, progress);
    const Cells cells(pairs, side);
    for (int& flips : guarantee.flips) flips = cells.UnitsWithin(flips, pairs.width(side));
    // The flips that break a memory of weights need not spell levels or characters.
    guarantee.exact &= !cells.has_symbols() || !memory.traits().has_weights;
    certificate.from[side] = {std::move(guarantee.flips), std::move(guarantee.eps)};
    if (std::ranges::count(damaged, side) > 0) certificate.exact &= guarantee.exact;
  }
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (chosen[pair] && certificate.from.a.flips[pair] >= 0 && certificate.from.b.flips[pair] >= 0)
      continue;
    for (const Side side : kSides) {
      auto& [flips, eps] = certificate.from[side];
      flips[pair] = -1;
      if (!eps.empty()) eps[pair] = 0;
    }
  }
  return certificate;
}

std::span<const Side> DamagedSides(const Pairs& pairs) {
  const bool labels = pairs.patterns(Side::kB).coding.medium == Coding::Medium::kLabels;
  return {kSides, labels ? 1U : 2U};
}

size_t Certificate::StoredCount() const {
  return std::ranges::count_if(from.a.flips, [](int flips) { return flips >= 0; });
}

int Certificate::LeastFlips() const {
  return std::min(std::ranges::min(from[sides.front()].flips),
                  std::ranges::min(from[sides.back()].flips));
}

void RequireSameWidths(const Memory& memory, const Pairs& pairs) {
  for (const Side side : kSides) {
    if (memory.width(side) != pairs.width(side)) {
      Reject("the memory has {} bits on side {}, but the patterns have {}", memory.width(side),
             SideName(side), pairs.width(side));
    }
  }
}

Certificate Certify(const Memory& memory, const Pairs& pairs, const Progress& progress) {
  RequireSameWidths(memory, pairs);
  // A matrix's proof starts from the clean fields, so it finds the pairs that fail by itself. It
  // is repeated only if a pair that is stored one way may be what made it inexact.
  if (memory.traits().linear) {
    Certificate certificate =
        CertifyChosen(memory, pairs, std::vector<bool>(pairs.size(), true), progress);
    if (certificate.exact || certificate.StoredCount() == pairs.size()) return certificate;
  }
  return CertifyChosen(memory, pairs, StoredPairs(memory, pairs, progress), progress);
}

void LowerForMovedRivals(Certificate& certificate, const Pairs& pairs, PoseRange poses,
                         const Progress& progress) {
  for (const Side side : DamagedSides(pairs)) {
    const Space& space = SpaceOf(pairs, side);
    std::vector<int>& flips = certificate.from[side].flips;
    kernels::ParallelFor(
        space.is_picture() ? flips.size() : 0, 4,
        [&](size_t begin, size_t end) {
          for (size_t pair = begin; pair < end; ++pair) {
            if (flips[pair] <= 0) continue;
            flips[pair] = std::min<double>(flips[pair], RadiusBeforeMovedRival(space, poses, pair));
          }
        },
        [&](size_t done) { progress.Step("comparing moved pictures", done, flips.size()); });
  }
}

Ceiling FindCeiling(const Pairs& pairs, Side from, const Progress& progress) {
  return FindCeiling(pairs, from, {}, progress);
}

Ceiling FindCeiling(const Pairs& pairs, Side from, PoseRange poses, const Progress& progress) {
  poses = RangeOnSide(pairs, from, poses);
  std::vector<std::optional<Rival>> rivals(pairs.size());
  if (poses.moves()) {
    kernels::ParallelFor(
        pairs.size(), 1,
        [&](size_t pair, size_t /*end*/) {
          rivals[pair] = NearestPosedRival(pairs, from, poses, pair);
        },
        [&](size_t done) { progress.Step("comparing poses", done, pairs.size()); });
  } else {
    rivals = NearestRivals(pairs, from, progress);
  }
  const Cells cells(pairs, from);
  const size_t width = pairs.width(from);
  Ceiling ceiling;
  size_t closest = 0;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    ceiling.lookup_flips.push_back(cells.UnitsWithin(FlipsBeforeTie(rivals[pair], width), width));
    if (rivals[pair] && rivals[pair]->distance < rivals[closest]->distance) closest = pair;
  }
  ceiling.flips = ceiling.lookup_flips[closest];
  if (!rivals[closest]) return ceiling;
  ceiling.closest = {closest, rivals[closest]->pair};
  ceiling.distance = rivals[closest]->distance / cells.flips_per_unit();
  return ceiling;
}

int LeastCeiling(const Pairs& pairs, const Progress& progress) {
  int least = std::numeric_limits<int>::max();
  for (const Side side : DamagedSides(pairs)) {
    least = std::min(least, FindCeiling(pairs, side, progress).flips);
  }
  return least;
}

std::vector<size_t> WeakestPairs(const Certificate& certificate, size_t count) {
  std::vector<size_t> order(certificate.from.a.flips.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t pair) -> std::pair<int, int> {
    return std::minmax(certificate.from[certificate.sides.front()].flips[pair],
                       certificate.from[certificate.sides.back()].flips[pair]);
  });
  order.resize(std::min(count, order.size()));
  return order;
}

}  // namespace robam
