#include "memory/judge.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/pattern_index.h"
#include "memory/resemblance.h"

namespace robam {
namespace {

// One side's cue. Distance orders patterns as the overlap with the clamped cue does, because
// |cue - p| = 1 - clamped * p + |cue - clamped|.
struct GivenCue {
  Side side;
  std::span<const float> values, clamped;
  std::span<const float> overlaps;  // Of `clamped` with every pattern, roughly.
};

bool IsKnown(float value) { return value != 0; }

// The distances from one cue, on one side or both, to the stored pairs.
class CueDistances {
 public:
  CueDistances(const Pairs& pairs, const std::vector<GivenCue>& cues)
      : pairs_(pairs), cues_(cues), overlaps_(pairs.size()) {
    for (const GivenCue& cue : cues) {
      for (size_t i = 0; i < overlaps_.size(); ++i) overlaps_[i] += cue.overlaps[i];
      error_ += PatternIndex::OverlapError(cue.clamped);
      bits_ += cue.values.size();
      excess_ += kernels::LaneSum(cue.values.size(), [&](size_t k) {
        return std::abs(static_cast<double>(cue.values[k]) - cue.clamped[k]);
      });
    }
  }

  double To(size_t pair) const { return (bits_ + excess_ - PreciseOverlap(pair)) / 2; }

  // The first of the nearest pairs, leaving out the group of `other_than`.
  std::optional<size_t> Nearest(std::optional<size_t> other_than = std::nullopt) const {
    std::vector<float> scores = overlaps_;
    if (other_than) {
      for (const size_t member : pairs_.Members(*other_than)) {
        scores[member] = -std::numeric_limits<float>::infinity();
      }
    }
    const auto best = Best(scores, error_, [&](size_t pair) { return PreciseOverlap(pair); });
    return best.empty() ? std::nullopt : std::optional(best.front());
  }

  // A pair no farther than its `radius`, if the cue lies within -1..+1.
  template <typename Radius>
  std::optional<size_t> Within(const Radius& radius) const {
    if (excess_ > 0) return std::nullopt;
    for (size_t pair = 0; pair < overlaps_.size(); ++pair) {
      const int flips = radius(pair);
      if (bits_ - overlaps_[pair] - error_ <= 2.0 * flips && To(pair) <= flips) return pair;
    }
    return std::nullopt;
  }

 private:
  double PreciseOverlap(size_t pair) const {
    double overlap = 0;
    for (const GivenCue& cue : cues_)
      overlap += Overlap(cue.clamped, pairs_.bits(cue.side).Row(pair));
    return overlap;
  }

