// Wang, Cruz and Mulligan's (1990) multiple training: each pair is added to the matrix a whole
// number of times, so that all are stable. Stability is linear in those numbers, so a linear
// programme either finds them or shows that there are none.
#include "train/shen_cruz/weight_search.h"

namespace robam {
namespace {

Trained TrainMultipleTraining(const TrainingJob& job) {
  tolerance::WeightSearch search(job);
  search.Raise(0);
  return search.Finish(search.WholeWeights(), tolerance::WeightSearch::Aim::kStorage);
}

}  // namespace

Method MultipleTrainingMethod() {
  return {"multiple-training", MemoryKind::kMatrix,
          "small whole pair weights that make every pair stable (Wang, Cruz and Mulligan)",
          tolerance::WithSearchOptions({}), TrainMultipleTraining};
}

}  // namespace robam
