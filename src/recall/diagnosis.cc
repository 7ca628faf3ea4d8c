#include "recall/diagnosis.h"

#include <algorithm>
#include <climits>

#include "kernels/passes/row_passes.h"
#include "recall/cell_cues.h"
#include "recall/cue_distances.h"
#include "recall/damage_structure.h"
#include "recall/explain.h"
#include "recall/radius.h"
#include "recall/resemblance.h"
#include "recall/rounds.h"
#include "robam/cells.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

bool HasKnownBit(std::span<const float> cue) {
  return std::ranges::any_of(cue, [](float value) { return value != 0; });
}

// The pair that both sides of a state are equal to.
std::optional<size_t> FindPair(const Pairs& pairs, std::span<const int8_t> a,
                               std::span<const int8_t> b) {
  const auto pair = IndexOf(pairs, Side::kA).Find(a);
  return pair && IndexOf(pairs, Side::kB).Find(b) == pairs.group(*pair) ? pair : std::nullopt;
}

std::vector<int8_t> Negative(std::span<const int8_t> bits) {
  std::vector<int8_t> negative(bits.size());
  std::ranges::transform(bits, negative.begin(), std::negate());
  return negative;
}

// How a cue stands to a pattern, from worst to best.
enum class Fit {
  kChance,       // No more alike than chance would make them.
  kAlike,        // But the damage has order.
  kLikelyNoise,  // Another pattern or pose may yet fit better.
  kNoise,
};

// Of one cue.
class Diagnosis {
 public:
  Diagnosis(const Model& model, const RecallOptions& options, std::span<ScreenedCues> cues,
            const Answers& answers, size_t row)
      : model_(model),
        pairs_(model.pairs()),
        options_(options),
        cues_(cues),
        answers_(answers),
        row_(row),
        result_(answers.results[row]),
        distances_(pairs_, cues, row) {}

  void Run() {
    Measure(distances_, cues_, row_);
    result_.guaranteed = options_.use_certificate && IsGuaranteed();
    // With no rival the radius takes in every cue, so there it says nothing about a match.
    if (!result_.guaranteed || pairs_.group_count() == 1) {
      if (IsNegative()) {
        Refuse(Outcome::kInverted);
      } else if (!ExplainOrRepair()) {
        Refuse(Outcome::kNoMatch);
      }
    }
    if (result_.outcome != Outcome::kInverted && options_.max_distance &&
        result_.distance > *options_.max_distance) {
      Refuse(Outcome::kNoMatch);
    }
    if (options_.top || options_.within) {
      result_.neighbours = distances_.Neighbours(options_.top, options_.within);
    }
  }

 private:
  std::vector<int8_t> SignsOf(Side side, size_t pair) const {
    return pairs_.patterns(side).bits.Signs(pair);
  }

  // Fills in all that follows from the answer, or from having none.
  void Measure(CueDistances& distances, std::span<const ScreenedCues> cues, size_t row) {
    result_.nearest = result_.index ? *result_.index : distances.Nearest();
    result_.distance = distances.To(result_.nearest);
    result_.runner_up = distances.NearestRival(result_.nearest);
    if (result_.runner_up) result_.gap = distances.To(*result_.runner_up) - result_.distance;
    result_.pose = {};
    for (const ScreenedCues& side : cues) {
      if (!side.patterns.moves() || result_.pose != Pose{}) continue;
      result_.pose = side.patterns.BestFit(side.clamped.Row(row), result_.nearest).pose;
    }
  }

  void Refuse(Outcome outcome) {
    // A state that is itself a stored pair's negative cannot be taken for an answer.
    if (!options_.keep_refused_states && (result_.index || outcome == Outcome::kNoMatch)) {
      answers_.other_states[row_] = {};
    } else if (result_.index) {
      answers_.SetStates(row_, SignsOf(Side::kA, *result_.index),
                         SignsOf(Side::kB, *result_.index));
    }
    result_.outcome = outcome;
    result_.guaranteed = false;
    if (std::exchange(result_.index, std::nullopt)) Measure(distances_, cues_, row_);
  }

