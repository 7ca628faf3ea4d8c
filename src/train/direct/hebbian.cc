// Kosko's (1988) correlation matrix, with Wang, Cruz and Mulligan's weight for each pair.
#include "core/reject.h"
#include "kernels/threads/stop_scope.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "train/direct/correlation.h"

namespace robam {
namespace {

Trained TrainHebbian(const TrainingJob& job) {
  std::vector<double> weights(job.pairs.size(), 1);
  if (job.options.Has("pair-weights")) weights = job.options.Reals("pair-weights");
  if (weights.size() != job.pairs.size()) {
    Reject("pair-weights has {} values, but there are {} pairs. Give one for each pair",
           weights.size(), job.pairs.size());
  }
  MatrixMemory::Parts parts{.thresholds = GivenThresholds(job.options, job.pairs)};
  const kernels::StopScope stoppable(job.progress.stop_requested);
  parts.weights = CorrelationMatrix(job.pairs, weights);
  return {std::make_shared<MatrixMemory>(std::move(parts)), {.pair_weights = weights}};
}

}  // namespace

Method HebbianMethod() {
  return {"hebbian", MemoryKind::kMatrix, "the textbook sum of outer products",
          WithThresholdOptions(
              {OptionSpec{"pair-weights", OptionType::kReals,
                          "one weight for each pair, such as 14,14,15; by default all 1", "", 0}
                   .As(OptionRole::kPairWeights)}),
          TrainHebbian};
}

}  // namespace robam
