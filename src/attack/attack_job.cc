#include <algorithm>

#include "attack/attack.h"
#include "recall/answerer.h"
#include "recall/recall_options.h"

namespace robam {
namespace {

CompactlyRecalled RecallShown(const Target& target, const CueSet& cues,
                              const Progress& progress = {}) {
  Cues given;
  given[target.from] = cues;
  RecallOptions recall = target.recall;
  recall.keep_refused_states = true;
  return RecallCompactly(target.model, given, recall, progress);
}

double ErrorOfAnswer(const Target& target, const CompactlyRecalled& recalled, size_t row,
                     const CueSet& truth) {
  const Pairs& pairs = target.model.pairs();
  const Side far = Opposite(target.from);
  const Answers answer = recalled.On(pairs, far, row, 1);
  // A partner that is shared leads back to any of its patterns.
  if (far == Side::kA && pairs.many_to_one() && answer.stored[0] && RightAnswers(answer, truth)[0])
    return 0;
  Matrix<float> room;
  return SpaceOf(pairs, far).MeanSquaredDifference(answer.Values(0), truth.Floats(room).Row(0)) +
         !truth.tail(0).empty();
}

CueScore ScoreOf(const Target& target, const RecallResult& result, double error) {
  const bool too_far = result.distance > target.recall.max_distance.value_or(HUGE_VAL);
  return {.output_mse = error,
          .outcome = result.outcome,
          .recalled = error == 0 && result.outcome != Outcome::kInverted && !too_far,
          .accepted = result.index && error == 0,
          .misled = result.index && error != 0};
}

}  // namespace

CueSet Target::Shown(const CueSet& cues) const {
  if (!sign_first) return cues;
  Matrix<float> room;
  auto signs = Matrix<float>::From(cues.Floats(room));
  for (float& value : signs.values()) value = (value > 0) - (value < 0);
  return SpaceOf(model.pairs(), from).CuesOf(signs).WithOriginalsOf(cues);
}

std::vector<CueScore> ScoreTestSet(const Target& target, const CueSet& cues, const CueSet& truths,
                                   const Progress& progress) {
  const CompactlyRecalled recalled = RecallShown(target, target.Shown(cues), progress);
  const std::vector<bool> predicted =
      RightAnswers(PredictionsIn(recalled, target.model.pairs(), Opposite(target.from),
                                 target.recall.max_distance),
                   truths);
  std::vector<CueScore> scores;
  for (size_t row = 0; row < cues.size(); ++row) {
    const double error = ErrorOfAnswer(target, recalled, row, truths.Rows(row, 1));
    scores.push_back(ScoreOf(target, recalled.results[row], error));
    scores.back().recalled = predicted[row];
  }
  return scores;
}

// Where flips of bits are no measure of distance, the worst that so many units can do is known.
Matrix<float> AttackJob::DamagedBy(const Attack& attack) const {
  if (limit.unit != DamageLimit::kFlips || space().is_spelled()) return attack.damage_cues(*this);
  Matrix<float> cues = clean;
  for (size_t row = 0; const std::optional<Neighbour>& rival : space().Rivals(chosen)) {
    const auto units = static_cast<size_t>(limit.sizes[row] / space().cells().flips_per_unit());
    const Steps steps = rival ? space().StepsTowards(chosen[row], rival->index, units) : Steps();
    for (const size_t bit : steps.flips) cues(row, bit) *= -1;
    ++row;
  }
  return cues;
}

std::vector<CueScore> AttackJob::RecallFrom(const Matrix<float>& cues,
                                            std::span<CueScore> plain) const {
  const Space& far = SpaceOf(pairs(), Opposite(target.from));
  const auto score_of = [&](const CompactlyRecalled& recalled, size_t place, size_t row) {
    const RecallResult& result = recalled.results[place];
    const bool right =
        result.settled_on && pairs().group(*result.settled_on) == pairs().group(chosen[row]);
    CueScore score = ScoreOf(
        target, result,
        right ? 0 : ErrorOfAnswer(target, recalled, place, far.AsCues(chosen.subspan(row, 1))));
    score.input_mse =
        space().MeanSquaredDifference(cues.Row(row).first(clean.cols()), clean.Row(row));
    return score;
  };
  const CueSet shown = space().InOwnForm(target.Shown(space().CuesOf(cues)));
  const CompactlyRecalled recalled = RecallShown(target, shown);
  std::vector<CueScore> scores;
  std::vector<size_t> judged;  // Within the certificate, no recall refuses or repairs.
  for (size_t row = 0; row < cues.rows(); ++row) {
    scores.push_back(score_of(recalled, row, row));
    if (!recalled.results[row].guaranteed || pairs().group_count() == 1) judged.push_back(row);
  }
  if (plain.empty()) return scores;
  std::ranges::copy(scores, plain.begin());
  if (judged.empty()) return scores;
  const CompactlyRecalled again = RecallShown(
      {target.model, target.from, WithoutRefusal(target.recall)}, shown.Selected(judged));
  for (size_t place = 0; const size_t row : judged) plain[row] = score_of(again, place++, row);
  return scores;
}

Matrix<float> AttackJob::WorstOf(std::vector<Matrix<float>> candidates) const {
  Matrix<float>& kept = candidates.front();
  std::vector<CueScore> most = RecallFrom(kept);
  for (size_t i = 1; i < candidates.size(); ++i) {
    const std::vector<CueScore> scores = RecallFrom(candidates[i]);
    for (size_t row = 0; row < kept.rows(); ++row) {
      if (!scores[row].WorseThan(most[row])) continue;
      most[row] = scores[row];
      std::ranges::copy(candidates[i].Row(row), kept.Row(row).begin());
    }
  }
  return std::move(kept);
}

}  // namespace robam
