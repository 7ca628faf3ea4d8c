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
constexpr double kSureOfClean = 0.1, kLeastOverlapOfClean = 0.7;
constexpr double kWhenPixelsAgree = 0.95;  // Times the score of the outlines.
// Among so many patterns, trying every shift takes longer than matching outlines.
constexpr size_t kFewestForOutlinesFirst = 4000;
constexpr double kSureOfOutlines = 0.75 * kStrictestOutlineLimit;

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
  if (!space.has_ink())
    return {{space.misfit_bounds(), kAll, std::isfinite(space.misfit_bounds().loosest)}};
  constexpr LimitBounds kKeptInkBounds{0, 0.08};
  if (!space.is_picture())
    return {{space.misfit_bounds(), 0.7 * kAll}, {kKeptInkBounds, 0.4 * kAll}};
  // Many a stranger passes two views, so the shares may add up to a little more than the whole.
  return {{space.misfit_bounds(), 0.4 * kAll, true},
          {kKeptInkBounds, 0.2 * kAll},
          {{kStrictestOutlineLimit, kLoosestOutlineLimit}, 0.6 * kAll}};
}

Examiner::Examiner(const Space& space, PoseRange own, int max_shift, bool weighs_rivals)
    : space_(space),
      own_poses_(own.moves() ? PosesIn(RangeOnSide(space.pairs(), space.side(), own)).size() : 1),
      rival_count_(std::min(weighs_rivals ? space.rivals_weighed() : 1,
                            space.pairs().many_to_one() ? kRivalLabels : kRivals)),
      weighs_rivals_(weighs_rivals),
      poses_(1) {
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
  if (space_.patterns().coding.resized || Texture(space_, cues, row).IsNoisy()) {
    evidence = InFrame(cues, row, search, nearest, hidden);
    // Grain on the paper must not hand the cue to pixels that explain nothing.
    evidence.noisy = evidence.noisy &&
                     IsSure(*evidence.opinions[kNearestView], space_.misfit_bounds().strictest);
  } else if (!space_.IsBlank(cues, row, nearest.front().index)) {
    const Opinion in_place = OfNearest(cues, row, search, nearest, own_poses_);
    const bool close = space_.Overlap(in_place.nearest.distance) > kLeastOverlapOfClean;
    if (IsSure(in_place, kSureOfClean) && close && !in_place.tied)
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
  const Pairs& pairs = space_.pairs();
  Evidence evidence;
  if (nearest.empty() || space_.IsBlank(cues, row, nearest.front().index)) return evidence;
  std::optional<Opinion>& first = evidence.opinions[kNearestView];
  // In noise, and without rows and columns, any lead that is always enough will do.
  const double enough = space_.misfit_bounds().strictest;
  const auto is_sure_in_place = [&] {
    first = OfNearest(cues, row, search, nearest, own_poses_);
    if (space_.IsSpliced(cues, row, first->nearest.index, hidden)) first->misfit = {};
    return IsSure(*first, enough / 2);
  };
  if (!space_.is_picture()) {
    if (is_sure_in_place() || !space_.has_ink()) return evidence;
    const CueSet cue = cues.Rows(row, 1);
    AddKeptInk(cue, *space_.SearchOf(cue), hidden, evidence);
    return evidence;
  }

  const Texture texture(space_, cues, row);
  const bool in_place = evidence.noisy = texture.IsNoisy();
  // A clean picture may be another one that has moved, so it is never judged in place alone.
  if ((in_place || (own_poses_ == 1 && texture.IsSpeckledInPlace(nearest.front()))) &&
      is_sure_in_place()) {
    evidence.noisy = true;
    return evidence;
  }
  const CueSet cue = cues.Rows(row, 1);
  const auto posed = space_.SearchOf(cue, poses_);
  std::optional<Opinion>& last = evidence.opinions[kOutlineView];
  const bool rough_as_noise = texture.IsRoughAsNoise();
  if (pairs.size() >= kFewestForOutlinesFirst && !evidence.noisy && !rough_as_noise &&
      !MayBeMovedPattern(space_, cue, poses_)) {
    last = OfOutlines(space_.InkOf(cue, 0), *posed, 0, hidden);
    if (last && IsSure(*last, kSureOfOutlines)) return evidence;
  }
  Wanted moved = wanted();
  moved.hidden = {&hidden, 1};
  first = OfNearest(cue, 0, *posed, posed->NearestTo(0, moved).kept(), poses_.size());
  evidence.noisy = evidence.noisy || rough_as_noise;
  const bool close = space_.Overlap(first->nearest.distance) > kLeastOverlapOfClean;
  if (IsSure(*first, in_place ? enough : kSureOfClean) && (close || evidence.noisy))
    return evidence;
  if (!last) last = OfOutlines(space_.InkOf(cue, 0), *posed, 0, hidden);
  if (last && pairs.group(last->nearest.index) == pairs.group(first->nearest.index))
    last->misfit.score *= kWhenPixelsAgree;
  const auto is_far_smoother = [&](const std::optional<Opinion>& named) {
    return !named || texture.IsRougherThan(named->nearest.index);
  };
  evidence.noisy = evidence.noisy || std::ranges::all_of(evidence.opinions, is_far_smoother);
  evidence.only_intricate = evidence.noisy && !rough_as_noise && cue.KnownShare(0) == 1 &&
                            !space_.TouchesEveryEdge(cue, 0);
  // Noise is ink outside every pattern.
  if (!in_place || cues.KnownShare(row) < 1) AddKeptInk(cue, *posed, hidden, evidence);
  return evidence;
}

Opinion Examiner::OfNearest(const CueSet& cues, size_t row, const Search& search,
                            std::span<const Neighbour> nearest, size_t poses) const {
  const Pairs& pairs = space_.pairs();
  const Neighbour best = nearest.front();
  Opinion opinion{best, search.PoseOf(row, best.index)};
  const double known = cues.KnownShare(row);
  CueSet pattern;      // In its pose and where the cue is known, once that is needed.
  double unknown = 0;  // What the rest adds to any distance from that.
  std::array<Standing::Rival, kRivals> rivals;
  size_t count = 0;
  for (const Neighbour& rival : nearest.subspan(1)) {
    if (rival.distance == best.distance) {
      opinion.tied = true;
      continue;
    }
    const Pose pose = search.PoseOf(row, rival.index);
    if (!weighs_rivals_ || (pose == Pose{} && opinion.pose == Pose{} && known == 1)) {
      rivals[count++] = {rival.distance, space_.Between(best.index, rival.index)};
      continue;
    }
    const auto distance_to = [&](size_t pair, Pose in) {
      return space_.SearchOf(pattern, std::vector{in})->Distance(0, pair);
    };
    if (pattern.empty()) {
      pattern = PosedCues(pairs, space_.side(), best.index, {&opinion.pose, 1});
      if (known < 1) pattern = space_.KnownAs(pattern, cues.Rows(row, 1));
      if (known < 1) unknown = distance_to(best.index, opinion.pose);
    }
    rivals[count++] = {rival.distance,
                       space_.OverWhole(distance_to(rival.index, pose) - unknown, known)};
  }
  std::optional<CueSet> back;
  if (opinion.pose != Pose{}) back = InPlace(cues.Rows(row, 1), opinion.pose);
  opinion.misfit = space_.MisfitOf(
      {back ? *back : cues, back ? 0 : row, best, std::span(rivals).first(count),
       weighs_rivals_ && count < rival_count_ ? search.Ink(row) : NAN, 1.0 * pairs.size() * poses,
       known, cues.excess(row) / 2 / space_.cells().flips_per_unit()});
  return opinion;
}

// The ink of one picture outside another is (distance + its ink - the other's ink) / 2, if ink that
// a shift moves out of the frame still counts. A cue that has lost ink lies inside its pattern. One
// with more ink than any pattern has lost paper, and its pattern lies inside it. The score is
// d1 / sqrt(d2), for the shares that lie outside with the best pattern and with the best rival.
void Examiner::AddKeptInk(const CueSet& cue, const Search& posed, uint32_t hidden,
                          Evidence& evidence) const {
  constexpr double kBlotted = 1.1, kNextToNone = 0.015, kTooMuch = 0.04;
  const Pairs& pairs = space_.pairs();
  const auto on_paper = [&](const CueSet& some) {
    return space_.SearchOf(OnPaper(pairs, space_.side(), some));
  };
  // The stored levels were rounded, which is no ink outside them.
  const CueSet rounded = space_.Rounded(cue);
  const auto search = poses_.size() > 1
                          ? PosedSearch(pairs, space_.side(), rounded, poses_, on_paper)
                          : on_paper(rounded);
  const auto inks = IndexOf(pairs, space_.side()).inks();
  const float ink = search->Ink(0);
  const bool blotted = !evidence.noisy && ink > kBlotted * std::ranges::max(inks);
  std::vector<float> shares(pairs.size());
  // With half a unit more, so that little ink shows little. Of equals, the nearer comes first.
  std::ranges::transform(
      search->Table().values.Row(0), inks, shares.begin(), [=](float distance, float theirs) {
        const float inner = blotted ? theirs : ink, outer = blotted ? ink : theirs;
        return (distance + inner - outer + 1 + 1e-2F * distance / (outer + 1)) / 2 / (inner + 1);
      });
  Shortlist two({2, pairs.groups(), true, hidden});
  two.OfferRough(0, shares, 0, nullptr);
  const auto [pair, least] = two.kept().front();
  const double next = two.kept().size() > 1 ? two.kept()[1].distance : 1;

  constexpr double kOverruled = 1.5;
  // A blot is no noise: it favours whatever it covers best.
  if (blotted && least < kTooMuch) evidence.opinions[kNearestView]->misfit.floor = kOverruled;
  evidence.is_part = least < std::min(kNextToNone, 0.002 + 0.6 / (blotted ? inks[pair] : ink));
  // What is exactly a part of one pattern is no copy of another that it only looks like.
  for (std::optional<Opinion>& other : evidence.opinions) {
    if (other && evidence.is_part && shares[other->nearest.index] > std::min(4 * least, kTooMuch) &&
        pairs.group(other->nearest.index) != pairs.group(pair)) {
      other->misfit.floor = std::max(other->misfit.floor, kOverruled);
    }
  }
  Opinion& best = evidence.opinions[kKeptInkView].emplace(
      Opinion{{pair, posed.Distance(0, pair)}, search->PoseOf(0, pair)});
  const double likeness = space_.Likeness(InPlace(cue, best.pose), 0, pair);
  const double chance =
      ChanceFloor(likeness, space_.cell_count(), 1.0 * pairs.size() * poses_.size());
  best.misfit = {least / std::sqrt(next), std::max(chance, 1.5 * least / next)};
}

CueSet Examiner::InPlace(const CueSet& cue, Pose pose) const {
  return pose == Pose{} ? cue : MovedBack(space_.pairs(), space_.side(), cue, {&pose, 1});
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
