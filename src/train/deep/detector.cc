// The detectors alone, as step units.
#include "memory/deep/detectors.h"
#include "robam/train.h"

namespace robam {
namespace {

Trained TrainDetector(const TrainingJob& job) {
  const Pairs& pairs = job.pairs;
  const std::vector<size_t> widths = {pairs.width(Side::kA), pairs.size(), pairs.width(Side::kB)};
  return {std::make_shared<DeepMemory>(DetectorLayers(pairs, job.progress), "step"),
          {.facts = {{"widths", std::vector<int64_t>(widths.begin(), widths.end())}},
           .notes = {"This network is lookup written as weights, with one unit for each pair. A "
                     "cue beyond the flips that are proved gets unknown bits."}}};
}

}  // namespace

Method DetectorMethod() {
  return {"detector",
          MemoryKind::kDeep,
          "lookup written as weights of -1 and +1; the best guarantee, and no answer beyond it",
          {},
          TrainDetector};
}

}  // namespace robam
