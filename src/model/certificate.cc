#include "robam/certificate.h"

#include <algorithm>
#include <cmath>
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
                          const Progress& progress, const PerSide<std::vector<bool>>& skipped) {
  // A network's proof begins with factorisations.
  std::optional<kernels::StopScope> stoppable;
  if (progress.stop_requested) stoppable.emplace(progress.stop_requested);
  const auto damaged = DamagedSides(pairs);
  Certificate certificate{.exact = true, .sides = {damaged.begin(), damaged.end()}};
  for (const Side side : kSides) {
    std::vector<bool> wanted = chosen;
    for (size_t pair = 0; pair < skipped[side].size(); ++pair)
      wanted[pair] = chosen[pair] && !skipped[side][pair];
    Guarantee guarantee = memory.Prove(pairs, wanted, side, progress);
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      if (!wanted[pair]) guarantee.flips[pair] = 0;
    }
    const Cells cells(pairs, side);
    for (int& flips : guarantee.flips) flips = cells.UnitsWithin(flips, pairs.width(side));
    // The flips that break a memory of weights need not spell levels or characters.
    guarantee.exact &= !cells.has_symbols() || !memory.traits().has_weights;
    certificate.from[side] = {std::move(guarantee.flips), std::move(guarantee.eps),
                              std::move(guarantee.radii)};
    if (std::ranges::count(damaged, side) > 0) certificate.exact &= guarantee.exact;
  }
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (chosen[pair] && certificate.from.a.flips[pair] >= 0 && certificate.from.b.flips[pair] >= 0)
      continue;
    for (const Side side : kSides) {
      auto& [flips, eps, radii] = certificate.from[side];
      flips[pair] = -1;
      if (!eps.empty()) eps[pair] = 0;
      if (!radii.empty()) radii[pair] = -1;
    }
  }
  return certificate;
}

size_t Certificate::StoredCount() const {
  return std::ranges::count_if(from.a.flips, [](int flips) { return flips >= 0; });
}

int Certificate::LeastFlips() const {
  return std::min(std::ranges::min(from[sides.front()].flips),
                  std::ranges::min(from[sides.back()].flips));
}

double Certificate::LeastRadius() const {
  return std::min(from[sides.front()].Least(), from[sides.back()].Least());
}

void RequireSameWidths(const Memory& memory, const Pairs& pairs) {
  if (memory.traits().has_weights) RequireSpelled(pairs);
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
    const bool parts = space.has_parts();
    std::vector<int>& flips = certificate.from[side].flips;
    kernels::ParallelFor(
        space.is_picture() || parts ? flips.size() : 0, 4,
        [&](size_t begin, size_t end) {
          for (size_t pair = begin; pair < end; ++pair) {
            if (flips[pair] <= 0) continue;
            flips[pair] = static_cast<int>(RadiusBeforeMovedRival(space, poses, pair, flips[pair]));
          }
        },
        [&](size_t done) {
          progress.Step(parts ? "comparing parts" : "comparing moved pictures", done, flips.size());
        });
  }
}

Ceiling FindCeiling(const Pairs& pairs, Side from, const Progress& progress) {
  return FindCeiling(pairs, from, {}, progress);
}

Ceiling FindCeiling(const Pairs& pairs, Side from, PoseRange poses, const Progress& progress) {
  poses = RangeOnSide(pairs, from, poses);
  const Space& space = SpaceOf(pairs, from);
  std::vector<std::optional<Neighbour>> rivals(pairs.size());
  if (poses.moves()) {
    kernels::ParallelFor(
        pairs.size(), 1,
        [&](size_t pair, size_t /*end*/) {
          if (const auto rival = NearestPosedRival(pairs, from, poses, pair))
            rivals[pair] = {rival->pair, 1.0 * rival->distance};
        },
        [&](size_t done) { progress.Step("comparing poses", done, pairs.size()); });
  } else {
    std::vector<size_t> all(pairs.size());
    std::iota(all.begin(), all.end(), 0);
    rivals = space.Rivals(all, progress);
  }
  Ceiling ceiling;
  const bool whole = space.cells().has_bits();
  size_t closest = 0;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    const double radius = space.Radius(pair, rivals[pair]);
    ceiling.lookup_flips.push_back(whole ? static_cast<int>(radius) : 0);
    if (!whole) ceiling.radii.push_back(radius);
    if (rivals[pair] && rivals[pair]->distance < rivals[closest]->distance) closest = pair;
  }
  ceiling.flips = ceiling.lookup_flips[closest];
  if (!rivals[closest]) return ceiling;
  ceiling.closest = {closest, rivals[closest]->index};
  ceiling.distance = rivals[closest]->distance;
  return ceiling;
}

double LeastCeiling(const Pairs& pairs, const Progress& progress) {
  double least = HUGE_VAL;
  for (const Side side : DamagedSides(pairs)) {
    least = std::min(least, FindCeiling(pairs, side, progress).Least());
  }
  return least;
}

std::vector<size_t> WeakestPairs(const Certificate& certificate, size_t count) {
  std::vector<size_t> order(certificate.from.a.flips.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t pair) -> std::pair<double, double> {
    return std::minmax(certificate.from[certificate.sides.front()].Radius(pair),
                       certificate.from[certificate.sides.back()].Radius(pair));
  });
  order.resize(std::min(count, order.size()));
  return order;
}

}  // namespace robam