  // A cue within some pair's radius ends on that pair's partner, so only those pairs are tried.
  bool IsGuaranteed() const {
    if (!result_.index) return false;
    if (!pairs_.many_to_one()) return IsCoveredBy(*result_.index);
    // Few lie nearer than the runner-up, as one that covers the cue must.
    const int farthest = result_.runner_up
                             ? static_cast<int>(std::min(1e9, result_.distance + result_.gap + 1))
                             : INT_MAX;
    return std::ranges::any_of(pairs_.Members(*result_.index), [&](size_t member) {
      return distances_.IsWithin(member, farthest) && IsCoveredBy(member);
    });
  }

  bool IsCoveredBy(size_t pair) const {
    const auto radius = [&](Side side) { return model_.certificate().from[side].flips[pair]; };
    if (cues_.size() == 1) {
      const auto is_within = [&](int flips) { return distances_.IsWithin(pair, flips); };
      if (!IsWithinRadius(model_, cues_.front().side, pair, result_.runner_up, is_within))
        return false;
    } else {
      if (!distances_.IsWithin(pair, model_.certificate().LeastFlips())) return false;
      // The least flips leave labels out, so the wrong label could lie within them.
      for (const ScreenedCues& side : cues_) {
        const double overlap = side.patterns.BestFit(side.clamped.Row(row_), pair).overlap;
        const double flips_allowed = radius(side.side) * Cells(pairs_, side.side).flips_per_unit();
        if ((side.clamped.cols() - overlap) / 2 > flips_allowed) return false;
      }
    }
    // A blank page can lie within the radius of a sparse pattern, yet it says nothing.
    return std::ranges::any_of(cues_, [&](const ScreenedCues& side) {
      const auto cue = side.values.Row(row_);
      return HasKnownBit(cue) && !IsBlankBeside(cue, SignsOf(side.side, pair));
    });
  }

  bool IsNegative() const {
    bool negative = false;
    for (const ScreenedCues& side : cues_) {
      if (!HasKnownBit(side.values.Row(row_))) continue;
      negative = IsClearlyNegative(side.clamped.Row(row_), pairs_.patterns(side.side).bits,
                                   side.overlaps.values.Row(row_), Cells(pairs_, side.side).bits());
      if (!negative) break;
    }
    return negative;
  }

  // Of the cue to `nearest`. A result that is no stored pair is partly an echo of the cue, so
  // likeness to that would show nothing.
  Fit FitOf(const ScreenedCues& side) const {
    std::span<const float> cue = side.values.Row(row_);
    if (!HasKnownBit(cue)) return Fit::kChance;
    const Cells cells(pairs_, side.side);
    const size_t pair = result_.nearest, rival = result_.runner_up.value_or(pair);
    if (!cells.ordered())
      return ResemblesText(pairs_, side.side, cue, pair) ? Fit::kNoise : Fit::kChance;
    const size_t size = cue.size() / cells.bits();
    if (size <= kTextbookBits) return Fit::kNoise;
    std::vector<float> unposed;
    if (side.patterns.moves()) {
      cue = unposed =
          Unposed(cue, pairs_.patterns(side.side).shape, side.patterns.BestFit(cue, pair).pose);
    }
    const DamageStructure damage =
        cells.plain() ? MeasureDamage(pairs_, side.side, PackedCue(cue), pair, rival)
                      : MeasureGreyDamage(pairs_, side.side, cue, pair, rival);
    const double candidates = 1.0 * pairs_.size() * side.patterns.pose_count();
    // The signs nearly always settle it; real values say more.
    if (!BeatsChance(damage.likeness, size, candidates) &&
        !(cells.plain() && Resembles(cue, SignsOf(side.side, pair), candidates)) &&
        !side.patterns.index().Find(cue)) {
      return Fit::kChance;
    }
    // A cue halfway between two patterns is explained by the two, and is rightly ambiguous.
    const bool torn = !result_.index && result_.gap == 0 && damage.only_towards_rival;
    if (options_.plain || torn || damage.order <= kOrderOfPlainNoise) return Fit::kNoise;
    return damage.order <= kMostOrderOfNoise ? Fit::kLikelyNoise : Fit::kAlike;
  }

