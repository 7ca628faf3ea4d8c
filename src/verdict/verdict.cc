#include "verdict/verdict.h"

#include <algorithm>

#include "verdict/outlines.h"

namespace robam {
namespace {

// The lead forgives all that favours no rival. That is right for noise, but a clean picture has no
// such excuse for differing from its pattern. Noise, in turn, gives any picture more outlines.
double SeverityOf(size_t view, const Evidence& evidence, const Space& space) {
  if (!space.is_picture()) return 1;
  if (view == kNearestView) return evidence.noisy ? 1 : 2;
  return view == kOutlineView && evidence.noisy ? 1.1 : 1;
}

// Nothing, if no view knows better than the memory's own answer.
const Opinion* GuessIn(const Evidence& evidence, const Space& space) {
  constexpr double kSomeLead = 0.8;
  const auto& [nearest, kept_ink, outlines] = evidence.opinions;
  // Where labels are shared a cue is a new sample, and a thin one lies inside some pattern by
  // chance.
  const bool good_sample =
      outlines && space.pairs().many_to_one() && outlines->misfit.score < kLoosestOutlineLimit;
  if (outlines && (!evidence.noisy || evidence.only_intricate) &&
      (outlines->misfit.floor < 1 || good_sample)) {
    return &*outlines;
  }
  if (evidence.is_part) return &*kept_ink;
  return nearest && nearest->misfit.floor < 1 && nearest->misfit.score < kSomeLead ? &*nearest
                                                                                   : nullptr;
}

}  // namespace

// Each view's misfit is measured by its own limit, and the least of those is the score. Where
// another view would accept another label, the best must be twice as good as that.
Judgement JudgementOn(const Evidence& evidence, const Space& space,
                      std::span<const double> limits) {
  // A cue that has an answer scores below one that has none.
  constexpr double kWorstScore = 1e9;
  std::array<double, kViewCount> scores{};
  Judgement verdict;
  for (size_t view = 0; view < limits.size(); ++view) {
    if (!evidence.opinions[view]) continue;
    const auto [misfit, floor] = evidence.opinions[view]->misfit;
    const double limit = limits[view] / SeverityOf(view, evidence, space);
    const double measured = limit == HUGE_VAL ? 0 : limit > 0 ? misfit / limit : HUGE_VAL;
    scores[view] = std::min(std::max(measured, floor), kWorstScore);
    if (scores[view] < verdict.score) verdict = {scores[view], &*evidence.opinions[view]};
  }
  const auto group_of = [&](const Opinion& one) { return space.pairs().group(one.nearest.index); };
  const double least = verdict.score;
  for (size_t view = 0; view < limits.size(); ++view) {
    const std::optional<Opinion>& other = evidence.opinions[view];
    if (!other || other->tied || scores[view] >= 1 || least == 0) continue;
    if (group_of(*other) != group_of(*verdict.best))
      verdict.score = std::max(verdict.score, 2 * least / scores[view]);
  }
  if (verdict.best != nullptr) verdict.guess = GuessIn(evidence, space);
  return verdict;
}

}  // namespace robam
