#include "verdict/cover.h"

#include "verdict/moves.h"

namespace robam {
namespace {

double RadiusOfLookup(const Space& space, size_t pair, uint32_t hidden) {
  const auto is_hidden = [&](const Neighbour& rival) {
    return space.pairs().group(rival.index) == hidden;
  };
  Neighbour rival = *space.Rivals({&pair, 1}).front();
  if (!is_hidden(rival)) return space.Radius(pair, rival.distance);
  // The first is of its own group.
  const Wanted two{.count = 2, .one_of_each_group = true, .hidden = {&hidden, 1}};
  rival = space.SearchOf(space.AsCues({&pair, 1}))->NearestTo(0, two).kept().back();
  return space.Radius(pair, rival.distance);
}

// By the triangle inequality the pattern's nearest rival is no nearer to it than the cue's gap. And
// it is no farther than this one. Between the two, only a search can tell.
std::optional<bool> IsWithinByRival(const Space& space, Neighbour own, Neighbour rival) {
  if (space.is_metric() && own.distance <= space.Radius(own.index, rival.distance - own.distance))
    return true;
  if (own.distance > space.Radius(own.index, space.Between(own.index, rival.index))) return false;
  return std::nullopt;
}

bool IsWithinRadius(const Cover& cover, Neighbour own, std::optional<Neighbour> rival) {
  const auto& [space, proved, hidden] = cover;
  if (proved != nullptr) return own.distance <= proved->Radius(own.index);
  if (!rival) return true;
  const std::optional<bool> within = IsWithinByRival(space, own, *rival);
  if (within ? !*within : own.distance > RadiusOfLookup(space, own.index, hidden)) return false;
  // A hidden pattern may itself be the moved rival, and counting it as covered is the safe side.
  return own.distance == 0 || hidden != kNoGroup ||
         own.distance <= RadiusBeforeMovedRival(space, {}, own.index);
}

}  // namespace

void Cover::Prepare(std::span<const Shortlist> standings) const {
  constexpr size_t kFewestPairs = 4000;  // Fewer stay in the cache, so a cue alone is as quick.
  if (proved != nullptr || space.pairs().size() < kFewestPairs) return;
  std::vector<size_t> doubtful;
  for (const Shortlist& list : standings) {
    const std::span<const Neighbour> nearest = list.kept();
    if (nearest.size() > 1 && !IsWithinByRival(space, nearest[0], nearest[1]).has_value())
      doubtful.push_back(nearest[0].index);
  }
  space.Rivals(doubtful);
}

std::optional<double> Cover::DistanceWithin(const CueSet& cues, size_t row, const Search& search,
                                            Neighbour answer,
                                            std::optional<Neighbour> rival) const {
  const auto covers = [&](const Neighbour& own) {
    return IsWithinRadius(*this, own, rival) && !space.IsBlank(cues, row, own.index);
  };
  if (!space.IsInReach(cues, row) || cues.original(row) != nullptr) return std::nullopt;
  if (covers(answer)) return answer.distance;
  const Pairs& pairs = space.pairs();
  if (!pairs.many_to_one() || !rival || pairs.Members(answer.index).size() == 1)
    return std::nullopt;
  // Another pattern with the same label may cover it, and then lies nearer than any rival.
  const std::vector<uint32_t> each_hidden(hidden == kNoGroup ? 0 : row + 1, hidden);
  const Shortlist nearer =
      search.NearestTo(row, {.count = SIZE_MAX, .within = rival->distance, .hidden = each_hidden});
  for (const Neighbour& other : nearer.kept()) {
    if (pairs.group(other.index) == pairs.group(answer.index) && covers(other))
      return other.distance;
  }
  return std::nullopt;
}

}  // namespace robam
