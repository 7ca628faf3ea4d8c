#include "recall/diagnosis.h"

#include <algorithm>
#include <limits>

#include "kernels/row_passes.h"
#include "patterns/pattern_index.h"
#include "recall/resemblance.h"

namespace robam {
namespace {

bool HasKnownBit(std::span<const float> cue) {
  return std::ranges::any_of(cue, [](float value) { return value != 0; });
}

// The outcome that the cue itself forces: kInverted or kNoMatch. `nearest` is the result if that is
// a stored pair. Any other result is partly an echo of the cue, so likeness to it would show
// nothing.
std::optional<Outcome> OutcomeOfCue(const Pairs& pairs, const std::vector<ScreenedCues>& cues,
                                    size_t row, size_t nearest) {
  bool any_known = false, all_negative = true, resembles = false;
  for (const ScreenedCues& side : cues) {
    const auto cue = side.values.Row(row);
    if (!HasKnownBit(cue)) continue;
    const Matrix<int8_t>& patterns = pairs.bits(side.side);
    any_known = true;
    all_negative = all_negative && IsClearlyNegative(side.clamped.Row(row), patterns,
                                                     side.overlaps.values.Row(row));
    resembles = resembles || Resembles(cue, patterns.Row(nearest), pairs.size()) ||
                pairs.index(side.side).Find(cue).has_value();
  }
  if (any_known && all_negative) return Outcome::kInverted;
  return resembles ? std::nullopt : std::optional(Outcome::kNoMatch);
}

// The pair that both sides of a state are equal to.
std::optional<size_t> FindPair(const Pairs& pairs, std::span<const int8_t> a,
                               std::span<const int8_t> b) {
  const auto pair = pairs.index(Side::kA).Find(a);
  return pair && pairs.index(Side::kB).Find(b) == pairs.group(*pair) ? pair : std::nullopt;
}

std::vector<int8_t> Negative(std::span<const int8_t> bits) {
  std::vector<int8_t> negative(bits.size());
  std::ranges::transform(bits, negative.begin(), std::negate());
  return negative;
}

}  // namespace

RecallResult NameState(const Pairs& pairs, Settled& settled, size_t row) {
  SettleResult& run = settled.results[row];
  RecallResult result{.rounds = run.rounds, .trace = std::move(run.trace)};
  const auto a = settled.states.a.Row(row), b = settled.states.b.Row(row);
  if (run.ending != Ending::kFixedPoint) {
    result.outcome = run.ending == Ending::kCycle ? Outcome::kCycle : Outcome::kLimit;
    return result;
  }
  result.index = FindPair(pairs, a, b);
  if (result.index) {
    result.outcome = Outcome::kStored;
  } else if (std::ranges::count(a, 0) + std::ranges::count(b, 0) > 0) {
    result.outcome = Outcome::kAmbiguous;
  } else {
    const bool inverted = FindPair(pairs, Negative(a), Negative(b)).has_value();
    result.outcome = inverted ? Outcome::kInverted : Outcome::kSpurious;
  }
  return result;
}

// The distances from one cue, on one side or both, to the stored pairs.
class Diagnoser::Distances {
 public:
  Distances(const Pairs& pairs, std::vector<ScreenedCues>& cues, size_t row)
      : pairs_(pairs), cues_(cues), row_(row), overlaps_(cues.front().overlaps.values.Row(row)) {
    for (const ScreenedCues& side : cues) {
      error_ += side.overlaps.errors[row];
      bits_ += side.values.cols();
      excess_ += side.excess[row];
    }
    if (cues.size() == 1) return;
    both_sides_.resize(pairs.size());
    std::ranges::transform(overlaps_, cues.back().overlaps.values.Row(row), both_sides_.begin(),
                           std::plus());
    overlaps_ = both_sides_;
    error_ += bits_ * 0x1p-24;  // The sum's own rounding.
  }

  double To(size_t pair) const { return (bits_ + excess_ - PreciseOverlap(pair)) / 2; }

  // The first of the nearest pairs.
  std::optional<size_t> Nearest() const {
    const auto best = Best(overlaps_, error_, [&](size_t pair) { return PreciseOverlap(pair); });
    return best.empty() ? std::nullopt : std::optional(best.front());
  }

