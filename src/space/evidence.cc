#include "space/evidence.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "search/pattern_index.h"

namespace robam {
namespace {

// The share of random cues that pass for a match where there are cells enough.
constexpr double kLeastFalseMatches = 1e-5;

}  // namespace

double Deviations(Moments sums, bool uniform_pattern) {
  auto [known, x, y, xx, xy, yy] = sums;
  if (known == 0) return 0;
  if (!uniform_pattern) {
    xy -= x * y / known;
    xx -= x * x / known;
    yy -= y * y / known;
  }
  // What is left of a uniform cue is rounding.
  return xx > 1e-9 * sums.xx && yy > 1e-9 * sums.yy ? xy * std::sqrt(known / (xx * yy)) : 0;
}

double ChanceOf(double deviations, double candidates) {
  return -std::expm1(-candidates * std::erfc(deviations / std::numbers::sqrt2) / 2);
}

// Where cells are few, a strict test would refuse damage that recall repairs. The share allowed is
// 1 at 40 cells, 1/64 at 64 and 0.0016 at 100, which among 8 patterns lets 30% be flipped from 64
// up.
bool IsBeyondChance(double deviations, size_t cells, double candidates) {
  constexpr double kBeyondAnyChance = 9;  // Most cues are, and the rest takes time.
  if (deviations > kBeyondAnyChance || cells <= kTextbookCells) return true;
  const double root = 8.0 / (8 + cells - kTextbookCells);
  return ChanceOf(deviations, candidates) <= std::max(root * root * root, kLeastFalseMatches);
}

// The ratio of two logarithms: of the chance that one candidate is allowed, and of the one that it
// has. A true match's evidence grows with the cells, so the allowance falls from 0.02 as they do.
double ChanceFloor(double deviations, size_t cells, double candidates) {
  if (deviations <= 0) return HUGE_VAL;
  const double allowed = std::max(std::log(0.02) - cells / 128.0, std::log(kLeastFalseMatches));
  // The normal tail is the density over about z + 1 / (z + 1.25).
  const double z = deviations, mills = z + 1 / (z + 1.25);
  const double tail = -z * z / 2 - std::log(mills * std::sqrt(2 * std::numbers::pi));
  return (allowed - std::log(candidates)) / tail;
}

double Lead(const Space& space, const Standing& standing) {
  const double own = space.Overlap(standing.nearest.distance - standing.beyond);
  double least = 1;
  const auto take = [&](const Standing::Rival& rival) {
    const double due = std::max(own, 1e-3) * (1 - space.Overlap(rival.between));
    if (due > 0)
      least = std::min(least, (own - space.Overlap(rival.distance - standing.beyond)) / due);
  };
  std::ranges::for_each(standing.rivals, take);
  if (!std::isnan(standing.ink))
    take({standing.ink, 1.0 * IndexOf(space.pairs(), space.side()).inks()[standing.nearest.index]});
  return least;
}

bool HasSimpleEvidence(const Space& space, size_t pair, bool plain) {
  const Cells& cells = space.cells();
  // Text is judged by its nearest characters, which are the pattern's, unless it has only one.
  if (!cells.ordered())
    return !space.is_spelled() || space.patterns().bits.Ones(pair) > cells.flips_per_unit();
  // Ink has other views, and where rivals are few a blank page is one more.
  constexpr size_t kFewGroups = 16;
  return cells.plain() && (plain || (!space.has_ink() && space.pairs().group_count() > kFewGroups));
}

}  // namespace robam
