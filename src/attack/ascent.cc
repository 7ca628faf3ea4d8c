// Gradient ascent on losses that, unlike the squared error, rise as recall comes nearer to failing.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "attack/perturb.h"
#include "kernels/passes/lane_sum.h"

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

// The slope of field . (rival's partner - own partner). With no rival, the partner's negative
// stands in.
void TowardsRivals(const AttackJob& job, const std::vector<std::optional<Neighbour>>& rivals,
                   MatrixView<float> slopes) {
  const Matrix<int8_t>& partners = job.pairs().bits(Opposite(job.target.from));
  for (size_t row = 0; row < slopes.rows(); ++row) {
    const auto own = job.Partner(row);
    for (size_t k = 0; k < own.size(); ++k)
      slopes(row, k) = (rivals[row] ? partners(rivals[row]->index, k) : -own[k]) - own[k];
  }
}

// Each row on the scale of a cue, which a field may pass by far.
MatrixView<float> Shrunk(MatrixView<float> fields) {
  for (size_t row = 0; row < fields.rows(); ++row) {
    float largest = FLT_MIN;
    for (const float value : fields.Row(row)) largest = std::max(largest, std::abs(value));
    for (float& value : fields.Row(row)) value /= largest;
  }
  return fields;
}

// For each cue, the rival whose partner its field leans to most.
std::vector<std::optional<Neighbour>> LeadingRivals(const AttackJob& job,
                                                    MatrixView<float> fields) {
  std::vector<uint32_t> own;
  for (const size_t pair : job.chosen) own.push_back(job.pairs().group(pair));
  const auto search =
      SpaceOf(job.pairs(), Opposite(job.target.from)).SearchOf(Shrunk(fields), Beyond::kWeighed);
  std::vector<std::optional<Neighbour>> rivals;
  for (const Shortlist& list : search->Nearest({.hidden = own}))
    rivals.push_back(list.kept().empty() ? std::nullopt : std::optional(list.kept().front()));
  return rivals;
}

// The rival that leads at the clean cue is not always the easiest to reach, so this also aims at
// the one that is nearest on the cue's own side.
Matrix<float> AscendMargin(const AttackJob& job) {
  const Matrix<float> patterns = RivalPatterns(job);
  const std::vector<std::optional<Neighbour>> near = job.space().Rivals(job.chosen);
  const auto leading = [&](MatrixView<float> fields) {
    TowardsRivals(job, LeadingRivals(job, fields), fields);
  };
  const auto nearest = [&](MatrixView<float> fields) { TowardsRivals(job, near, fields); };
  return job.WorstOf({Ascend(job, leading, patterns), Ascend(job, nearest, patterns)});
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
