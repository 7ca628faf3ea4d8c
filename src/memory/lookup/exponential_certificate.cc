// What an exponential memory is proved to repair.
//
// Let pattern n lie d_n bits from the stored one. For a cue within -1..+1 at distance t, the stored
// pattern's overlap leads that of n by at least 2 (d_n - 2 t) and at most 2 d_n. If instead each
// value moves by less than eps, the lead is more than 2 d_n (1 - eps).

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "kernels/passes/signed_sum.h"
#include "kernels/threads/parallel.h"
#include "memory/flip_sets.h"
#include "memory/lookup/blend.h"
#include "memory/lookup/lookup.h"
#include "memory/lookup/softmax.h"
#include "robam/exponential_memory.h"
#include "robam/limits.h"
#include "search/pattern_index.h"
#include "search/posed_rivals.h"
#include "space/rivals.h"

namespace robam {
namespace {

// The most that rounding can change the lead of one overlap over another, for values below 2.
double LeadError(size_t width) {
  return 4.0 * width * width * std::numeric_limits<double>::epsilon();
}

// Where patterns share a label, a cue on its way to the rival may meet another of its own group and
// still be recalled. So the bound is called exact only after every such cue has been seen to fail.
bool EveryStepToRivalBreaks(const ExponentialMemory& memory, const Pairs& pairs,
                            const std::vector<bool>& wanted, const Progress& progress) {
  constexpr size_t kCuesPerCheck = 32;
  for (size_t first = 0; first < pairs.size(); first += kCuesPerCheck) {
    progress.Step("certifying", first, pairs.size());
    std::vector<FlipSet> sets;
    for (size_t pair = first; pair < std::min(first + kCuesPerCheck, pairs.size()); ++pair) {
      if (!wanted[pair]) continue;
      FlipSet set{pair, FlipsTowardsRival(pairs, Side::kA, pair)};
      if (!set.bits.empty()) sets.push_back(std::move(set));
    }
    if (!AllBreak(memory, pairs, Side::kA, sets)) return false;
  }
  return true;
}

void ProveLookup(const Pairs& pairs, Side from, const std::vector<bool>& wanted,
                 const Progress& progress, Guarantee& guarantee) {
  const auto rivals = NearestRivals(pairs, from, progress, wanted);
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (!rivals[pair]) continue;
    guarantee.flips[pair] = FlipsBeforeTie(rivals[pair], pairs.width(from));
    guarantee.eps[pair] = EpsBeforeTie(rivals[pair]->distance, pairs.width(from));
  }
}

// The same argument, with every pose of a pattern as a pattern of its group. It is exact: half way
// along the shortest path to a rival, no other pose of the pattern can be nearer than the rival.
void ProvePosedLookup(const ExponentialMemory& memory, Side from, PoseRange poses,
                      const std::vector<bool>& wanted, const Progress& progress,
                      Guarantee& guarantee) {
  const Pairs& pairs = memory.pairs();
  std::atomic<bool> exact = true;
  kernels::ParallelFor(
      pairs.size(), 1,
      [&](size_t pair, size_t /*end*/) {
        const auto rival =
            wanted[pair] ? NearestPosedRival(pairs, from, poses, pair) : std::nullopt;
        if (!rival) return;
        guarantee.flips[pair] = FlipsBeforeTie(*rival, pairs.width(from));
        guarantee.eps[pair] = EpsBeforeTie(std::max(1, rival->distance), pairs.width(from));
        if (!pairs.many_to_one() || !exact) return;
        const FlipSet set{pair, FlipsTowardsPosedRival(pairs, from, pair, *rival), rival->own_pose};
        if (!AllBreak(memory, pairs, from, {&set, 1})) exact = false;
      },
      [&](size_t done) { progress.Step("comparing poses", done, pairs.size()); });
  guarantee.exact = exact;
}

// Calls visit(place, distance) for each distance of at most `most`.
template <typename Visit>
void VisitWithin(std::span<const int32_t> distances, int most, const Visit& visit) {
  // The test for a stretch is vectorised.
  constexpr size_t kStretch = 32;
  for (size_t first = 0; first < distances.size(); first += kStretch) {
    const size_t end = std::min(distances.size(), first + kStretch);
    int32_t signs = 0;
    for (size_t at = first; at < end; ++at) signs |= distances[at] - (most + 1);
    for (size_t at = first; signs < 0 && at < end; ++at) {
      if (distances[at] <= most) visit(at, distances[at]);
    }
  }
}

// With u_n = exp(-2 beta d_n), an output bit keeps its sign under t flips if
//
//   exp(4 beta t) * (the sum of u_n over partners that disagree on it) < (the sum over the rest).
//
// The rivals' u_n are held relative to the nearest one's, so that they cannot all underflow.
void ProveSoftmax(const Pairs& pairs, Side from, double beta, std::span<const double> shares,
                  size_t first, const Matrix<int32_t>& distances, Guarantee& guarantee) {
  // Rivals past `reach` are left out of the votes. Each has under half a float's epsilon of the
  // nearest one's share, so `vote_error` covers them all, and rounding too.
  const int reach = static_cast<int>(std::min<double>(8.5 / beta, pairs.width(from)));
  const double vote_error = 2 * (pairs.size() + 2.0) * std::numeric_limits<float>::epsilon();
  const double field_error = 16 * (pairs.size() + 1000.0) * std::numeric_limits<double>::epsilon();
  const double lead_error = LeadError(pairs.width(from));
  const PatternIndex& partners = IndexOf(pairs, Opposite(from));
  std::vector<kernels::WeightedSigns> terms;
  std::vector<double> votes(pairs.width(Opposite(from)));
  for (size_t row = 0; row < distances.rows(); ++row) {
    const size_t pair = first + row;
    const auto rival = NearestRival(pairs, from, pair);
    if (!rival) return;
    const int nearest = rival->distance;
    double own = 0, rivals = 0;
    terms.clear();
    VisitWithin(distances.Row(row), nearest + reach, [&](size_t other, int distance) {
      if (pairs.group(other) == pairs.group(pair)) {
        own += std::exp(beta * (-2 * distance));
        return;
      }
      terms.push_back({partners.Packed(other).data(), shares[size_t{2} * (distance - nearest)]});
      rivals += terms.back().weight;
    });
    kernels::SumSigns(terms, votes);
    const auto partner = pairs.bits(Opposite(from)).Row(pair);
    double least_vote = rivals;
    for (size_t k = 0; k < partner.size(); ++k) {
      least_vote = std::min(least_vote, votes[k] * partner[k]);
    }
    const double against = (rivals - least_vote) / 2 + vote_error * rivals;
    const double agreeing = std::max(rivals * (1 - vote_error) - against, 0.0);
    const double in_favour = own + agreeing * std::exp(beta * (-2 * nearest));
    const double limit =
        nearest / 2.0 - lead_error + (std::log(in_favour / against) - field_error) / 4 / beta;
    // The derivation holds on this side of the midpoint, which is also as far as lookup goes.
    const double most = FlipsBeforeTie(rival, pairs.width(from));
    guarantee.flips[pair] = static_cast<int>(std::clamp(std::ceil(limit) - 1, 0.0, most));

    // Cruder: the stored pattern alone must outweigh all others placed at the nearest distance.
    const double lead_needed = (std::log(pairs.size() - 1.0) + field_error) / beta + lead_error;
    guarantee.eps[pair] = std::max(1 - lead_needed / (2 * nearest), 0.0);
  }
}

}  // namespace

