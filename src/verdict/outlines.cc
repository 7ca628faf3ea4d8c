#include "verdict/outlines.h"

#include <algorithm>
#include <cmath>

#include "kernels/pictures/edges.h"
#include "kernels/shortlist.h"
#include "kernels/threads/parallel.h"
#include "verdict/figure.h"

namespace robam {
namespace {

using kernels::Edges;

// A cue is tried at so many turns, so far apart.
constexpr size_t kOutlineTurns = 5;
constexpr double kDegreesApart = 8;
constexpr double kCostOfADegree = 0.006;  // Most cues are upright, and a turned 7 is like a 1.
constexpr size_t kShortlisted = 12, kShortlistedGroups = 5;
constexpr double kUnrelatedDistance = 0.06;

double DegreesOfTurn(double turn) { return (turn - (kOutlineTurns - 1) / 2.0) * kDegreesApart; }

// The lowest point of a V through the distances at the best turn and those beside it.
double BestDegrees(const Figure& figure, std::span<const Edges> turns, int best,
                   std::span<const uint8_t> pattern) {
  const auto at = [&](int turn) {
    const bool tried = turn >= 0 && turn < std::ssize(turns);
    return kernels::ElasticDistance(
        (tried ? turns[turn] : figure.EdgesAt(DegreesOfTurn(turn))).fine, pattern);
  };
  const double before = at(best - 1), after = at(best + 1);
  const double middle = at(best), slope = std::max(std::max(before, after) - middle, 1e-9);
  // A match that is exact already is at the lowest point, however lopsided the V.
  const double most = std::min(1.0, 2 * std::sqrt(middle / slope));
  return DegreesOfTurn(best + std::clamp((before - after) / (2 * slope), -most, most));
}

struct OutlineCandidate {
  size_t pattern, turn;
  double distance = 0;
};

// The patterns with the greatest cosines to any turn of the cue, and the best of a few groups.
std::vector<OutlineCandidate> ShortlistOutlines(std::span<const Edges> turns,
                                                const kernels::PackedBytes& coarse,
                                                std::span<const uint32_t> groups, uint32_t hidden) {
  const kernels::CoarseLikeness likeness = kernels::LikenessTo(turns, coarse);
  std::vector<OutlineCandidate> few;
  for (const bool rivals : {false, true}) {
    kernels::Shortlist list({rivals ? kShortlistedGroups : kShortlisted, groups, rivals, hidden});
    list.OfferRough(0, std::span(likeness.distance).first(groups.size()), 0, nullptr);
    list.Finish();
    for (const Neighbour& near : list.kept()) {
      if (std::ranges::count(few, near.index, &OutlineCandidate::pattern) == 0)
        few.push_back({near.index, likeness.cue[near.index]});
    }
  }
  return few;
}

}  // namespace

Outlines::Outlines(const std::function<Matrix<float>(size_t)>& ink_of,
                   std::span<const uint32_t> groups)
    : groups_(groups), fine_(groups.size(), sizeof(Edges::fine)), sizes_(groups.size()) {
  Matrix<int8_t> coarse(groups.size(), kernels::kCoarseValues);
  kernels::ForEachRow(groups.size(), [&](size_t pattern) {
    const Matrix<float> ink = ink_of(pattern);
    const Figure figure(ink);
    if (figure.size() == 0) return;
    const Edges edges = figure.EdgesAt(0);
    std::ranges::copy(edges.coarse, &coarse(pattern, 0));
    std::ranges::copy(edges.fine, &fine_(pattern, 0));
    sizes_[pattern] = figure.size();
  });
  coarse_ = {coarse, /*transposed=*/true};
}

std::optional<Outlines::Match> Outlines::Best(const Matrix<float>& ink,
                                              std::optional<uint32_t> hidden) const {
  const Figure figure(ink);
  if (figure.size() == 0) return {};
  std::array<Edges, kOutlineTurns> turns;
  for (size_t turn = 0; turn < turns.size(); ++turn)
    turns[turn] = figure.EdgesAt(DegreesOfTurn(turn));
  auto few = ShortlistOutlines(turns, coarse_, groups_, hidden.value_or(kernels::kNoGroup));
  std::erase_if(few, [&](const auto& one) { return sizes_[one.pattern] == 0; });
  if (few.empty()) return {};
  for (auto& one : few) {
    one.distance = kernels::ElasticDistance(turns[one.turn].fine, fine_.Row(one.pattern)) *
                   (1 + kCostOfADegree * std::abs(DegreesOfTurn(one.turn)));
  }
  std::ranges::stable_sort(few, {}, &OutlineCandidate::distance);
  const OutlineCandidate& best = few[0];
  const auto rival = std::ranges::find_if(
      few, [&](const auto& one) { return groups_[one.pattern] != groups_[best.pattern]; });
  const double d1 = best.distance, d2 = rival == few.end() ? kUnrelatedDistance : rival->distance;
  // Between near twins both distances are small. Only their ratio may then make the score good.
  const double score = d1 == d2 ? 1 : d1 / d2 * std::max(std::sqrt(d2), kLoosestOutlineLimit);
  return Match{best.pattern, score, BestDegrees(figure, turns, best.turn, fine_.Row(best.pattern)),
               figure.size() / sizes_[best.pattern]};
}

}  // namespace robam
