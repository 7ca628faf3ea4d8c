#include "robam/exponential_memory.h"
#include "robam/train.h"

namespace robam {
namespace {

Trained TrainExponential(const TrainingJob& job) {
  std::optional<double> beta;
  if (job.options.Has("beta")) beta = job.options.Real("beta");
  return {std::make_shared<ExponentialMemory>(job.pairs, beta)};
}

}  // namespace

Method ExponentialMethod() {
  return {"exponential",
          MemoryKind::kExponential,
          "keeps the patterns and looks up the nearest; stores any distinct pairs",
          {{"beta", OptionType::kReal,
            "sharpness of the softmax, for study; by default its limit, nearest-neighbour lookup"}},
          TrainExponential};
}

}  // namespace robam