  const Pairs& pairs_;
  const std::vector<GivenCue>& cues_;
  std::vector<float> overlaps_;
  double error_ = 0, bits_ = 0, excess_ = 0;
};

std::vector<float> Negated(std::span<const float> values) {
  std::vector<float> negated(values.size());
  std::ranges::transform(values, negated.begin(), std::negate());
  return negated;
}

// What the state alone says.
Outcome OutcomeOfState(const Pairs& pairs, const StateRows& state, Ending::Stop stop, bool stored) {
  if (stop != Ending::kSettled) return stop == Ending::kCycle ? Outcome::kCycle : Outcome::kLimit;
  if (stored) return Outcome::kStored;
  if (!std::ranges::all_of(state.a, IsKnown) || !std::ranges::all_of(state.b, IsKnown)) {
    return Outcome::kAmbiguous;
  }
  return FindPair(pairs, {Negated(state.a), Negated(state.b)}) ? Outcome::kInverted
                                                               : Outcome::kSpurious;
}

// The outcome that the cue itself forces: kInverted or kNoMatch. `nearest` is the result if that is
// a stored pair. Any other result is partly an echo of the cue, so likeness to it would show
// nothing.
std::optional<Outcome> OutcomeOfCue(const Pairs& pairs, const std::vector<GivenCue>& cues,
                                    size_t nearest) {
  bool any_known = false, all_negative = true, resembles = false;
  for (const GivenCue& cue : cues) {
    if (pairs.index(cue.side).Find(cue.values)) return std::nullopt;
    if (std::ranges::none_of(cue.values, IsKnown)) continue;
    const Matrix<int8_t>& patterns = pairs.bits(cue.side);
    any_known = true;
    all_negative = all_negative && IsClearlyNegative(cue.clamped, patterns, cue.overlaps);
    resembles = resembles || Resembles(cue.values, patterns.Row(nearest), pairs.size());
  }
  if (any_known && all_negative) return Outcome::kInverted;
  return resembles ? std::nullopt : std::optional(Outcome::kNoMatch);
}

bool IsGuaranteed(const Model& model, const std::vector<GivenCue>& cues,
                  const CueDistances& distances, int joint_flips) {
  const std::vector<int>& flips = model.certificate().from[cues.front().side].flips;
  const auto pair =
      distances.Within([&](size_t i) { return cues.size() == 1 ? flips[i] : joint_flips; });
  // A blank page can lie within the radius of a sparse pattern, yet it says nothing.
  return pair && std::ranges::any_of(cues, [&](const GivenCue& cue) {
           return std::ranges::any_of(cue.values, IsKnown) &&
                  !IsBlankBeside(cue.values, model.pairs().bits(cue.side).Row(*pair));
         });
}

RecallResult JudgeCue(const Model& model, const std::vector<GivenCue>& cues, const StateRows& state,
                      Ending ending, const RecallOptions& options, int joint_flips) {
  const Pairs& pairs = model.pairs();
  const CueDistances distances(pairs, cues);
  const std::optional<size_t> found = FindPair(pairs, state);

  RecallResult result{.rounds = ending.rounds, .trace = std::move(ending.trace)};
  result.outcome = OutcomeOfState(pairs, state, ending.stop, found.has_value());
  result.nearest = result.outcome == Outcome::kStored ? *found : *distances.Nearest();
  result.guaranteed = IsGuaranteed(model, cues, distances, joint_flips);
  // With no rival the radius takes in every cue, so there it says nothing about a match.
  if (!result.guaranteed || pairs.group_count() == 1) {
    const auto forced = OutcomeOfCue(pairs, cues, result.nearest);
    if (forced && result.outcome == Outcome::kStored) result.nearest = *distances.Nearest();
    result.outcome = forced.value_or(result.outcome);
    if (forced) result.guaranteed = false;
  }
  result.distance = distances.To(result.nearest);
  if (result.outcome != Outcome::kInverted && options.max_distance &&
      result.distance > *options.max_distance) {
    result.outcome = Outcome::kNoMatch;
    result.guaranteed = false;
  }
  if (result.outcome == Outcome::kStored) result.index = found;
  result.runner_up = distances.Nearest(result.nearest);
  if (result.runner_up) result.gap = distances.To(*result.runner_up) - result.distance;
  return result;
}

}  // namespace

std::optional<size_t> FindPair(const Pairs& pairs, const StateRows& state) {
  const auto pair = pairs.index(Side::kA).Find(state.a);
  return pair && pairs.index(Side::kB).Find(state.b) == pairs.group(*pair) ? pair : std::nullopt;
}

std::vector<RecallResult> Judge(const Model& model, const PerSide<Matrix<float>>& cues,
                                Settled& settled, const RecallOptions& options, int joint_flips) {
  PerSide<Matrix<float>> clamped = cues, overlaps;
  for (const Side side : kSides) {
    if (cues[side].empty()) continue;
    for (float& value : clamped[side].values()) value = std::min(std::max(value, -1.0f), 1.0f);
    overlaps[side] = model.pairs().index(side).Overlaps(clamped[side]);
  }
  std::vector<RecallResult> results;
  for (size_t row = 0; row < settled.endings.size(); ++row) {
    std::vector<GivenCue> given;
    for (const Side side : kSides) {
      if (cues[side].empty()) continue;
      given.push_back({side, cues[side].Row(row), clamped[side].Row(row), overlaps[side].Row(row)});
    }
    results.push_back(JudgeCue(model, given, {settled.states.a.Row(row), settled.states.b.Row(row)},
                               std::move(settled.endings[row]), options, joint_flips));
  }
  return results;
}

}  // namespace robam
