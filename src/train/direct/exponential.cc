#include "core/reject.h"
#include "core/text.h"
#include "robam/exponential_memory.h"
#include "robam/train.h"
#include "search/posed_rivals.h"

namespace robam {
namespace {

// Such a pattern is recalled like any other, but nothing says which way up it was.
Summary ReportOwnTurns(const Pairs& pairs, PoseRange poses) {
  Summary summary;
  for (const Side side : kSides) {
    const PoseRange range = RangeOnSide(pairs, side, poses);
    if (!range.turns) continue;
    std::vector<int64_t> unsure;
    std::vector<std::string> names;
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      if (!IsNearItsOwnTurn(pairs, side, range, pair)) continue;
      unsure.push_back(pair);
      if (names.size() < 20) names.push_back(pairs.Label(pair));
    }
    if (unsure.empty()) continue;
    summary.notes.push_back(
        fmt::format("On side {}, {} of the patterns {} near {} own turn, so recall's `turns` is "
                    "unsure for: {}{}.",
                    SideName(side), unsure.size(), unsure.size() == 1 ? "is" : "are",
                    unsure.size() == 1 ? "its" : "their", Join(names),
                    names.size() < unsure.size() ? " and more" : ""));
    summary.facts.emplace_back(side == Side::kA ? "near_own_turn_a" : "near_own_turn_b",
                               std::move(unsure));
  }
  return summary;
}

Trained TrainExponential(const TrainingJob& job) {
  const PoseRange poses{
      job.options.Has("shifts") ? static_cast<int>(job.options.Integer("shifts")) : 0,
      job.options.Flag("turns")};
  if (!job.options.Has("beta")) {
    return {std::make_shared<ExponentialMemory>(job.pairs, poses),
            ReportOwnTurns(job.pairs, poses)};
  }
  if (poses.moves()) Reject("shifts and turns are for nearest-neighbour lookup. Leave out beta");
  return {std::make_shared<ExponentialMemory>(job.pairs, job.options.Real("beta"))};
}

}  // namespace

Method ExponentialMethod() {
  return {"exponential",
          MemoryKind::kExponential,
          "keeps the patterns and looks up the nearest; stores any distinct pairs",
          {{"beta", OptionType::kReal,
            "sharpness of the softmax, for study; by default its limit, nearest-neighbour lookup"},
           {"shifts", OptionType::kInteger,
            "also look up, and certify, each picture moved by up to so many pixels along each axis",
            "", 0, kMaxShift},
           {"turns", OptionType::kFlag, "likewise for the quarter turns of a square picture"}},
          TrainExponential};
}

}  // namespace robam
