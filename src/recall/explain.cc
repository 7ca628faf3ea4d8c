// A shortlist holds the patterns that correlate best with the cue, each in its best pose. One of
// them is the source if the rest of the damage is noise, or else by Lowe's ratio test: under some
// kind of damage it leaves far less unexplained than any rival does.
#include "recall/explain.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "kernels/bits/bit_counts.h"
#include "recall/damage_structure.h"
#include "recall/resemblance.h"
#include "search/pattern_index.h"
#include "search/poses.h"

namespace robam {
namespace {

constexpr size_t kShortlist = 16;

// What a kind of damage can account for, among the ink that one picture has and the other lacks.
enum Excused {
  kNothing,
  kNearInk,  // What lies within a pixel of the other picture's.
  kEdges,    // All but the cores of thick strokes, which outlast any blur.
  kEverything,
};

struct DamageKind {
  Excused extra, missing;   // Ink that only the cue has, and that only the pattern has.
  double most_unexplained;  // As a share of the ink that is checked.
  bool in_place = false;
};

// A kind that excuses all of one direction fits many strangers, so the other must be nearly clean.
constexpr DamageKind kDamageKinds[] = {
    {kNothing, kNothing, 0.3},            // A little of anything.
    {kNearInk, kNearInk, 0.2},            // Strokes out of place, bolder or ragged.
    {kNothing, kEverything, 0.02},        // Lost ink.
    {kNearInk, kEdges, 0.005},            // A faint scan, in which thin strokes break up.
    {kEverything, kNothing, 0.02, true},  // A blot. Many strangers hold a small pattern somewhere.
};

struct Candidate {
  Match match;
  PackedCue cue;  // Moved back onto the pattern.
  double likeness = 0;
  // Indexed by Excused.
  std::array<double, kEverything + 1> extra{}, missing{};
  double cue_ink = 0, pattern_ink = 0;

  double Unexplained(const DamageKind& kind) const {
    return extra[kind.extra] + missing[kind.missing];
  }
  double CheckedInk(const DamageKind& kind) const {
    return (kind.extra != kEverything) * cue_ink + (kind.missing != kEverything) * pattern_ink;
  }
};

class Explainer {
 public:
  Explainer(const Pairs& pairs, Side side, PoseRange range, std::span<const float> cue)
      : pairs_(pairs),
        side_(side),
        index_(IndexOf(pairs, side)),
        grid_(pairs, side, std::max(1, range.shifts)),
        poses_(PosesIn(range)) {
    for (int turns = 0; turns <= poses_.back().turns; ++turns) {
      turned_back_.emplace_back(Unposed(cue, pairs.patterns(side).shape, {.turns = turns}));
      ink_.push_back(
          Intersection(grid_.InkOf(turned_back_.back().positive), turned_back_.back().known));
    }
  }

  Explanation Run() const {
    std::vector<Candidate> candidates = InBestPoses(Shortlist());
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::likeness);
    if (!BeatsChance(candidates.front())) return {};
    Explanation explanation{.likest = candidates.front().match, .source = ByNoise(candidates)};
    if (explanation.source) return explanation;

    for (Candidate& candidate : candidates) CountStrayInk(candidate);
    for (const DamageKind& kind : kDamageKinds) {
      if (kind.extra == kNearInk && !HasRowsAndColumns(pairs_, side_)) continue;
      const auto source = ByRatio(candidates, kind);
      if (!source) continue;
      if (!explanation.source) explanation.source = source;
      if (AreRivals(*source, *explanation.source)) return {.likest = explanation.likest};
    }
    return explanation;
  }

 private:
  bool AreRivals(Match one, Match other) const {
    return pairs_.group(one.pair) != pairs_.group(other.pair);
  }

  // This is a second try for a cue, so it may add only a tenth to the first one's false matches.
  bool BeatsChance(const Candidate& candidate) const {
    return robam::BeatsChance(candidate.likeness, pairs_.width(side_),
                              10.0 * pairs_.size() * poses_.size());
  }

