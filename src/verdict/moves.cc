#include "verdict/moves.h"

#include <algorithm>
#include <array>
#include <boost/container_hash/hash.hpp>

#include "patterns/derived.h"
#include "search/bit_grid.h"
#include "search/poses.h"
#include "space/moved_rivals.h"

namespace robam {
namespace {

// The patterns by the pixels that every shift up to some size shows.
struct HashedMiddles {
  size_t HashOf(std::span<const uint64_t> picture) const {
    size_t hash = 0;
    for (size_t k = 0; k < shown.size(); ++k) boost::hash_combine(hash, picture[k] & shown[k]);
    return hash;
  }

  std::once_flag once;
  PackedBits shown;
  std::vector<size_t> hashes;
};

struct PictureFacts {
  PictureFacts(const Pairs& pairs, Side side) : radii(pairs.size()) {
    const Space& space = SpaceOf(pairs, side);
    for (size_t pair = 0; pair < pairs.size(); ++pair)
      roughness.push_back(space.Roughness(space.AsCues({&pair, 1}), 0));
    roughest = std::ranges::max(roughness);
  }

  std::vector<double> roughness;
  double roughest = 0;
  mutable std::array<HashedMiddles, kMaxShift + 1> middles;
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
  int reach = 0;
  for (const Pose pose : poses) reach = std::max(reach, std::abs(pose.down));
  HashedMiddles& middles = FactsOf(space).middles[reach];
  std::call_once(middles.once, [&] {
    const BitGrid grid(space.pairs(), space.side(), 2 * reach);
    middles.shown = grid.Shifted(grid.Shifted(grid.all(), 2 * reach, 2 * reach), -reach, -reach);
    const Matrix<uint64_t>& words = space.patterns().bits.words();
    for (size_t pair = 0; pair < words.rows(); ++pair)
      middles.hashes.push_back(middles.HashOf(words.Row(pair)));
    std::ranges::sort(middles.hashes);
  });
  const CueSet back = MovedBack(space.pairs(), space.side(), cue, poses);
  for (size_t row = 0; row < back.size(); ++row) {
    if (std::ranges::binary_search(middles.hashes, middles.HashOf(back.positive().Row(row))))
      return true;
  }
  return false;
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
