#include "train/deep/rotation/leaning.h"

#include <algorithm>
#include <cmath>

#include "kernels/passes/lane_sum.h"
#include "kernels/threads/parallel.h"

namespace robam {
namespace {

// Until then most of the error is the random start's, and says nothing of which bits are weak.
constexpr int64_t kEpochsBeforeLeaning = 2;
// The hidden signals take about this long to follow a change.
constexpr int64_t kEpochsToSettle = 3;
constexpr float kBackOff = 0.7F;
// Under a lower goal, bits hover about zero.
constexpr float kLeastGoal = 0.12F;
// A bit that cannot be mended must not take the whole rotation for itself.
constexpr float kLargestTarget = 9;
// A target that is let go at once lets its bit go wrong again.
constexpr float kFastestRelease = 0.2F;

}  // namespace

void Leaning::Update(MatrixView<const float> fields, MatrixView<float> targets) const {
  if (step_ == 0 || epochs_ < kEpochsBeforeLeaning) return;
  kernels::ForEachRow(fields.rows(), [&](size_t row) {
    const float* field = fields.Row(row).data();
    const std::span<float> target = targets.Row(row);
    const float typical =
        kernels::LaneSum(target.size(), [&](size_t i) { return std::abs(field[i]); }) /
        target.size();
    if (!(typical > 0)) return;
    for (size_t i = 0; i < target.size(); ++i) {
      const float bit = std::copysign(1.0F, target[i]);
      const float gap = std::max(goal_ - bit * field[i] / typical, -kFastestRelease);
      target[i] = bit * std::clamp(bit * target[i] + step_ * gap, 1.0F, kLargestTarget);
    }
  });
}

// A goal beyond the network's reach makes targets grow everywhere, and wrong bits with them. So the
// goal gives way first, and the step only if they still run away.
void Leaning::Observe(size_t wrong_bits) {
  const bool stalled = wrong_bits > 0.95 * previous_;
  previous_ = wrong_bits;
  fewest_ = std::min(fewest_, wrong_bits);
  if (++epochs_ < last_change_ + kEpochsToSettle || !stalled) return;
  last_change_ = epochs_;
  if (goal_ == kLeastGoal && wrong_bits > 2 * fewest_ + 50) step_ *= kBackOff;
  goal_ = std::max(kLeastGoal, kBackOff * goal_);
}

}  // namespace robam
