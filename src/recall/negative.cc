#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/passes/lane_sum.h"
#include "recall/diagnosis.h"
#include "space/evidence.h"

namespace robam {

namespace {

bool CorrelatesAsNegative(const SearchedCues& side, size_t row, PoseRange poses) {
  constexpr double kMostChance = 1e-5;
  const Space& space = side.space;
  const CueSet& cues = side.cues;
  const Shortlist& standing = side.standings[row];
  const size_t nearest = standing.kept().front().index, count = space.pairs().size();
  const double beyond = cues.excess(row) / 2 / space.cells().flips_per_unit();
  const double opposite = -space.Overlap(standing.farthest - beyond);
  const double own = space.Overlap(standing.kept().front().distance - beyond);
  if (opposite <= own) return false;
  // Half of all garbage comes so far, and few of those lie near enough to need another search.
  const double known = cues.KnownShare(row);
  if (cues.packed() && !space.is_small() &&
      opposite * opposite * space.cell_count() < known * 1.1 * std::log(count / kMostChance)) {
    return false;
  }
  const auto alone = cues.packed() ? space.SearchOf(cues.Rows(row, 1), poses) : nullptr;
  const auto distances =
      alone ? alone->Table().values.Row(0) : side.search->Table().values.Row(row);
  const size_t farthest = std::ranges::max_element(distances) - distances.begin();
  // That was a rough distance, whose error could invert a cue that has every sign right.
  if (-space.Overlap(side.search->Distance(row, farthest) - beyond) <= own) return false;

  if (space.is_small()) {
    // Most bits are known, and the negative is over four times nearer than any pattern.
    Matrix<float> room;
    const auto bits = cues.Rows(row, 1).Floats(room).Row(0);
    const double norm =
        kernels::LaneSum(bits.size(), [&](size_t k) { return std::min(std::abs(bits[k]), 1.0F); });
    const auto overlap = [&](size_t pair) {
      return bits.size() * space.Overlap(side.search->Distance(row, pair) - beyond);
    };
    // Rounding must not decide between whole numbers.
    return 2 * known > 1 && 4 * (norm + overlap(farthest)) + 1e-9 < norm - overlap(nearest);
  }
  // The lead keeps noise from deciding between a negative and a stored pattern much like it.
  constexpr double kLead = 1.25;
  const double negative = -space.Likeness(cues, row, farthest);
  return ChanceOf(negative, count) <= kMostChance &&
         negative > kLead * space.Likeness(cues, row, nearest);
}

bool IsMostlyInk(const Original& original) {
  const auto ink = original.ink.values();
  const auto [faintest, strongest] = std::ranges::minmax(ink);
  return 2 * std::accumulate(ink.begin(), ink.end(), 0.0) >
         1.0 * (faintest + strongest) * ink.size();
}

CueSet NegativeOf(const Space& space, const CueSet& cue) {
  Matrix<float> room;
  auto bits = Matrix<float>::From(cue.Floats(room));
  Random unused(0);  // Every cell is chosen.
  space.ChangeCells(space.cell_count(), unused, bits.values());
  CueSet negative = space.InOwnForm(bits);
  if (cue.original(0) == nullptr) return negative;
  Original original = *cue.original(0);
  for (uint8_t& ink : original.ink.values()) ink = 255 - ink;
  return negative.WithOriginals({original});
}

}  // namespace

// Pixels are not independent, so a bold picture can correlate with the paper of a pattern far
// beyond chance. A real negative is accepted once it is turned back, and better so than as it is.
bool IsNegative(const SearchedCues& side, const SideRule& rule, size_t row,
                const Evidence& evidence, PoseRange poses) {
  const Space& space = side.space;
  if (!rule.examiner || !space.is_picture()) return CorrelatesAsNegative(side, row, poses);
  const Original* original = side.cues.original(row);
  if (!(original != nullptr && IsMostlyInk(*original)) && !CorrelatesAsNegative(side, row, poses))
    return false;
  const CueSet cue = NegativeOf(space, side.cues.Rows(row, 1));
  const auto search = space.SearchOf(cue, poses);
  const Evidence of_negative =
      rule.examiner->Examine(cue, 0, *search, search->NearestTo(0, rule.examiner->wanted()).kept());
  const auto score = [&](const Evidence& of) {
    return JudgementOn(of, space, rule.calibration->limits).score;
  };
  return score(of_negative) < std::min(rule.threshold, score(evidence));
}

}  // namespace robam