  // Then a new sample of the label is what the model is for.
  bool SharesLabel(size_t pair) const {
    if (!pairs_.many_to_one()) return false;
    const std::vector<size_t> members = pairs_.Members(pair);
    return std::ranges::any_of(members, [&](size_t member) {
      return IndexOf(pairs_, Side::kA).FirstEqual(member) != members.front();
    });
  }

  // Whether the cue is accepted. One side that its answer explains is enough.
  bool ExplainOrRepair() {
    Fit fit = Fit::kChance;
    for (const ScreenedCues& side : cues_) fit = std::max(fit, FitOf(side));
    if (fit == Fit::kNoise || options_.plain) return fit == Fit::kNoise;
    const bool new_sample = fit > Fit::kChance && SharesLabel(result_.nearest);

    PoseRange range = model_.memory().poses();
    range.shifts = std::max(range.shifts, options_.max_shift.value_or(kDefaultMaxShift));
    for (const ScreenedCues& side : cues_) {
      const Cells cells(pairs_, side.side);
      const bool picture = cells.grey() || HasRowsAndColumns(pairs_, side.side);
      const bool repairs = picture && model_.memory().is_lookup();
      if (side.values.cols() / cells.bits() <= kTextbookBits || (new_sample && !repairs)) continue;
      if (fit == Fit::kChance && !picture) continue;
      auto [likest, source] =
          (cells.plain() ? Explain : ExplainGreys)(pairs_, side.side, range, side.values.Row(row_));
      if (repairs && likest && SharesLabel(likest->pair)) source = likest;
      if (!source) continue;
      if (!repairs) {
        return !result_.index || pairs_.group(*result_.index) == pairs_.group(source->pair);
      }
      Repair(side.side, *source);
      return true;
    }
    return fit == Fit::kLikelyNoise || new_sample;
  }

  void Repair(Side from, Match source) {
    result_.outcome = Outcome::kStored;
    result_.index = source.pair;
    result_.rounds = 1;
    answers_.other_states[row_] = {};
    if (options_.trace) {
      PerSide<Matrix<float>> start;
      start[from] = Matrix<float>::From(pairs_.bits(from).Rows(source.pair, 1));
      SettleResult run =
          RunRounds(model_.memory(), {start.a, start.b}, from, {.trace = true}).results[0];
      result_.trace = std::move(run.trace);
      result_.start = run.start;
    }
    std::vector<ScreenedCues> posed;
    for (const ScreenedCues& side : cues_) {
      posed.emplace_back(
          side.side == from ? PosedPatterns(pairs_, from, source.pose) : side.patterns,
          side.values.Rows(row_, 1), 0);
    }
    CueDistances distances(pairs_, posed, 0);
    Measure(distances, posed, 0);
  }

  const Model& model_;
  const Pairs& pairs_;
  const RecallOptions& options_;
  std::span<const ScreenedCues> cues_;
  const Answers& answers_;
  size_t row_;
  RecallResult& result_;
  CueDistances distances_;
};

}  // namespace

RecallResult NameState(const Pairs& pairs, Settled& settled, size_t row) {
  SettleResult& run = settled.results[row];
  RecallResult result{.rounds = run.rounds, .trace = std::move(run.trace), .start = run.start};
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

void Diagnose(const Model& model, const RecallOptions& options, std::span<ScreenedCues> cues,
              const Answers& answers) {
  for (size_t row = 0; row < answers.results.size(); ++row)
    Diagnosis(model, options, cues, answers, row).Run();
}

}  // namespace robam
