#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "robam/runtime.h"

namespace robam::margin {

// Reports progress, and remembers whether the user or the time limit has called a halt.
class Budget {
 public:
  Budget(const Progress& progress, std::optional<double> seconds)
      : progress_(progress), seconds_(seconds) {}

  // False once the user has asked to stop, or `share` of the time limit is used.
  [[nodiscard]] bool Continue(std::string_view stage, double done, double total, double share = 1) {
    interrupted_ = interrupted_ || !progress_.Continue(stage, done, total);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    const bool late = seconds_ && elapsed.count() >= share * *seconds_;
    timed_out_ = timed_out_ || late;
    return !interrupted_ && !late;
  }

  bool interrupted() const { return interrupted_; }
  bool timed_out() const { return timed_out_; }
  bool spent() const { return interrupted_ || timed_out_; }

 private:
  const Progress& progress_;
  std::optional<double> seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool interrupted_ = false, timed_out_ = false;
};

}  // namespace robam::margin
