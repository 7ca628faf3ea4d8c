// Memories that the caller supplies, as functions from cues to answers.
#include <algorithm>

#include "attack/attack.h"
#include "core/reject.h"

namespace robam {

std::vector<CueScore> ScoreOwnMemory(const Target& target, const CueSet& cues,
                                     const CueSet& truths) {
  const Pairs& pairs = target.model.pairs();
  const Space& far = SpaceOf(pairs, Opposite(target.from));
  Matrix<float> room, truth_room;
  const Matrix<float> given =
      target.own->answer(pairs, target.from, target.Shown(cues).Floats(room));
  if (given.rows() != cues.size() || given.cols() != truths.width()) {
    Reject("the method gave {} answers of {} values, but there are {} cues, and side {} has {}",
           given.rows(), given.cols(), cues.size(), SideName(far.side()), truths.width());
  }
  const CueSet rounded = far.Rounded(far.CuesOf(given));
  std::vector<CueScore> scores(cues.size());
  for (size_t row = 0; row < scores.size(); ++row) {
    const CueSet answer = rounded.Rows(row, 1), truth = truths.Rows(row, 1);
    const double known = answer.KnownShare(0);
    const auto [pair, distance] = far.SearchOf(answer)->NearestTo(0, {}).kept().front();
    const bool stored = known == 1 && (distance == 0 || distance <= far.Tolerance(pair));
    const double error =
        far.MeanSquaredDifference(answer.Floats(room).Row(0), truth.Floats(truth_room).Row(0));
    const std::optional<double> most = target.own->most_error;
    const bool right = most ? known == 1 && error * far.cell_count() <= *most
                            : stored && RightAnswers({pairs, far.side(), {pair}}, truth).front();
    scores[row] = {.output_mse = error,
                   .outcome = stored       ? Outcome::kStored
                              : known == 0 ? Outcome::kNoMatch
                              : known < 1  ? Outcome::kAmbiguous
                                           : Outcome::kSpurious,
                   .recalled = right,
                   .accepted = stored && right,
                   .misled = stored && !right};
  }
  return scores;
}

}  // namespace robam
