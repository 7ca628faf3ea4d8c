// The two methods whose pair weights come straight from the linear programme.
#include <limits>

#include "train/shen_cruz/weight_search.h"

namespace robam {
namespace {

using Aim = tolerance::WeightSearch::Aim;

template <Aim kAim>
Trained TrainByProgramme(const TrainingJob& job) {
  tolerance::WeightSearch search(job);
  search.Raise(kAim == Aim::kStorage ? 0 : std::numeric_limits<int>::max());
  return search.Finish(search.WholeWeights(), kAim);
}

}  // namespace

// Wang, Cruz and Mulligan's (1990) multiple training: each pair is added to the matrix a whole
// number of times, so that all are stable. Stability is linear in those numbers, so a linear
// programme either finds them or shows that there are none.
Method MultipleTrainingMethod() {
  return {"multiple-training", MemoryKind::kMatrix,
          "small whole pair weights that make every pair stable (Wang, Cruz and Mulligan)",
          tolerance::WithSearchOptions({}), TrainByProgramme<Aim::kStorage>};
}

// The pair weights with the largest well radius: the aim of Shen and Cruz (2003), reached by linear
// programming and with a proof.
Method MaxToleranceMethod() {
  return {"max-tolerance", MemoryKind::kMatrix,
          "the pair weights with the largest well radius, and a proof that none do better",
          tolerance::WithSearchOptions({}), TrainByProgramme<Aim::kBestRadius>};
}

}  // namespace robam
