#pragma once

#include <chrono>
#include <functional>
#include <limits>
#include <string_view>

#include "kernels/threads/stop_scope.h"
#include "robam/train.h"

namespace robam {

// The option that a TimeBudget reads.
inline OptionSpec TimeLimitOption() {
  return {"time-limit", OptionType::kReal,
          "seconds after which the best weights so far are kept; by default no limit, so that a "
          "seed fixes the model",
          "", 0};
}

// Reports progress, and remembers whether the user or the time limit has called a halt.
class TimeBudget {
 public:
  explicit TimeBudget(const TrainingJob& job) : progress_(job.progress) {
    if (job.options.Has("time-limit")) seconds_ = job.options.Real("time-limit");
  }

  // False once the user has asked to stop, or `share` of the time limit is used.
  [[nodiscard]] bool Continue(std::string_view stage, double done, double total, double share = 1) {
    interrupted_ = interrupted_ || !progress_.Continue(stage, done, total);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    const bool late = elapsed.count() >= share * seconds_;
    timed_out_ = timed_out_ || late;
    return !interrupted_ && !late;
  }

  // Runs a step that reports no progress. False if a request to stop cut it short, which may leave
  // what it was changing in any state.
  [[nodiscard]] bool Run(const std::function<void()>& step) {
    try {
      const kernels::StopScope scope(progress_.stop_requested);
      step();
      return true;
    } catch (const Interrupted&) {
      interrupted_ = true;
      return false;
    }
  }

  bool interrupted() const { return interrupted_; }
  bool spent() const { return interrupted_ || timed_out_; }
  // Once spent, makes the summary say so.
  void Explain(Summary& summary) const {
    if (!spent()) return;
    summary.stop_cause = interrupted_ ? StopCause::kInterrupted : StopCause::kTimeLimit;
    summary.stop_reason = interrupted_ ? "interrupted" : "reached the time limit";
  }

 private:
  const Progress& progress_;
  double seconds_ = std::numeric_limits<double>::infinity();
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool interrupted_ = false, timed_out_ = false;
};

}  // namespace robam