  // Undoes the shift of `pose` on bits that were already turned back.
  void ShiftBack(std::span<const uint64_t> bits, Pose pose, std::span<uint64_t> out) const {
    int down = -pose.down, right = -pose.right;
    for (int turn = 0; turn < pose.turns; ++turn) down = std::exchange(right, -down);
    grid_.Shift(bits, down, right, out);
  }

  // Calls visit(pose, ink, distances) with the cue's ink in each pose, moved back, and its distance
  // from each pattern of `table`. They share (ink - distance + the pattern's ink) / 2 pixels of it.
  template <typename Visit>
  void ForEachPose(const kernels::BitTable& table, const Visit& visit) const {
    const size_t together = std::min<size_t>(16, CuesPerBatch(pairs_));
    Matrix<uint64_t> moved(together, grid_.words());
    std::vector<int32_t> inks(together);
    for (size_t first = 0; first < poses_.size(); first += together) {
      const size_t count = std::min(together, poses_.size() - first);
      for (size_t i = 0; i < count; ++i) {
        ShiftBack(ink_[poses_[first + i].turns], poses_[first + i], moved.Row(i));
        inks[i] = kernels::CountOnes(moved.Row(i));
        grid_.SwapInk(moved.Row(i));
      }
      const Matrix<int32_t> distances = table.Distances(moved.Rows(0, count));
      for (size_t i = 0; i < count; ++i) visit(poses_[first + i], inks[i], distances.Row(i));
    }
  }

  std::vector<size_t> Shortlist() const {
    std::vector<int32_t> best(pairs_.size(), std::numeric_limits<int32_t>::min());
    ForEachPose(index_.table(), [&](Pose, int32_t ink, std::span<const int32_t> distances) {
      std::ranges::transform(distances, best, best.begin(), [=](int32_t distance, int32_t most) {
        return std::max(most, ink - distance);
      });
    });
    // Minus the correlation, up to a factor that is the same for all; then the pair.
    std::vector<std::pair<float, uint32_t>> ranked(pairs_.size());
    const double size = pairs_.width(side_), cue_ink = kernels::CountOnes(ink_.front());
    const std::span<const int32_t> inks = index_.inks();
    for (size_t pair = 0; pair < ranked.size(); ++pair) {
      const double ink = inks[pair], shared = (best[pair] + ink) / 2;
      ranked[pair] = {(cue_ink * ink - shared * size) / std::sqrt(1 + ink * (size - ink)), pair};
    }
    std::vector<size_t> shortlist(std::min(kShortlist, ranked.size()));
    std::partial_sort(ranked.begin(), ranked.begin() + shortlist.size(), ranked.end());
    for (size_t i = 0; i < shortlist.size(); ++i) shortlist[i] = ranked[i].second;
    return shortlist;
  }

  // The best pose is the first of those in which the cue shares most ink with the pattern.
  std::vector<Candidate> InBestPoses(const std::vector<size_t>& shortlist) const {
    std::vector<std::pair<int32_t, Pose>> best(shortlist.size(),
                                               {std::numeric_limits<int32_t>::min(), {}});
    ForEachPose(index_.TableOf(shortlist),
                [&](Pose pose, int32_t ink, std::span<const int32_t> distances) {
                  for (size_t i = 0; i < best.size(); ++i) {
                    if (ink - distances[i] > best[i].first) best[i] = {ink - distances[i], pose};
                  }
                });
    std::vector<Candidate> candidates;
    for (size_t i = 0; i < shortlist.size(); ++i) {
      const Pose pose = best[i].second;
      const PackedCue& unshifted = turned_back_[pose.turns];
      Candidate candidate{{shortlist[i], pose}, unshifted};
      ShiftBack(unshifted.positive, pose, candidate.cue.positive);
      ShiftBack(unshifted.known, pose, candidate.cue.known);
      candidate.likeness = Damage(candidate, candidate).likeness;
      candidates.push_back(std::move(candidate));
    }
    return candidates;
  }

