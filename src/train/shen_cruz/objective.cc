#include "robam/objective.h"

#include "core/reject.h"
#include "robam/limits.h"
#include "train/shen_cruz/violation_counter.h"

namespace robam {

Objective CountObjective(const Memory& memory, const Pairs& pairs, double budget,
                         const Progress& progress) {
  if (!IsTiedMatrix(memory)) {
    Reject(
        "the objective is defined by the energy of one matrix used in both directions, which this "
        "memory does not have. Train with a method such as hebbian or max-tolerance");
  }
  const Matrix<double> weights = memory.Tensors().front().Copy();
  const PerSide<std::vector<double>> thresholds{ThresholdsOn(memory, Side::kA),
                                                ThresholdsOn(memory, Side::kB)};
  if (weights.rows() != pairs.width(Side::kA) || weights.cols() != pairs.width(Side::kB)) {
    Reject("the matrix is {}x{}, but the patterns have {} and {} bits", weights.rows(),
           weights.cols(), pairs.width(Side::kA), pairs.width(Side::kB));
  }
  const int distance = ObjectiveDistance(pairs, progress);
  if (distance > kMaxObjectiveDistance) {
    Reject(
        "the objective for these pairs looks {} flips away, but the limit is {}. Compare weights "
        "by their well radius instead",
        distance, kMaxObjectiveDistance);
  }
  RequireMemory(24.0 * weights.size(), "counting violations");
  const ViolationCounter counter(
      pairs, {GroupBits(weights, thresholds.a), GroupBits(weights.Transposed(), thresholds.b)},
      distance);
  if (const double steps = counter.Steps(); !(steps <= budget)) {
    Reject(
        "counting violations up to {} flips away takes {:.3g} steps, but the budget is {:.3g}. "
        "Raise --count-budget, or compare weights by their well radius instead",
        distance, steps, budget);
  }

  const auto& [on_a, on_b] = counter.groups();
  const auto from_leaders = Matrix<double>::FromRows(weights, on_a.leaders).Transposed();
  const auto between_leaders = Matrix<double>::FromRows(from_leaders, on_b.leaders).Transposed();
  return counter.Score(counter.Count(between_leaders, thresholds, progress));
}

}  // namespace robam
