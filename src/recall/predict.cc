#include "robam/classify.h"

#include <algorithm>

#include "core/reject.h"
#include "recall/answerer.h"
#include "recall/recall_options.h"

namespace robam {
namespace {

size_t PairWithNearestCode(const Space& space, const std::vector<int8_t>& state, size_t preferred) {
  const auto search = space.SearchOf(MatrixView(state.data(), 1, state.size()));
  const Neighbour nearest = search->NearestTo(0, {}).kept().front();
  return nearest.distance < search->Distance(0, preferred) ? nearest.index : preferred;
}

}  // namespace

bool PredictsStored(const Pairs& pairs, Side side) {
  return std::ranges::count(DamagedSides(pairs), side) == 0 || !SpaceOf(pairs, side).has_blends();
}

Answers PredictionsIn(const CompactlyRecalled& recalled, const Pairs& pairs, Side side,
                      std::optional<double> max_distance) {
  Answers answers = recalled.On(pairs, side);
  const bool stored = PredictsStored(pairs, side);
  for (size_t cue = 0; cue < answers.size(); ++cue) {
    const RecallResult& result = recalled.results[cue];
    std::optional<size_t>& pair = answers.stored[cue];
    if (stored && !pair)
      pair = PairWithNearestCode(SpaceOf(pairs, side), answers.Bits(cue), result.nearest);
    const bool measured = !pair || pairs.group(*pair) == pairs.group(result.nearest);
    if (!max_distance || (measured && result.distance <= *max_distance)) continue;
    pair.reset();
    answers.others[cue].clear();
  }
  return answers;
}

Answers Predict(const Model& model, const CueSet& cues, RecallOptions options,
                const Progress& progress) {
  CheckRecall(model, {.a = cues}, options);
  options.top.reset();
  options.within.reset();
  options.trace = false;
  return AnswererOf(model, options)->Predict(cues, progress);
}

std::vector<std::optional<size_t>> Classify(const Model& model, const CueSet& cues,
                                            const RecallOptions& options,
                                            const Progress& progress) {
  if (DamagedSides(model.pairs()).size() > 1)
    Reject("side B holds patterns, so there is no label to choose. Use recall");
  return Predict(model, cues, options, progress).stored;
}

}  // namespace robam
