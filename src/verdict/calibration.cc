// With its own label hidden from the memory, a stored pattern is a stranger. A cue's doubt is then
// a conformal p-value (Bates and others, 2023), in a leave-one-out form.
#include "robam/calibration.h"

#include <algorithm>

#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "verdict/cover.h"
#include "verdict/verdict.h"

namespace robam {
namespace {

struct Examined {
  Evidence evidence;
  std::optional<double> covered_at;
  Neighbour nearest;
};

// `hidden` has a group for each cue, or is empty.
void ExamineBatch(const Space& space, PoseRange own, const CueSet& cues,
                  std::span<const uint32_t> hidden, Examined* out) {
  const Examiner examiner(space, own, kDefaultMaxShift);
  Wanted wanted = examiner.wanted();
  wanted.hidden = hidden;
  const auto search = space.SearchOf(cues, own);
  for (size_t row = 0; const Shortlist& list : search->Nearest(wanted)) {
    const std::span<const Neighbour> nearest = list.kept();
    const Cover cover{space, nullptr, hidden.empty() ? kNoGroup : hidden[row]};
    out[row] = {examiner.Examine(cues, row, *search, nearest, cover.hidden), {}, nearest.front()};
    if (nearest.size() > 1)
      out[row].covered_at = cover.DistanceWithin(cues, row, *search, nearest[0], nearest[1]);
    ++row;
  }
}

// The strangers are `given`, or else the `chosen` patterns.
std::vector<Examined> ExamineAll(const Space& space, PoseRange own, const CueSet& given,
                                 std::span<const size_t> chosen, const Progress& progress) {
  std::vector<Examined> all(given.size() + chosen.size());
  if (all.empty()) return all;
  const size_t most =
      space.CuesPerSearch(given.empty() ? space.AsCues(chosen.first(1)) : given, own);
  kernels::ParallelFor(
      all.size(), EvenShare(all.size(), std::min<size_t>(most, space.is_picture() ? 16 : 64)),
      [&](size_t begin, size_t end) {
        if (!given.empty())
          return ExamineBatch(space, own, given.Rows(begin, end - begin), {}, &all[begin]);
        const auto some = chosen.subspan(begin, end - begin);
        std::vector<uint32_t> hidden;
        for (const size_t pair : some) hidden.push_back(space.pairs().group(pair));
        ExamineBatch(space, own, space.AsCues(some), hidden, &all[begin]);
      },
      [&](size_t done) { progress.Step("calibrating", done, all.size()); });
  return all;
}

// Each stranger costs a pass over the patterns, or for a picture one for each shift. A small share
// needs more of them, so that ten or so can pass.
size_t OwnStrangersTried(const Space& space, std::optional<double> share) {
  const Pairs& pairs = space.pairs();
  if (pairs.group_count() == 1) return 0;
  const double enough = space.is_picture() && pairs.size() > 2000 ? 400 : 1000;
  const double needed = share && *share > 0 ? std::ceil(10 / *share) : 0;
  return static_cast<size_t>(std::min<double>(pairs.size(), std::max(enough, needed)));
}

// Whether the patterns are as unlike each other as random ones. Then a stranger is garbage too, and
// the floor of chance tells it better than any lead could.
bool AreUnrelated(const Space& space, const std::vector<Examined>& strangers) {
  constexpr size_t kFewestThatShowIt = 5;
  constexpr double kClearlyBeyondChance = 0.7;
  const auto beats_chance = [](const Examined& stranger) {
    const std::optional<Opinion>& opinion = stranger.evidence.opinions[kNearestView];
    return opinion && opinion->misfit.floor < kClearlyBeyondChance;
  };
  return !space.is_picture() && strangers.size() >= kFewestThatShowIt &&
         std::ranges::count_if(strangers, beats_chance) <
             kDefaultShareOfStrangers * strangers.size();
}

// The misfit that only the view's share of strangers stays below. Few strangers cannot show that,
// and twins would push it to nothing, so it is kept within bounds.
double LimitOf(View view, ViewBudget budget, const std::vector<Examined>& strangers) {
  std::vector<double> misfits;
  for (const Examined& stranger : strangers) {
    const std::optional<Opinion>& opinion = stranger.evidence.opinions[view];
    if (opinion && opinion->misfit.floor < 1 && !opinion->tied)
      misfits.push_back(opinion->misfit.score);
  }
  std::ranges::sort(misfits);
  const auto rank = static_cast<size_t>(std::max(1.0, budget.share * (strangers.size() + 1))) - 1;
  const auto [strictest, loosest] = budget.bounds;
  const double limit =
      std::clamp(rank < misfits.size() ? misfits[rank] : HUGE_VAL, strictest, loosest);
  // The best of a few strangers is passed by more than the share, so stay short of it.
  const double shown = budget.share * (strangers.size() + 1);
  return shown < 1 && budget.wary_of_few ? std::lerp(strictest, limit, std::sqrt(shown)) : limit;
}

// Its `pair` is left to the caller.
Calibration::Confusion Scored(const Examined& stranger, const Space& space,
                              std::span<const double> limits) {
  if (stranger.covered_at) return {CoveredScore(*stranger.covered_at), 0, stranger.nearest.index};
  const Judgement verdict = JudgementOn(stranger.evidence, space, limits);
  // A tie is never accepted.
  if (verdict.best == nullptr || verdict.best->tied) return {HUGE_VAL};
  return {verdict.score, 0, verdict.best->nearest.index};
}

size_t RankFor(double share, size_t tried) {
  return static_cast<size_t>(share * (tried + 1) * (1 + 1e-12));
}

}  // namespace

double Calibration::Doubt(double score) const {
  // An upper bound, found in eighths: halves would each wait for the one before, or be
  // mispredicted.
  size_t as_good = 0, stride = 1;
  while (8 * stride <= scores.size()) stride *= 8;
  // Most cues score better than every stranger.
  for (; stride > 0 && !scores.empty() && !(score < scores.front()); stride /= 8) {
    size_t strides = 0;
#pragma GCC unroll 7
    for (size_t end = as_good + stride, k = 0; k < 7; ++k, end += stride)
      strides += (end <= scores.size()) & !(score < scores[std::min(end, scores.size()) - 1]);
    as_good += strides * stride;
  }
  return (1.0 + as_good) / (1.0 + scores.size());
}

double Calibration::ShareBelow(double threshold) const {
  return Doubt(std::nextafter(threshold, -HUGE_VAL));
}

double Calibration::Threshold(double share, Side side) const {
  RequireShowable(share, scores.size(), side);
  const size_t rank = RankFor(share, scores.size());
  return rank > scores.size() ? HUGE_VAL : scores[rank - 1];
}

void RequireShowable(double share, size_t tried, Side side) {
  if (!(share >= 0 && share <= 1)) Reject("strangers is {}, but must be from 0 to 1", share);
  if (RankFor(share, tried) > 0) return;
  // Rounded up to three digits, so that the advice works as it is typed.
  const double least = 1 / (tried + 1.0), unit = std::pow(10, std::floor(std::log10(least)) - 2);
  Reject(
      "strangers is {:g}, but the least that {} strangers on side {} can show is {:.3g}. Give at "
      "least that, or calibrate the model on more",
      share, tried, SideName(side), std::ceil(least / unit - 1e-9) * unit);
}

size_t StrangersTried(const Space& space, const Strangers& strangers) {
  return strangers.given.empty() ? OwnStrangersTried(space, strangers.share)
                                 : strangers.given.size();
}

Calibration Calibrated(const Space& space, PoseRange own, const Strangers& strangers,
                       const Progress& progress) {
  constexpr size_t kMostConfusions = 100;
  const size_t count =
      OwnStrangersTried(space, strangers.given.empty() ? strangers.share : std::nullopt);
  const std::vector<size_t> chosen = Random(0).Sample(space.pairs().size(), count);
  const std::vector<Examined> examined = ExamineAll(space, own, {}, chosen, progress);

  Calibration calibration;
  auto& [limits, scores, confusions] = calibration;
  for (const ViewBudget& budget : BudgetsOf(space))
    limits.push_back(LimitOf(static_cast<View>(limits.size()), budget, examined));
  if (AreUnrelated(space, examined)) limits[kNearestView] = HUGE_VAL;
  for (size_t at = 0; at < count; ++at) {
    confusions.push_back(Scored(examined[at], space, limits));
    confusions.back().pair = chosen[at];
    if (strangers.given.empty()) scores.push_back(confusions.back().score);
  }
  std::ranges::sort(confusions, {}, [](auto& one) { return std::pair(one.score, one.pair); });
  confusions.resize(std::min(count, kMostConfusions));

  for (const Examined& stranger : ExamineAll(space, own, strangers.given, {}, progress))
    scores.push_back(Scored(stranger, space, limits).score);
  std::ranges::sort(scores);
  return calibration;
}

}  // namespace robam
