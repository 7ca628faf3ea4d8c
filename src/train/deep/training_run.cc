#include "train/deep/training_run.h"

#include "kernels/threads/parallel.h"
#include "robam/deep_memory.h"
#include "train/deep/deep_loss.h"
#include "train/deep/guard.h"

namespace robam {

bool TrainingRun::Offer(const Layers<float>& layers, size_t wrong_bits, double loss) {
  const std::pair score(wrong_bits, loss);
  if (!(score < best_score_)) return false;
  best_score_ = score;
  Keep(layers);
  return true;
}

void TrainingRun::Keep(const Layers<float>& layers) {
  best_.resize(layers.size());
  kernels::ParallelFor(layers.size(), 1, [&](size_t k, size_t /*end*/) { best_[k] = layers[k]; });
}

Trained TrainingRun::Finish(const PerSide<Matrix<float>>& patterns) {
  if (best_.empty()) throw Interrupted();
  budget_.Explain(summary_);
  DescribeNetwork(best_, patterns, summary_);
  Trained trained{std::make_shared<DeepMemory>(std::move(best_)), std::move(summary_)};
  return job_.options.Flag("guard") ? WithGuard(std::move(trained), job_.pairs) : trained;
}

}  // namespace robam
