// Bidirectional learning, after Leung (1994): the perceptron rule, applied in both directions to
// one matrix. With thresholds its planes may leave the origin, after Lenze (2001).
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "kernels/passes/lane_sum.h"
#include "kernels/products/multiply.h"
#include "robam/limits.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "train/budget.h"
#include "train/matrix_start.h"

namespace robam {
namespace {

// Pairs are corrected one after another, but the matrix is read and written only once for so many.
// In between, each correction is carried into the fields of the pairs that follow. All numbers are
// whole, so the result is exactly that of the plain rule.
constexpr size_t kPairsPerBlock = 32;

class PerceptronBlock {
 public:
  PerceptronBlock(const Pairs& pairs, size_t first, MatrixMemory::Parts& parts) : parts_(parts) {
    const size_t count = std::min(kPairsPerBlock, pairs.size() - first);
    for (const Side side : kSides) {
      bits_[side] = Matrix<double>::From(pairs.bits(side).Rows(first, count));
      steps_[side] = {count, pairs.width(side)};
    }
    fields_.b = kernels::Product(bits_.a, kernels::kPlain, parts.weights, kernels::kPlain);
    fields_.a = kernels::Product(bits_.b, kernels::kPlain, parts.weights, kernels::kTransposed);
  }

  // Returns how many bits it corrected.
  size_t Learn() && {
    size_t wrong = 0;
    for (size_t pair = 0; pair < bits_.a.rows(); ++pair) {
      for (const Side from : kSides) wrong += Correct(pair, from);
    }
    if (wrong == 0) return 0;
    kernels::Multiply(bits_.a, kernels::kTransposed, steps_.b, kernels::kPlain, parts_.weights, 1,
                      1);
    kernels::Multiply(steps_.a, kernels::kTransposed, bits_.b, kernels::kPlain, parts_.weights, 1,
                      1);
    return wrong;
  }

 private:
  size_t Correct(size_t pair, Side from) {
    const Side far = Opposite(from);
    const std::span<double> step = steps_[far].Row(pair), thresholds = parts_.thresholds[far];
    size_t wrong = 0;
    for (size_t k = 0; k < step.size(); ++k) {
      const double field = fields_[far](pair, k) - (thresholds.empty() ? 0 : thresholds[k]);
      if (field * bits_[far](pair, k) > 0) continue;
      step[k] = bits_[far](pair, k);
      if (!thresholds.empty()) thresholds[k] -= step[k];
      ++wrong;
    }
    // The matrix gains the outer product of the cue and the step.
    const std::span<const double> cue = bits_[from].Row(pair);
    for (size_t later = pair; wrong > 0 && later < bits_.a.rows(); ++later) {
      Carry(cue, bits_[from].Row(later), step, fields_[far].Row(later));
      Carry(step, bits_[far].Row(later), cue, fields_[from].Row(later));
    }
    return wrong;
  }

  // field += (in . pattern) out
  static void Carry(std::span<const double> in, std::span<const double> pattern,
                    std::span<const double> out, std::span<double> field) {
    const double overlap =
        kernels::LaneSum(in.size(), [&](size_t k) { return in[k] * pattern[k]; });
    for (size_t k = 0; k < field.size(); ++k) field[k] += overlap * out[k];
  }

  MatrixMemory::Parts& parts_;
  PerSide<Matrix<double>> bits_, fields_;
  PerSide<Matrix<double>> steps_;  // A pair's bit where it was wrong or tied, and otherwise 0.
};

MatrixMemory::Parts FirstPerceptronWeights(const TrainingJob& job) {
  const Memory* start = MatrixToStartFrom(job.options, job.pairs);
  MatrixMemory::Parts parts{
      .weights = start != nullptr
                     ? start->Tensors().front().Copy()
                     : Matrix<double>(job.pairs.width(Side::kA), job.pairs.width(Side::kB))};
  if (!job.options.Flag("fit-thresholds")) return parts;
  for (const Side side : kSides) {
    parts.thresholds[side] =
        start != nullptr ? ThresholdsOn(*start, side) : std::vector<double>(job.pairs.width(side));
  }
  return parts;
}

Trained TrainPerceptron(const TrainingJob& job) {
  const Pairs& pairs = job.pairs;
  const size_t rows = pairs.width(Side::kA), cols = pairs.width(Side::kB);
  RequireMemory(32.0 * rows * cols + 24.0 * kPairsPerBlock * (rows + cols),
                fmt::format("a {} x {} matrix", rows, cols));
  MatrixMemory::Parts parts = FirstPerceptronWeights(job);

  const int64_t epochs = job.options.Integer("epochs");
  TimeBudget budget(job);
  MatrixMemory::Parts best = parts;
  std::vector<double> history;
  size_t fewest = std::numeric_limits<size_t>::max();
  while (fewest > 0 && std::ssize(history) < epochs &&
         budget.Continue("training", history.size(), epochs)) {
    size_t wrong = 0;
    const bool whole = budget.Run([&] {
      for (size_t first = 0; first < pairs.size(); first += kPairsPerBlock) {
        wrong += PerceptronBlock(pairs, first, parts).Learn();
      }
    });
    if (!whole) break;
    history.push_back(wrong);
    if (wrong <= fewest) best = parts;
    fewest = std::min(fewest, wrong);
  }

  Summary summary{.stop_reason = fewest == 0 ? "no bit is wrong" : "reached the last epoch",
                  .facts = {{"epochs", int64_t{std::ssize(history)}}},
                  .history = {{"wrong_bits", history}}};
  budget.Explain(summary);
  if (fewest > 0 && !budget.spent()) {
    summary.notes.emplace_back(
        "The last epoch still made corrections, so the weights are from the epoch that made "
        "fewest. The rule ends, given enough epochs, if any matrix stores the pairs; max-margin "
        "tells whether one does.");
  }
  return {std::make_shared<MatrixMemory>(std::move(best)), std::move(summary)};
}

}  // namespace

Method PerceptronMethod() {
  return {
      "perceptron",
      MemoryKind::kMatrix,
      "corrects each wrong bit in both directions until none is left (after Leung)",
      {{"epochs", OptionType::kInteger, "the most passes through the pairs", "1000", 1, 1e7},
       {"fit-thresholds", OptionType::kFlag, "also learn a threshold for each bit (after Lenze)"},
       MatrixStartOption(),
       TimeLimitOption()},
      TrainPerceptron};
}

}  // namespace robam
