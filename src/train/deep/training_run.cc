#include "train/deep/training_run.h"

#include "kernels/parallel.h"
#include "robam/deep_memory.h"
#include "train/deep/deep_loss.h"

namespace robam {

OptionSpec DeepTimeLimitOption() {
  return {"time-limit", OptionType::kReal,
          "stop after this many seconds with the best model so far; by default there is no limit, "
          "so that a seed fixes the model",
          "", 0};
}

TrainingRun::TrainingRun(const TrainingJob& job) : job_(job) {
  if (job.options.Has("time-limit")) time_limit_seconds_ = job.options.Real("time-limit");
}

bool TrainingRun::Continue(std::string_view stage, double done, double total) {
  if (stopped_) return false;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  summary_.interrupted = !job_.progress.Continue(stage, done, total);
  stopped_ = summary_.interrupted || elapsed.count() >= time_limit_seconds_;
  if (stopped_) {
    summary_.stop_reason = summary_.interrupted ? "interrupted" : "the time limit was reached";
  }
  return !stopped_;
}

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
  DescribeNetwork(best_, patterns, summary_);
  return {std::make_shared<DeepMemory>(std::move(best_)), std::move(summary_)};
}

}  // namespace robam
