// Gradient ascent on losses that, unlike the squared error, rise as recall comes nearer to failing.
#include <algorithm>
#include <cmath>

#include "attack/perturb.h"
#include "kernels/passes/lane_sum.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

// Spends the budget over several steps, taking the gradient again at each.
Matrix<float> Ascend(const AttackJob& job, const Memory::LossSlope& slope,
                     const Matrix<float>& rivals) {
  constexpr int kSteps = 12;
  Matrix<float> cues = job.clean;
  const bool by_flips = job.limit.unit == DamageLimit::kFlips;
  const int steps = by_flips ? std::min<double>(kSteps, std::ranges::max(job.limit.sizes)) : kSteps;
  for (int i = 0; i < steps; ++i) {
    const Matrix<float> directions =
        AscentDirections(job.memory().Gradient(job.target.from, cues, slope), rivals);
    std::vector<double> sizes = job.limit.sizes;
    if (by_flips) {
      // A cue with fewer flips than steps gets one at each, whatever the rest of its batch has.
      for (double& size : sizes) {
        size = std::min(size, std::ceil(std::max<double>(size, kSteps) * (i + 1) / kSteps));
      }
      FlipUpTo(job, directions, sizes, cues);
    } else {
      // The first steps cross the whole box, and the last refine.
      for (double& size : sizes) size *= 1 - static_cast<double>(i) / kSteps;
      StepWithinEps(job, directions, sizes, cues);
    }
  }
  return cues;
}

// The slope of field . (rival's partner - own partner), where the rival is the pair that `scores`
// ranks highest. With no rival, the partner's negative stands in.
void TowardsRival(const AttackJob& job, const Matrix<float>& scores, MatrixView<float> slopes) {
  const Pairs& pairs = job.pairs();
  const Matrix<int8_t>& partners = pairs.bits(Opposite(job.target.from));
  for (size_t row = 0; row < slopes.rows(); ++row) {
    const auto rival = BestRival(pairs, job.chosen[row], scores.Row(row));
    const auto own = job.Partner(row);
    for (size_t k = 0; k < own.size(); ++k) {
      slopes(row, k) = (rival ? partners(*rival, k) : -own[k]) - own[k];
    }
  }
}

// The rival that leads at the clean cue is not always the easiest to reach, so this also aims at
// the one that is nearest on the cue's own side.
Matrix<float> AscendMargin(const AttackJob& job) {
  const Side from = job.target.from;
  const Matrix<float> rivals = RivalPatterns(job);
  const Matrix<float> nearness = IndexOf(job.pairs(), from).Overlaps(job.clean);
  const auto leading = [&](MatrixView<float> fields) {
    TowardsRival(job, IndexOf(job.pairs(), Opposite(from)).Overlaps(fields), fields);
  };
  const auto nearest = [&](MatrixView<float> fields) { TowardsRival(job, nearness, fields); };
  return job.WorstOf({Ascend(job, leading, rivals), Ascend(job, nearest, rivals)});
}

// Raises a smooth count of wrong bits, sum_k softsign(-margin_k / scale): the effort goes to the
// bits that are about to give way.
Matrix<float> AscendWrongBits(const AttackJob& job) {
  const auto wrong_bits = [&](MatrixView<float> fields) {
    for (size_t row = 0; row < fields.rows(); ++row) {
      const auto field = fields.Row(row);
      const auto partner = job.Partner(row);
      const double norm =
          kernels::LaneSum(field.size(), [&](size_t k) { return std::abs(field[k]); });
      const float scale = norm / field.size() / 4;
      for (size_t k = 0; k < field.size(); ++k) {
        const float nearness = scale / (scale + std::abs(field[k]));
        field[k] = -partner[k] * nearness * nearness;
      }
    }
  };
  return Ascend(job, wrong_bits, RivalPatterns(job));
}

}  // namespace

Attack MarginAttack() {
  return {"margin", "gradient ascent on the best rival's lead over the right pair", LimitOptions(),
          AscendMargin};
}

Attack GreedyAttack() {
  return {"greedy", "flips or moves, a few at a time, the bits that make most far bits wrong",
          LimitOptions(), AscendWrongBits};
}

}  // namespace robam