  // Likewise among the rivals of `pair`. It strikes the others out, so call it last.
  std::optional<size_t> NearestRival(size_t pair) {
    for (const size_t member : pairs_.Members(pair)) {
      overlaps_[member] = -std::numeric_limits<float>::infinity();
    }
    return Nearest();
  }

  // The pairs that may lie within `flips`; none unless the cue lies within -1..+1.
  std::vector<size_t> MaybeWithin(int flips) const {
    if (excess_ > 0) return {};
    return kernels::PlacesAtLeast(overlaps_, bits_ - 2.0 * flips - error_);
  }

 private:
  double PreciseOverlap(size_t pair) const {
    if (error_ == 0) return overlaps_[pair];
    double overlap = 0;
    for (const ScreenedCues& side : cues_) {
      overlap += kernels::Overlap(side.clamped.Row(row_), pairs_.bits(side.side).Row(pair));
    }
    return overlap;
  }

  const Pairs& pairs_;
  const std::vector<ScreenedCues>& cues_;
  size_t row_;
  std::vector<float> both_sides_;
  std::span<float> overlaps_;  // To within error_.
  double error_ = 0, bits_ = 0, excess_ = 0;
};

Diagnoser::Diagnoser(const Model& model, const RecallOptions& options)
    : model_(model),
      options_(options),
      least_flips_(model.certificate().LeastFlips()),
      most_flips_(std::max(std::ranges::max(model.certificate().from.a.flips),
                           std::ranges::max(model.certificate().from.b.flips))) {}

bool Diagnoser::IsGuaranteed(const std::vector<ScreenedCues>& cues, size_t row,
                             const Distances& distances) const {
  const bool both = cues.size() == 2;
  const std::vector<int>& flips = model_.certificate().from[cues.front().side].flips;
  for (const size_t pair : distances.MaybeWithin(both ? least_flips_ : most_flips_)) {
    if (distances.To(pair) > (both ? least_flips_ : flips[pair])) continue;
    // The least flips leave labels out, so the wrong label could lie within them.
    const auto outside_own_radius = [&](const ScreenedCues& side) {
      const auto pattern = model_.pairs().bits(side.side).Row(pair);
      return (pattern.size() - kernels::Overlap(side.clamped.Row(row), pattern)) / 2 >
             model_.certificate().from[side.side].flips[pair];
    };
    if (both && std::ranges::any_of(cues, outside_own_radius)) continue;
    // A blank page can lie within the radius of a sparse pattern, yet it says nothing.
    return std::ranges::any_of(cues, [&](const ScreenedCues& side) {
      const auto cue = side.values.Row(row);
      return HasKnownBit(cue) && !IsBlankBeside(cue, model_.pairs().bits(side.side).Row(pair));
    });
  }
  return false;
}

void Diagnoser::Diagnose(std::vector<ScreenedCues>& cues, const Answers& answers) const {
  const Pairs& pairs = model_.pairs();
  for (size_t row = 0; row < answers.results.size(); ++row) {
    RecallResult& result = answers.results[row];
    Distances distances(pairs, cues, row);
    const auto reject = [&](Outcome outcome) {
      // A state that is itself a stored pair's negative cannot be taken for an answer.
      if (!options_.keep_refused_states && (result.index || outcome == Outcome::kNoMatch)) {
        for (const Side side : kSides) std::ranges::fill(answers.states[side].Row(row), 0);
      }
      if (result.index) result.nearest = *distances.Nearest();
      result.outcome = outcome;
      result.index.reset();
      result.guaranteed = false;
    };

    result.nearest = result.index ? *result.index : *distances.Nearest();
    result.guaranteed = IsGuaranteed(cues, row, distances);
    // With no rival the radius takes in every cue, so there it says nothing about a match.
    if (!result.guaranteed || pairs.group_count() == 1) {
      if (const auto forced = OutcomeOfCue(pairs, cues, row, result.nearest)) reject(*forced);
    }
    if (result.outcome != Outcome::kInverted && options_.max_distance &&
        distances.To(result.nearest) > *options_.max_distance) {
      reject(Outcome::kNoMatch);
    }
    result.distance = distances.To(result.nearest);
    result.runner_up = distances.NearestRival(result.nearest);
    if (result.runner_up) result.gap = distances.To(*result.runner_up) - result.distance;
  }
}

}  // namespace robam
