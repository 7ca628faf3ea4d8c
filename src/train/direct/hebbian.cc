// Kosko's (1988) correlation matrix, with Wang, Cruz and Mulligan's weight for each pair.
#include "core/reject.h"
#include "kernels/threads/stop_scope.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "train/direct/correlation.h"

namespace robam {
namespace {

Trained TrainCorrelation(const TrainingJob& job, bool no_diagonal) {
  std::vector<double> weights(job.pairs.size(), 1);
  if (job.options.Has("pair-weights")) weights = job.options.Reals("pair-weights");
  if (weights.size() != job.pairs.size()) {
    Reject("pair-weights has {} values, but there are {} pairs. Give one for each pair",
           weights.size(), job.pairs.size());
  }
  MatrixMemory::Parts parts{.thresholds = GivenThresholds(job.options, job.pairs)};
  const kernels::StopScope stoppable(job.progress.stop_requested);
  parts.weights = CorrelationMatrix(job.pairs, weights);
  Summary summary{.pair_weights = weights};
  if (no_diagonal && job.pairs.patterns(Side::kA).bits == job.pairs.patterns(Side::kB).bits) {
    for (size_t k = 0; k < parts.weights.rows(); ++k) parts.weights(k, k) = 0;
  } else if (no_diagonal) {
    summary.notes = {
        "Side B is not side A, so no unit feeds itself, and this is the Hebbian rule."};
  }
  return {std::make_shared<MatrixMemory>(std::move(parts)), std::move(summary)};
}

}  // namespace

Method HebbianMethod() {
  return {"hebbian", MemoryKind::kMatrix, "the textbook sum of outer products",
          WithThresholdOptions(
              {OptionSpec{"pair-weights", OptionType::kReals,
                          "one weight for each pair, such as 14,14,15; by default all 1", "", 0}
                   .As(OptionRole::kPairWeights)}),
          [](const TrainingJob& job) { return TrainCorrelation(job, false); }};
}

// Hopfield (1982), with all units updated at once.
Method HopfieldMethod() {
  return {"hopfield", MemoryKind::kMatrix,
          "the same for patterns that are their own partners, with no diagonal",
          HebbianMethod().options,
          [](const TrainingJob& job) { return TrainCorrelation(job, true); }};
}

}  // namespace robam
