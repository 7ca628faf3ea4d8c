#include "recall/diagnosis.h"

#include <algorithm>

#include "model/strangers.h"
#include "recall/rounds.h"
#include "search/poses.h"
#include "verdict/cover.h"
#include "verdict/outlines.h"

namespace robam {
namespace {

// What the cue on one side says of the memory's answer. It points into the cue's Evidence.
struct Finding {
  bool supports = false;
  // The verdict accepts a pattern that is about as near as any negative. Stripes that have moved
  // are like their own negative.
  bool rules_out_negative = false;
  // Where a lookup would rather have it: if that is accepted, or else as its best guess.
  const Opinion *repair = nullptr, *guess = nullptr;
};

// Of one batch.
class Diagnosis {
 public:
  Diagnosis(const Model& model, const RecallOptions& options, const Answerer& answerer,
            std::span<const SearchedCues> sides, std::span<const SideRule> rules,
            const Outputs& outputs)
      : model_(model),
        pairs_(model.pairs()),
        options_(options),
        answerer_(answerer),
        sides_(sides),
        rules_(rules),
        outputs_(outputs),
        cover_{sides.front().space} {
    if (model.certified()) cover_.proved = &model.certificate().from[cover_.space.side()];
    if (sides.size() == 1) return;
    joint_ = JointSearch(pairs_, *sides[0].search, *sides[1].search);
    joint_standings_ = joint_->Nearest(kWithRival);
  }

  void Run() {
    if (options_.use_certificate && !joint_) cover_.Prepare(sides_.front().standings);
    for (size_t row = 0; row < outputs_.results.size(); ++row) Conclude(row);
    // The search for the standings has listed the top of one side.
    if (!options_.within && !(options_.top && joint_)) return;
    const Wanted listed{options_.top.value_or(SIZE_MAX), options_.within.value_or(HUGE_VAL)};
    for (size_t row = 0; const Shortlist& list : search().Nearest(listed))
      outputs_.results[row++].neighbours.assign(list.kept().begin(), list.kept().end());
  }

 private:
  const Search& search() const { return joint_ ? *joint_ : *sides_.front().search; }
  std::span<const Neighbour> standing(size_t row) const {
    return (joint_ ? joint_standings_ : sides_.front().standings)[row].kept();
  }

  void Conclude(size_t row) {
    RecallResult& result = outputs_.results[row];
    result.settled_on = result.index;
    Measure(result, search(), row, standing(row));
    const std::optional<double> covered = options_.use_certificate ? CoveredAt(row) : std::nullopt;
    result.guaranteed = covered.has_value();
    // With no rival the radius takes in every cue, so there it says nothing about a match.
    if (!covered || pairs_.group_count() == 1) {
      Judge(row);
    } else if (const Calibration* calibration = rules_.front().calibration) {
      result.doubt = calibration->Doubt(CoveredScore(*covered));
    }
    if (result.outcome != Outcome::kInverted && options_.max_distance &&
        result.distance > *options_.max_distance) {
      Refuse(row, Outcome::kNoMatch);
    }
  }

  // Fills in all that follows from the answer, or from having none.
  void Measure(RecallResult& result, const Search& search, size_t row,
               std::span<const Neighbour> nearest, std::optional<size_t> likeliest = {}) const {
    result.nearest = result.index.value_or(likeliest.value_or(nearest.front().index));
    result.distance = result.nearest == nearest.front().index
                          ? nearest.front().distance
                          : search.Distance(row, result.nearest);
    result.pose = search.PoseOf(row, result.nearest);
    if (const std::optional<Neighbour> rival = RivalAmong(pairs_, nearest, result.nearest)) {
      result.runner_up = rival->index;
      result.gap = rival->distance - result.distance;
    }
  }

  // A cue within some pair's radius ends on that pair's partner, so only those pairs are tried.
  std::optional<double> CoveredAt(size_t row) const {
    const RecallResult& result = outputs_.results[row];
    if (!result.index) return std::nullopt;
    if (!joint_) {
      return cover_.DistanceWithin(sides_[0].cues, row, search(), {result.nearest, result.distance},
                                   RivalAmong(pairs_, standing(row), result.nearest));
    }
    const Certificate& certificate = model_.certificate();
    for (const size_t pair : pairs_.Members(*result.index)) {
      // The least flips leave labels out, so the wrong label could lie within them.
      const auto is_within = [&](const SearchedCues& side) {
        return side.space.IsInReach(side.cues, row) && side.cues.original(row) == nullptr &&
               side.search->Distance(row, pair) <= certificate.from[side.space.side()].Radius(pair);
      };
      const auto is_blank = [&](const SearchedCues& side) {
        return side.space.IsBlank(side.cues, row, pair);
      };
      if (!std::ranges::all_of(sides_, is_within) || std::ranges::all_of(sides_, is_blank))
        continue;
      const double distance = joint_->Distance(row, pair);
      if (distance <= certificate.LeastRadius()) return distance;
    }
    return std::nullopt;
  }

