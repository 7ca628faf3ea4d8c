#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "robam/train.h"

namespace robam {

// The option that a Budget reads.
inline OptionSpec TimeLimitOption() {
  return {"time-limit", OptionType::kReal,
          "seconds after which the best weights so far are kept; by default no limit, so that a "
          "seed fixes the model",
          "", 0};
}

// Reports progress, and remembers whether the user or the time limit has called a halt.
class Budget {
 public:
  explicit Budget(const TrainingJob& job) : progress_(job.progress) {
    if (job.options.Has("time-limit")) seconds_ = job.options.Real("time-limit");
  }

  // False once the user has asked to stop, or `share` of the time limit is used.
  [[nodiscard]] bool Continue(std::string_view stage, double done, double total, double share = 1) {
    interrupted_ = interrupted_ || !progress_.Continue(stage, done, total);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    const bool late = seconds_ && elapsed.count() >= share * *seconds_;
    timed_out_ = timed_out_ || late;
    return !interrupted_ && !late;
  }

  bool interrupted() const { return interrupted_; }
  bool spent() const { return interrupted_ || timed_out_; }
  // For a summary, once spent.
  const char* stop_reason() const {
    return interrupted_ ? "interrupted" : "reached the time limit";
  }

 private:
  const Progress& progress_;
  std::optional<double> seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool interrupted_ = false, timed_out_ = false;
};

}  // namespace robam
