#include "verdict/moves.h"

#include <algorithm>

#include "patterns/derived.h"
#include "search/poses.h"

namespace robam {
namespace {

struct PictureFacts {
  PictureFacts(const Pairs& pairs, Side side) : radii(pairs.size()) {
    const Space& space = SpaceOf(pairs, side);
    for (size_t pair = 0; pair < pairs.size(); ++pair)
      roughness.push_back(space.Roughness(space.AsCues({&pair, 1}), 0));
    roughest = std::ranges::max(roughness);
  }

  std::vector<double> roughness;
  double roughest = 0;
  mutable std::vector<std::atomic<int>> radii;  // One more than each; 0 until it is known.
};

const PictureFacts& FactsOf(const Space& space) {
  return DerivedFrom<PictureFacts>(space.pairs(), space.side(), Derived::kPictures);
}

}  // namespace

// Turning two pictures alike keeps their distance, so the pattern need only be shifted.
std::optional<MovedRival> NearestMovedRival(const Space& space, PoseRange own, size_t pair) {
  const Pairs& pairs = space.pairs();
  if (!space.is_picture() || own.shifts >= kDefaultMaxShift) return std::nullopt;
  std::optional<MovedRival> nearest;
  const uint32_t group = pairs.group(pair);
  for (const Pose own_pose : PosesIn({own.shifts})) {
    const auto search =
        space.SearchOf(PosedCues(pairs, space.side(), pair, {&own_pose, 1}), WithShifts(own));
    const Shortlist found = search->NearestTo(0, {.hidden = {&group, 1}});
    for (const Neighbour& rival : found.kept()) {
      if (!nearest || rival.distance < nearest->distance)
        nearest = {rival, own_pose, search->PoseOf(0, rival.index)};
    }
  }
  return nearest;
}

double RadiusBeforeMovedRival(const Space& space, PoseRange own, size_t pair) {
  if (const auto steps = space.StepsToSplice(pair)) return steps->cells->size() - 1.0;
  if (!space.is_picture() || space.pairs().group_count() == 1) return HUGE_VAL;
  const auto find = [&] {
    const std::optional<MovedRival> rival = NearestMovedRival(space, own, pair);
    return rival ? std::max(0.0, rival->distance - 1) : HUGE_VAL;
  };
  if (own.moves()) return find();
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

Texture::Texture(const Space& space, const CueSet& cues, size_t row)
    : space_(space), cues_(cues), row_(row), roughness_(space.Roughness(cues, row)) {}

bool Texture::IsNoisy() const {
  // A move adds edges only where the frame cuts a row, and a scan is a little more ragged.
  const double most = 1.25 * FactsOf(space_).roughest + 2.0 * space_.patterns().shape[0] + 2;
  // In resizing, a pixel that is half ink comes out as unknown.
  const double least_known = cues_.original(row_) != nullptr ? 0.75 : 1;
  return roughness_ > most || cues_.KnownShare(row_) < least_known;
}

bool Texture::IsRougherThan(size_t pair) const {
  return roughness_ > 1.3 * FactsOf(space_).roughness[pair];
}

bool Texture::IsSpeckledInPlace(Neighbour nearest) const {
  return IsRougherThan(nearest.index) &&
         (space_.TouchesEveryEdge(cues_, row_) ||
          nearest.distance <= RadiusBeforeMovedRival(space_, {}, nearest.index));
}

}  // namespace robam