  // One side that supports the answer is enough.
  void Judge(size_t row) {
    PerSide<Evidence> evidence;  // Both are in the order of `sides_`.
    PerSide<Finding> findings;
    findings.a = FindingOn(0, row, evidence.a);
    if (joint_) findings.b = FindingOn(1, row, evidence.b);
    Decide(row, findings, evidence);
    const bool second = joint_ && !findings.a.supports && !findings.a.repair;
    Place(row, sides_[second], second ? evidence.b : evidence.a);
  }

  // Says how a picture lies on its nearest pattern.
  void Place(size_t row, const SearchedCues& side, const Evidence& evidence) {
    RecallResult& result = outputs_.results[row];
    const Original* original = side.cues.original(row);
    const std::optional<Opinion>& outlines = evidence.opinions[kOutlineView];
    if (original != nullptr && outlines && result.outcome == Outcome::kNoMatch)
      Measure(result, search(), row, standing(row), outlines->nearest.index);
    const bool seen = outlines &&
                      pairs_.group(outlines->nearest.index) == pairs_.group(result.nearest) &&
                      (original != nullptr || outlines->misfit.score < 2 * kLoosestOutlineLimit);
    const double scale = seen ? outlines->scale : original != nullptr ? original->scale : 1;
    result.scale = std::round(100 * scale) / 100;
    result.degrees = seen ? static_cast<int>(std::lround(outlines->degrees)) : 0;
  }

  void Decide(size_t row, const PerSide<Finding>& findings, const PerSide<Evidence>& evidence) {
    const auto is_negative = [&](const SearchedCues& side) {
      const size_t which = &side - sides_.data();
      return IsNegative(side, rules_[which], row, which == 0 ? evidence.a : evidence.b,
                        model_.memory().poses());
    };
    const auto says_nothing = [&](const SearchedCues& side) {
      return side.cues.KnownShare(row) == 0;
    };
    const auto refuse = [&](Outcome outcome) {
      Refuse(row, outcome);
      if (!joint_ && answerer_.IsProvisional(sides_[0], row))
        outputs_.results[row].settled_on.reset();
    };
    const bool explained = findings.a.rules_out_negative || findings.b.rules_out_negative;
    if (!explained && std::ranges::any_of(sides_, is_negative) &&
        std::ranges::all_of(sides_, [&](auto& side) {
          return sides_.size() == 1 || says_nothing(side) || is_negative(side);
        })) {
      return refuse(Outcome::kInverted);
    }
    if (findings.a.supports || findings.b.supports) return;
    if (findings.a.repair) return Repair(row, sides_.front(), *findings.a.repair);
    if (findings.b.repair) return Repair(row, sides_.back(), *findings.b.repair);
    refuse(Outcome::kNoMatch);
    if (options_.keep_refused_states && findings.a.guess && !joint_)
      outputs_.results[row].settled_on = findings.a.guess->nearest.index;
  }

  Finding FindingOn(size_t which, size_t row, Evidence& evidence) const {
    const auto& [space, cues, search, standings] = sides_[which];
    const SideRule& rule = rules_[which];
    RecallResult& result = outputs_.results[row];
    if (!rule.examiner) return {BeatsChance(sides_[which], row, result.nearest)};

    evidence = rule.examiner->Examine(cues, row, *search, standings[row].kept());
    const Judgement verdict = JudgementOn(evidence, space, rule.calibration->limits);
    result.doubt = std::fmin(result.doubt, rule.calibration->Doubt(verdict.score));
    if (rule.textbook) return {cues.KnownShare(row) > 0};
    const bool repairs = answerer_.Repairs(space);
    if (!(verdict.score < rule.threshold)) return {.guess = repairs ? verdict.guess : nullptr};

    const Opinion& best = *verdict.best;
    const bool rules_out_negative =
        cues.original(row) == nullptr &&
        space.Overlap(best.nearest.distance) > -0.8 * space.Overlap(standings[row].farthest);
    // A cue halfway between two patterns is explained by the two, and is rightly ambiguous.
    if (best.tied)
      return {search->Distance(row, result.nearest) == best.nearest.distance, rules_out_negative};
    if (!repairs) {
      // A result that is no stored pair has its own outcome, which promises nothing.
      return {!result.index || pairs_.group(*result.index) == pairs_.group(best.nearest.index),
              rules_out_negative};
    }
    return {result.index == best.nearest.index && search->PoseOf(row, *result.index) == best.pose,
            rules_out_negative, &best};
  }

