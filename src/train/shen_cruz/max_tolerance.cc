// The pair weights with the largest well radius: the aim of Shen and Cruz (2003), reached by linear
// programming and with a proof.
#include <limits>

#include "train/shen_cruz/weight_search.h"

namespace robam {
namespace {

Trained TrainMaxTolerance(const TrainingJob& job) {
  tolerance::WeightSearch search(job);
  search.Raise(std::numeric_limits<int>::max());
  return search.Finish(search.WholeWeights(), tolerance::WeightSearch::Aim::kBestRadius);
}

}  // namespace

Method MaxToleranceMethod() {
  return {"max-tolerance", MemoryKind::kMatrix,
          "the pair weights with the largest well radius, and a proof that none do better",
          tolerance::WithSearchOptions({}), TrainMaxTolerance};
}

}  // namespace robam
