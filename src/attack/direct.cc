// Attacks that use the stored patterns and no gradient, so that no memory can hide from them.
#include <algorithm>
#include <array>

#include "attack/perturb.h"
#include "space/evidence.h"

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

// How many of a pattern's -1 bits, and of its +1 bits, to strengthen by eps while the rest are
// weakened, so that the cue correlates least with it. Below eps 1 no cue in the budget does less:
// the correlation is least at a corner, and along either count it has one trough.
std::array<int, 2> CountsOfLeastLikeness(std::array<int, 2> bits, double eps) {
  const double low = 1 - eps, width = bits[0] + bits[1];
  const auto likeness = [&](int i, int j) {
    const double minus = low * bits[0] + 2 * eps * i, plus = low * bits[1] + 2 * eps * j;
    return Deviations({width, plus - minus, 1.0 * bits[1] - bits[0],
                       low * low * width + 4 * eps * (i + j), plus + minus, width},
                      bits[0] == 0 || bits[1] == 0);
  };
  std::array<int, 2> best{};
  double least = HUGE_VAL;
  for (int i = 0, j = 0; i <= bits[0]; ++i) {
    double here = likeness(i, j);
    for (const int step : {1, -1}) {
      for (; j + step >= 0 && j + step <= bits[1]; j += step) {
        const double next = likeness(i, j + step);
        if (next >= here) break;
        here = next;
      }
    }
    if (here < least) best = {i, j};
    least = std::min(least, here);
  }
  return best;
}

Matrix<float> MakeUneven(const AttackJob& job) {
  Matrix<float> directions = job.clean;
  for (size_t row = 0; row < directions.rows(); ++row) {
    const auto bits = directions.Row(row);
    const int ones = static_cast<int>(job.space().patterns().bits.Ones(job.chosen[row]));
    auto left =
        CountsOfLeastLikeness({static_cast<int>(bits.size()) - ones, ones}, job.limit.sizes[row]);
    for (float& bit : bits) bit = left[bit > 0]-- > 0 ? bit : -bit;
  }
  return MoveAlong(job, directions);
}

}  // namespace

Attack UnevenAttack() {
  return {"uneven",
          "strengthens a few values and weakens the rest, to look least like the pattern",
          {EpsOption("0.8")},
          MakeUneven};
}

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
