#include <algorithm>

#include "attack/attack.h"
#include "recall/answerer.h"

namespace robam {

CueSet Target::Shown(const CueSet& cues) const {
  if (!sign_first) return cues;
  Matrix<float> room;
  auto signs = Matrix<float>::From(cues.Floats(room));
  for (float& value : signs.values()) value = (value > 0) - (value < 0);
  return SpaceOf(model.pairs(), from).CuesOf(signs).WithOriginalsOf(cues);
}

std::vector<CueScore> ScoreCues(const Target& target, const CueSet& cues, const CueSet& truths,
                                bool test_set, const Progress& progress) {
  const Pairs& pairs = target.model.pairs();
  const Side far = Opposite(target.from);
  Matrix<float> room;
  Cues given;
  given[target.from] = target.Shown(cues);
  RecallOptions recall = target.recall;
  recall.keep_refused_states = true;
  const CompactlyRecalled recalled = RecallCompactly(target.model, given, recall, progress);
  const Answers answers = recalled.On(pairs, far);
  std::vector<bool> predicted;
  if (test_set)
    predicted = RightAnswers(PredictionsIn(recalled, pairs, far, recall.max_distance), truths);
  std::vector<CueScore> scores(cues.size());
  for (size_t row = 0; row < cues.size(); ++row) {
    const RecallResult& result = recalled.results[row];
    const CueSet truth = truths.Rows(row, 1);
    double error =
        SpaceOf(pairs, far).MeanSquaredDifference(answers.Values(row), truth.Floats(room).Row(0)) +
        !truth.tail(0).empty();
    // A partner that is shared leads back to any of its patterns.
    if (far == Side::kA && pairs.many_to_one() && answers.stored[row] &&
        RightAnswers(recalled.On(pairs, far, row, 1), truth).front()) {
      error = 0;
    }
    const bool too_far = result.distance > recall.max_distance.value_or(HUGE_VAL);
    scores[row] = {.output_mse = error,
                   .outcome = result.outcome,
                   .recalled = test_set
                                   ? predicted[row]
                                   : error == 0 && result.outcome != Outcome::kInverted && !too_far,
                   .accepted = result.index && error == 0,
                   .misled = result.index && error != 0};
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

std::vector<CueScore> AttackJob::RecallFrom(const Matrix<float>& cues) const {
  std::vector<CueScore> scores = ScoreCues(target, space().CuesOf(cues),
                                           SpaceOf(pairs(), Opposite(target.from)).AsCues(chosen));
  for (size_t row = 0; row < cues.rows(); ++row)
    scores[row].input_mse =
        space().MeanSquaredDifference(cues.Row(row).first(clean.cols()), clean.Row(row));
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