  DamageStructure Damage(const Candidate& candidate, const Candidate& rival) const {
    return MeasureDamage(pairs_, side_, candidate.cue, candidate.match.pair, rival.match.pair);
  }

  // Two patterns can be shifts of each other, so the likest must be alone in fitting.
  std::optional<Match> ByNoise(const std::vector<Candidate>& candidates) const {
    const Candidate& likest = candidates.front();
    const auto rival = std::ranges::find_if(
        candidates, [&](const Candidate& other) { return AreRivals(other.match, likest.match); });
    const bool alone = rival == candidates.end();
    if (Damage(likest, alone ? likest : *rival).order > kMostOrderOfNoise) return std::nullopt;
    // Half the difference of the squares is about the log of the likelihood ratio.
    constexpr double kLeastLead = 6;
    if (!alone && rival->likeness > 0 &&
        std::pow(likest.likeness, 2) - std::pow(rival->likeness, 2) < kLeastLead) {
      return std::nullopt;
    }
    return likest.match;
  }

  // A pixel two away from the other picture's ink counts 1, and one that is farther counts 4.
  double FarInk(std::span<const uint64_t> ink, std::span<const uint64_t> other) const {
    const PackedBits near = grid_.Grown(other);
    return kernels::CountOutside(ink, near) + 3 * kernels::CountOutside(ink, grid_.Grown(near));
  }

  void CountStrayInk(Candidate& candidate) const {
    const PackedBits cue = Intersection(grid_.InkOf(candidate.cue.positive), candidate.cue.known);
    const PackedBits pattern = grid_.InkOf(index_.Packed(candidate.match.pair));
    const PackedBits shown = Intersection(pattern, candidate.cue.known);
    candidate.cue_ink = kernels::CountOnes(ink_.front());
    candidate.pattern_ink = kernels::CountOnes(shown);
    candidate.missing[kNothing] = kernels::CountOutside(shown, cue);
    // With the ink that the pose puts outside the pattern's frame.
    candidate.extra[kNothing] =
        candidate.cue_ink - candidate.pattern_ink + candidate.missing[kNothing];
    if (!HasRowsAndColumns(pairs_, side_)) return;
    const PackedBits without_specks = Intersection(grid_.Beside(cue), cue);
    candidate.extra[kNearInk] = FarInk(without_specks, pattern);
    candidate.missing[kEdges] =
        kernels::CountOutside(Intersection(grid_.Shrunk(pattern), shown), cue);
    candidate.missing[kNearInk] = FarInk(shown, without_specks) + candidate.missing[kEdges];
  }

  std::optional<Match> ByRatio(const std::vector<Candidate>& candidates,
                               const DamageKind& kind) const {
    const Candidate& best = *std::ranges::min_element(
        candidates, {}, [&](const Candidate& candidate) { return candidate.Unexplained(kind); });
    if (kind.in_place && (best.match.pose.down != 0 || best.match.pose.right != 0))
      return std::nullopt;
    const double unexplained = best.Unexplained(kind);
    const auto too_close = [&](const Candidate& other) {
      // Among so many shifts one often fits a few pixels by luck, so a cue in place has a start.
      const double start = best.match.pose == Pose{} && other.match.pose != Pose{} ? 2 : 0;
      return AreRivals(other.match, best.match) &&
             unexplained + 1 > kMostOfRivals * (other.Unexplained(kind) + start);
    };
    if (unexplained > kind.most_unexplained * best.CheckedInk(kind) || !BeatsChance(best) ||
        std::ranges::any_of(candidates, too_close)) {
      return std::nullopt;
    }
    return best.match;
  }

  const Pairs& pairs_;
  Side side_;
  const PatternIndex& index_;
  BitGrid grid_;
  std::vector<Pose> poses_;
  // For each number of turns.
  std::vector<PackedCue> turned_back_;
  std::vector<PackedBits> ink_;
};

}  // namespace

Explanation Explain(const Pairs& pairs, Side side, PoseRange range, std::span<const float> cue) {
  return Explainer(pairs, side, RangeOnSide(pairs, side, range), cue).Run();
}

}  // namespace robam