  // Of the cue to a pair. A result that is no stored pair is partly an echo of the cue, so likeness
  // to that would show nothing.
  bool BeatsChance(const SearchedCues& side, size_t row, size_t pair) const {
    if (side.cues.KnownShare(row) == 0) return false;
    const PoseRange poses = RangeOnSide(pairs_, side.space.side(), model_.memory().poses());
    if (!poses.moves()) return side.space.BeatsChance(side.cues, row, pair, pairs_.size());
    const Pose pose = side.search->PoseOf(row, pair);
    return side.search->Distance(row, pair) == 0 ||
           side.space.BeatsChance(
               MovedBack(pairs_, side.space.side(), side.cues.Rows(row, 1), {&pose, 1}), 0, pair,
               1.0 * pairs_.size() * PosesIn(poses).size());
  }

  void Refuse(size_t row, Outcome outcome) {
    RecallResult& result = outputs_.results[row];
    // A state that is itself a stored pair's negative cannot be taken for an answer.
    if (!options_.keep_refused_states && (result.index || outcome == Outcome::kNoMatch)) {
      outputs_.other_states[row] = {};
      result.settled_on.reset();
    }
    result.outcome = outcome;
    result.guaranteed = false;
    if (std::exchange(result.index, std::nullopt)) Measure(result, search(), row, standing(row));
  }

  void Repair(size_t row, const SearchedCues& from, const Opinion& source) {
    RecallResult& result = outputs_.results[row];
    const size_t pair = source.nearest.index;
    result.outcome = Outcome::kStored;
    result.index = result.settled_on = pair;
    result.rounds = 1;
    outputs_.other_states[row] = {};
    if (options_.trace) {
      Matrix<float> room;
      States start;
      const CueSet repaired = from.space.AsCues({&pair, 1});
      start[from.space.side()] = repaired.Floats(room);
      SettleResult run =
          RunRounds(model_.memory(), start, from.space.side(), {.trace = true}).results[0];
      result.trace = std::move(run.trace);
      result.start = run.start;
    }
    if (source.pose == Pose{} && !joint_ && !model_.memory().poses().moves())
      return Measure(result, search(), row, standing(row));
    std::vector<std::unique_ptr<Search>> posed;
    for (const SearchedCues& side : sides_) {
      const CueSet cue = side.cues.Rows(row, 1);
      posed.push_back(&side == &from ? side.space.SearchOf(cue, std::vector{source.pose})
                                     : side.space.SearchOf(cue, model_.memory().poses()));
    }
    if (joint_) posed.push_back(JointSearch(pairs_, *posed[0], *posed[1]));
    Measure(result, *posed.back(), 0, posed.back()->NearestTo(0, kWithRival).kept());
  }

  const Model& model_;
  const Pairs& pairs_;
  const RecallOptions& options_;
  const Answerer& answerer_;
  std::span<const SearchedCues> sides_;
  std::span<const SideRule> rules_;
  const Outputs& outputs_;
  Cover cover_;
  std::unique_ptr<Search> joint_;  // With cues on both sides.
  std::vector<Shortlist> joint_standings_;
};

}  // namespace

SideRule::SideRule(const Model& model, Side side, const RecallOptions& options,
                   const Progress& progress) {
  if (options.plain || std::ranges::count(DamagedSides(model.pairs()), side) == 0) return;
  calibration = &model.calibration(side, progress);
  examiner.emplace(SpaceOf(model.pairs(), side), model.memory().poses(),
                   options.max_shift.value_or(kDefaultMaxShift),
                   calibration->limits[kNearestView] < HUGE_VAL);
  threshold = ThresholdOf(model, side, options.strangers, progress);
  textbook = IsTextbook(model, side, options.strangers);
}

Wanted SideRule::wanted() const {
  Wanted wanted = examiner ? examiner->wanted() : kWithRival;
  wanted.farthest = true;
  return wanted;
}

void Diagnose(const Model& model, const RecallOptions& options, const Answerer& answerer,
              std::span<const SearchedCues> sides, std::span<const SideRule> rules,
              const Outputs& outputs) {
  Diagnosis(model, options, answerer, sides, rules, outputs).Run();
}

}  // namespace robam
