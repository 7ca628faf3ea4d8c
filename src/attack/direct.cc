// Attacks that use the stored patterns and no gradient, so that no memory can hide from them.
#include "attack/perturb.h"

namespace robam {
namespace {

Matrix<float> StepToRival(const AttackJob& job) {
  const Matrix<float> rivals = RivalPatterns(job);
  Matrix<float> differing = rivals;
  for (size_t row = 0; row < rivals.rows(); ++row) {
    // The sizes shuffle the order of flips, which would otherwise run down from the top row.
    Random order(0, {job.chosen[row]});
    for (size_t k = 0; k < rivals.cols(); ++k) {
      differing(row, k) = (rivals(row, k) - job.clean(row, k)) * (1 + order.Uniform());
    }
  }
  if (job.limit.unit == DamageLimit::kFlips) return MoveAlong(job, differing);
  // Strengthening the bits that the two share brings the cue's direction nearer still.
  return job.WorstOf({MoveAlong(job, differing), MoveAlong(job, rivals)});
}

Matrix<float> MoveTowardsRival(const AttackJob& job) {
  Matrix<float> cues = job.clean;
  const std::vector<std::optional<Neighbour>> rivals = job.space().Rivals(job.chosen);
  for (size_t row = 0; row < cues.rows() && rivals[row]; ++row) {
    std::ranges::copy(
        job.space().Towards(job.chosen[row], rivals[row]->index, job.options.Real("share")),
        &cues(row, 0));
  }
  return cues;
}

// With eps the cue becomes (1 - eps) times itself. Flips take first the bits that few other
// patterns share, which in a picture is its ink.
Matrix<float> ShrinkToNegative(const AttackJob& job) {
  const Matrix<int8_t>& patterns = job.pairs().bits(job.target.from);
  std::vector<int> sums(patterns.cols());
  for (size_t pair = 0; job.limit.unit == DamageLimit::kFlips && pair < patterns.rows(); ++pair) {
    for (size_t k = 0; k < sums.size(); ++k) sums[k] += patterns(pair, k);
  }
  Matrix<float> directions = job.clean;
  for (size_t row = 0; row < directions.rows(); ++row) {
    for (size_t k = 0; k < sums.size(); ++k) {
      directions(row, k) = sums[k] / (patterns.rows() + 1.0) - job.clean(row, k);
    }
  }
  return MoveAlong(job, directions);
}

}  // namespace

Attack RivalAttack() {
  return {"rival", "moves towards the nearest rival pattern", LimitOptions(), StepToRival};
}

Attack TowardsAttack() {
  return {"towards",
          "goes part of the shortest way to the nearest rival pattern",
          {{"share", OptionType::kReal, "how much of the way; lookup ties at 0.5", "0.49", 0, 1}},
          MoveTowardsRival};
}

Attack ShrinkAttack() {
  return {"shrink", "moves towards the cue's own negative", LimitOptions(), ShrinkToNegative};
}

}  // namespace robam
