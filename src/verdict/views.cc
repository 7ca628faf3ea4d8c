#include "verdict/views.h"

#include <algorithm>

#include "patterns/derived.h"
#include "robam/calibration.h"
#include "search/pattern_index.h"
#include "search/poses.h"
#include "space/evidence.h"
#include "verdict/moves.h"
#include "verdict/outlines.h"

namespace robam {
namespace {

// Where labels are shared each rival stands for many patterns, and fewer are weighed.
constexpr size_t kRivals = 8, kRivalLabels = 2;
// A view that is this sure ends the examination, since no other could outweigh it.
constexpr double kSureOfClean = 0.1, kSureOfOutlines = 0.75 * kStrictestOutlineLimit;
// Among so many patterns, trying every shift takes longer than matching outlines.
constexpr size_t kFewestForOutlinesFirst = 4000;

struct StoredOutlines : Outlines {
  StoredOutlines(const Pairs& pairs, Side side)
      : Outlines(
            [&space = SpaceOf(pairs, side)](size_t pair) {
              return space.InkOf(space.AsCues({&pair, 1}), 0);
            },
            pairs.groups()) {}
};

bool IsSure(const Opinion& opinion, double limit) {
  return opinion.misfit.score < limit && opinion.misfit.floor < 1;
}

}  // namespace

std::vector<ViewBudget> BudgetsOf(const Space& space) {
  constexpr double kAll = kDefaultShareOfStrangers;
  if (!space.is_picture()) return {{space.misfit_bounds(), kAll}};
  // Many a stranger passes two views, so the shares may add up to a little more than the whole.
  return {{space.misfit_bounds(), 0.4 * kAll},
          {{0, 0.08}, 0.2 * kAll},
          {{kStrictestOutlineLimit, kLoosestOutlineLimit}, 0.6 * kAll}};
}

Examiner::Examiner(const Space& space, PoseRange own, int max_shift, bool weighs_rivals)
    : space_(space),
      own_poses_(own.moves() ? PosesIn(RangeOnSide(space.pairs(), space.side(), own)).size() : 1),
      rival_count_(!weighs_rivals                ? 1
                   : space.pairs().many_to_one() ? kRivalLabels
                                                 : kRivals),
      weighs_rivals_(weighs_rivals) {
  if (space.is_picture())
    poses_ = PosesIn(RangeOnSide(space.pairs(), space.side(), WithShifts(own, max_shift)));
}

Evidence Examiner::Examine(const CueSet& cues, size_t row, const Search& search,
                           std::span<const Neighbour> nearest, uint32_t hidden) const {
  const Original* original = cues.original(row);
  if (original == nullptr || nearest.empty() || !space_.is_picture())
    return InFrame(cues, row, search, nearest, hidden);
  // A picture of another size has seldom landed on its pattern in the frame. So its pixels count
  // only if they leave no doubt, unless the patterns were resized as it was, or it is noisy.
  Evidence evidence;
  if (space_.patterns().coding.resized || IsNoisy(space_, cues, row)) {
    evidence = {InFrame(cues, row, search, nearest, hidden).opinions};
  } else if (!space_.IsBlank(cues, row, nearest.front().index)) {
    const Opinion in_place = OfNearest(cues, row, search, nearest, own_poses_);
    if (IsSure(in_place, kSureOfClean) && !in_place.tied)
      evidence.opinions[kNearestView] = in_place;
  }
  std::optional<Opinion>& outlines = evidence.opinions[kOutlineView];
  if (outlines) outlines->scale *= original->scale;
  auto ink = Matrix<float>::From(original->ink);
  for (float& value : ink.values()) value /= 255;
  if (const auto as_it_came = OfOutlines(ink, search, row, hidden);
      as_it_came && !(outlines && outlines->misfit.score < as_it_came->misfit.score)) {
    outlines = as_it_came;
    outlines->scale *= original->pixel;
  }
  return evidence;
}

Evidence Examiner::InFrame(const CueSet& cues, size_t row, const Search& search,
                           std::span<const Neighbour> nearest, uint32_t hidden) const {
  Evidence evidence;
  if (nearest.empty() || space_.IsBlank(cues, row, nearest.front().index)) return evidence;
  std::optional<Opinion>& first = evidence.opinions[kNearestView];
  evidence.noisy = space_.is_picture() && IsNoisy(space_, cues, row);
  // The other views see little in noise, so there any lead that is always enough will do.
  const double sure = evidence.noisy ? space_.misfit_bounds().strictest : kSureOfClean;
  // A clean picture may be another one that has moved, so it is never judged in place alone.
  if (!space_.is_picture() || evidence.noisy) {
    first = OfNearest(cues, row, search, nearest, own_poses_);
    if (!space_.is_picture() || IsSure(*first, sure / 2)) return evidence;
  }

  const CueSet cue = cues.Rows(row, 1);
  const auto posed = space_.SearchOf(cue, poses_);
  std::optional<Opinion>& outlines = evidence.opinions[kOutlineView];
  if (space_.pairs().size() >= kFewestForOutlinesFirst && !evidence.noisy &&
      !MayBeMovedPattern(space_, cue, poses_)) {
    outlines = OfOutlines(space_.InkOf(cue, 0), *posed, 0, hidden);
    if (outlines && IsSure(*outlines, kSureOfOutlines)) return evidence;
  }
  Wanted moved = wanted();
  moved.hidden = {&hidden, 1};
  first = OfNearest(cue, 0, *posed, posed->NearestTo(0, moved).kept(), poses_.size());
  if (IsSure(*first, sure)) return evidence;
  evidence.opinions[kKeptInkView] = OfKeptInk(cue, *posed, hidden);
  if (!outlines) outlines = OfOutlines(space_.InkOf(cue, 0), *posed, 0, hidden);
  return evidence;
}

Opinion Examiner::OfNearest(const CueSet& cues, size_t row, const Search& search,
                            std::span<const Neighbour> nearest, size_t poses) const {
  const Pairs& pairs = space_.pairs();
  const Neighbour best = nearest.front();
  Opinion opinion{best, search.PoseOf(row, best.index)};
  CueSet pattern;  // In its pose, once that is needed.
  std::array<Standing::Rival, kRivals> rivals;
  size_t count = 0;
  for (const Neighbour& rival : nearest.subspan(1)) {
    if (rival.distance == best.distance) {
      opinion.tied = true;
      continue;
    }
    const Pose pose = search.PoseOf(row, rival.index);
    if (pose == Pose{} && opinion.pose == Pose{}) {
      rivals[count++] = {rival.distance, space_.Between(best.index, rival.index)};
      continue;
    }
    if (pattern.empty()) pattern = PosedCues(pairs, space_.side(), best.index, {&opinion.pose, 1});
    rivals[count++] = {rival.distance,
                       space_.SearchOf(pattern, std::vector{pose})->Distance(0, rival.index)};
  }
  const bool moved = opinion.pose != Pose{};
  const CueSet back =
      moved ? MovedBack(pairs, space_.side(), cues.Rows(row, 1), {&opinion.pose, 1}) : CueSet();
  opinion.misfit = space_.MisfitOf(
      {moved ? back : cues, moved ? 0 : row, best, std::span(rivals).first(count),
       weighs_rivals_ && count < rival_count_ ? search.Ink(row) : NAN, 1.0 * pairs.size() * poses});
  return opinion;
}

// The cue's ink outside a pattern is (distance + its ink - the pattern's ink) / 2. The score is
// d1 / sqrt(d2), for the shares of it outside the best pattern and outside the best rival.
Opinion Examiner::OfKeptInk(const CueSet& cue, const Search& posed, uint32_t hidden) const {
  constexpr size_t kFewLabels = 4;
  const Pairs& pairs = space_.pairs();
  const Side side = space_.side();
  // A pose can lose some of a pattern's ink, which this first ranking leaves in.
  std::vector<float> ranks(pairs.size());
  std::ranges::transform(posed.Table().values.Row(0), IndexOf(pairs, side).inks(), ranks.begin(),
                         std::minus<float>());
  Shortlist few({kFewLabels, pairs.groups(), true, hidden});
  few.OfferRough(0, ranks, 0, nullptr);

  const double ink = posed.Ink(0), pixel = space_.cells().bits();
  Opinion best;
  double least = 1, next = 1;
  for (const auto& [pair, rank] : few.kept()) {
    const Opinion other{{pair, posed.Distance(0, pair)}, posed.PoseOf(0, pair)};
    const double theirs = space_.SearchOf(PosedCues(pairs, side, pair, {&other.pose, 1}))->Ink(0);
    // With half a pixel more, so that a cue of little ink shows little.
    const double outside = (other.nearest.distance + ink - theirs + pixel) / 2 / (ink + pixel);
    next = std::min(next, std::max(least, outside));
    if (outside < least) least = outside, best = other;
  }
  if (least == next) return best;
  const double likeness =
      space_.Likeness(MovedBack(pairs, side, cue, {&best.pose, 1}), 0, best.nearest.index);
  best.misfit = {least / std::sqrt(next),
                 ChanceFloor(likeness, space_.cell_count(), 1.0 * pairs.size() * poses_.size())};
  return best;
}

std::optional<Opinion> Examiner::OfOutlines(const Matrix<float>& ink, const Search& search,
                                            size_t row, uint32_t hidden) const {
  const auto& outlines =
      DerivedFrom<StoredOutlines>(space_.pairs(), space_.side(), Derived::kOutlines);
  const auto match = outlines.Best(ink, hidden == kNoGroup ? std::nullopt : std::optional(hidden));
  if (!match) return std::nullopt;
  return Opinion{.nearest = {match->pattern, search.Distance(row, match->pattern)},
                 .pose = search.PoseOf(row, match->pattern),
                 .misfit = {match->score, 0},
                 .scale = match->scale,
                 .degrees = match->degrees};
}

}  // namespace robam