double EpsBeforeTie(int distance, size_t width) {
  return std::max(1 - LeadError(width) / distance, 0.0);
}

Guarantee ExponentialMemory::Prove(const Pairs& pairs, const std::vector<bool>& stored, Side from,
                                   const Progress& progress) const {
  // The argument is about this memory's own patterns.
  if (!SamePatterns(pairs, pairs_)) return Memory::Prove(pairs, stored, from, progress);
  // These stand for a pair that has no rival: every cue recalls it.
  Guarantee guarantee{.flips = std::vector<int>(pairs.size(), static_cast<int>(pairs.width(from))),
                      .eps = std::vector<double>(pairs.size(), kMaxCueValue - 1)};
  const bool shared_labels = pairs.many_to_one();
  if (const PoseRange poses = RangeOnSide(pairs, from, poses_); poses.moves()) {
    ProvePosedLookup(*this, from, poses, stored, progress, guarantee);
    guarantee.exact &= HasBits(pairs) || !shared_labels;
  } else if (!HasBits(pairs)) {
    return ProveBlend(*this, from, stored, progress);
  } else if (!beta_) {
    ProveLookup(pairs, from, stored, progress, guarantee);
    guarantee.exact = !shared_labels || from == Side::kB ||
                      EveryStepToRivalBreaks(*this, pairs, stored, progress);
  } else if (shared_labels && from == Side::kB) {
    // A label's field blends its patterns, so there is no one answer to guarantee.
    std::ranges::fill(guarantee.flips, 0);
    std::ranges::fill(guarantee.eps, 0.0);
  } else if (pairs.group_count() == 1) {
    guarantee.exact = true;
  } else {
    const std::vector<double> shares = SharesOfGaps(*beta_, pairs.width(from));
    NearestRivals(pairs, from, progress, stored);  // In batches; the pairs keep them.
    VisitDistances(pairs, from, stored, progress,
                   [&](size_t first, const Matrix<int32_t>& distances) {
                     ProveSoftmax(pairs, from, *beta_, shares, first, distances, guarantee);
                   });
  }
  return guarantee;
}

}  // namespace robam
