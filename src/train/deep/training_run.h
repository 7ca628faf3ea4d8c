// What the iterative deep methods share: when to stop early, and the best weights so far.
#pragma once

#include <limits>

#include "train/budget.h"
#include "train/deep/tied_pass.h"

namespace robam {

// Notices when the wrong bits have stopped falling: a check is idle unless it finds 3% fewer.
class WrongBitTrend {
 public:
  void Add(size_t wrong_bits) {
    ++idle_checks_;
    if (wrong_bits >= to_beat_) return;
    to_beat_ = 0.97 * wrong_bits;
    idle_checks_ = 0;
  }
  int64_t idle_checks() const { return idle_checks_; }

 private:
  double to_beat_ = std::numeric_limits<double>::infinity();
  int64_t idle_checks_ = 0;
};

class TrainingRun {
 public:
  explicit TrainingRun(const TrainingJob& job) : job_(job), budget_(job) {}

  // Reports progress. False once the caller or the time limit has ended the run, which the
  // summary then says.
  [[nodiscard]] bool Continue(std::string_view stage, double done, double total) {
    return !stopped() && budget_.Continue(stage, done, total);
  }
  // As TimeBudget::Run.
  [[nodiscard]] bool Run(const std::function<void()>& step) { return budget_.Run(step); }
  bool stopped() const { return budget_.spent(); }

  // Keeps `layers` if they have fewer wrong bits than any before, or as few and a lower loss.
  bool Offer(const Layers<float>& layers, size_t wrong_bits, double loss);
  void Keep(const Layers<float>& layers);
  size_t fewest_wrong_bits() const { return best_score_.first; }

  Summary& summary() { return summary_; }
  // The weights kept, under any guard that was asked for, with their description added to the
  // summary. Throws Interrupted if the run was cut short before any were kept.
  Trained Finish(const PerSide<Matrix<float>>& patterns);

 private:
  const TrainingJob& job_;
  TimeBudget budget_;
  Layers<float> best_;
  std::pair<size_t, double> best_score_{std::numeric_limits<size_t>::max(), 0};
  Summary summary_;
};

}  // namespace robam
