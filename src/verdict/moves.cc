#include "verdict/moves.h"

#include <algorithm>

#include "patterns/derived.h"
#include "search/poses.h"
#include "space/moved_rivals.h"

namespace robam {
namespace {

struct PictureFacts {
  PictureFacts(const Pairs& pairs, Side side) : radii(pairs.size()) {
    const Space& space = SpaceOf(pairs, side);
    for (size_t pair = 0; pair < pairs.size(); ++pair)
      roughest = std::max(roughest, space.Roughness(space.AsCues({&pair, 1}), 0));
  }

  double roughest = 0;
  mutable std::vector<std::atomic<int>> radii;  // One more than each; 0 until it is known.
};

const PictureFacts& FactsOf(const Space& space) {
  return DerivedFrom<PictureFacts>(space.pairs(), space.side(), Derived::kPictures);
}

}  // namespace

// Turning two pictures alike keeps their distance, so the pattern need only be shifted.
std::optional<MovedRival> NearestMovedRival(const Space& space, PoseRange own, size_t pair,
                                            double within) {
  const Pairs& pairs = space.pairs();
  if (!space.is_picture() || own.shifts >= kDefaultMaxShift) return std::nullopt;
  std::optional<MovedRival> nearest;
  const uint32_t group = pairs.group(pair);
  const auto poses = PosesOfRivalsWithin(space, pair, {own.shifts},
                                         RangeOnSide(pairs, space.side(), WithShifts(own)), within);
  for (size_t place = 0; const Pose own_pose : PosesIn({own.shifts})) {
    const std::vector<Pose>& theirs = poses[place++];
    if (theirs.empty()) continue;
    const auto search =
        space.SearchOf(PosedCues(pairs, space.side(), pair, {&own_pose, 1}), theirs);
    const Shortlist found = search->NearestTo(0, {.within = within, .hidden = {&group, 1}});
    for (const Neighbour& rival : found.kept()) {
      if (!nearest || rival.distance < nearest->distance)
        nearest = {rival, own_pose, search->PoseOf(0, rival.index)};
    }
  }
  return nearest;
}

double RadiusBeforeMovedRival(const Space& space, PoseRange own, size_t pair, double most) {
  if (const auto steps = space.StepsToSplice(pair))
    return std::min(most, steps->cells->size() - 1.0);
  if (!space.is_picture() || space.pairs().group_count() == 1) return most;
  const auto find = [&] {
    const std::optional<MovedRival> rival = NearestMovedRival(space, own, pair, most);
    return rival ? std::max(0.0, rival->distance - 1) : most;
  };
  if (own.moves() || most < HUGE_VAL) return find();
  std::atomic<int>& kept = FactsOf(space).radii[pair];
  if (kept == 0) kept = static_cast<int>(find()) + 1;
  return kept - 1;
}

bool MayBeMovedPattern(const Space& space, const CueSet& cue, std::span<const Pose> poses) {
  if (!cue.packed()) return cue.cells().has_value();
  const CueSet back = MovedBack(space.pairs(), space.side(), cue, poses);
  // Only the pixels that every pose shows, so that a match has one distance in all.
  Matrix<uint64_t> shown(back.size(), back.positive().cols(), ~uint64_t{0});
  for (size_t row = 0; row < back.known().rows(); ++row)
    std::ranges::transform(back.known().Row(row), shown.Row(0), shown.data(), std::bit_and());
  for (size_t row = 1; row < shown.rows(); ++row) std::ranges::copy(shown.Row(0), &shown(row, 0));
  const CueSet middles(Matrix<uint64_t>::From(back.positive()), cue.width(), std::move(shown));
  const double unknown = std::round((1 - middles.KnownShare(0)) * cue.width());
  return std::ranges::any_of(space.SearchOf(middles)->Nearest({.within = unknown / 2}),
                             [](const Shortlist& list) { return !list.kept().empty(); });
}

bool IsNoisy(const Space& space, const CueSet& cues, size_t row) {
  // A move adds edges only where the frame cuts a row, and a scan is a little more ragged.
  const double most = 1.25 * FactsOf(space).roughest + 2.0 * space.patterns().shape[0] + 2;
  // In resizing, a pixel that is half ink comes out as unknown.
  const double least_known = cues.original(row) != nullptr ? 0.75 : 1;
  return cues.KnownShare(row) < least_known || space.Roughness(cues, row) > most;
}

bool IsRougherThan(const Space& space, const CueSet& cues, size_t row, size_t pair) {
  return space.Roughness(cues, row) > 1.3 * space.Roughness(space.AsCues({&pair, 1}), 0);
}

bool IsSpeckledInPlace(const Space& space, const CueSet& cues, size_t row, Neighbour nearest) {
  return IsRougherThan(space, cues, row, nearest.index) &&
         (space.TouchesEveryEdge(cues, row) ||
          nearest.distance <= RadiusBeforeMovedRival(space, {}, nearest.index));
}

}  // namespace robam
