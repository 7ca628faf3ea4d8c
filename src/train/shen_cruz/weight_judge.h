// Judges pair weights w without building their matrix.
//
// For a cue x of pair i, output bit k has the margin sum_n w_n (x . a_n) b_nk b_ik, less its
// threshold. That is linear in w, so each cue and bit is one linear condition on the weights.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "memory/matrix/ranked_weights.h"
#include "robam/pairs.h"

namespace robam::tolerance {

// Pair weights, with a factor on the thresholds. Scaling both alike changes no sign, so the linear
// programme can fix the size of its unknowns and still reach every scale of the weights.
struct Weighting {
  std::vector<double> weights;
  double threshold_scale = 1;
};

// The condition for one cue and one output bit: Margin(w) > 0.
struct Cut {
  size_t pair = 0;
  int flips = 0;                      // In the cue.
  std::vector<int32_t> coefficients;  // One for each pair's weight.
  double offset = 0;                  // The threshold's share, before its scale.

  double Margin(const Weighting& weighting) const;
};

// Concurrent calls are safe. Weights must not be negative.
class WeightJudge {
 public:
  // Better weights compare greater.
  struct Standing {
    int flips = -1;     // That every pair survives from both sides; a label need only be stored.
    double margin = 0;  // The least that one more flip leaves.

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
    auto operator<=>(const Standing&) const = default;
  };

  WeightJudge(Pairs pairs, const PerSide<std::vector<double>>& thresholds);

  // Flips past the width of the narrower side are not counted.
  int most_flips() const;

  // A margin must lie above `tolerance` to count as positive.
  Standing Judge(const Weighting& weighting, double tolerance = 0) const;

  // For each pair and side, the cut with the least margin among cues of up to `most` flips, if
  // that margin is at most `level`. Returns the `count` lowest of those, lowest first.
  std::vector<Cut> WorstCuts(const Weighting& weighting, int most, double level,
                             size_t count) const;

  // Two cuts that contradict each other: one cue, half way between two different patterns, cannot
  // give both their partners.
  std::vector<Cut> MidpointCuts(Side from, size_t first, size_t second) const;

 private:
  // One pass, with each set of interchangeable output bits kept once.
  struct Direction {
    Matrix<double> patterns;         // pairs x inputs
    Matrix<double> overlaps;         // pairs x pairs; empty where that would be the larger.
    Matrix<double> targets;          // outputs x pairs
    std::vector<double> thresholds;  // For each output.
  };

  // None of a side of labels, which are given whole.
  int FlipsAskedOf(Side from, int flips) const;

  Cut MakeCut(Side from, size_t pair, size_t output, std::span<const size_t> flipped) const;

  // Calls visit(ranked, pair, output, margin) wherever flips() flips might bring a margin down to
  // level(pair). Both are asked anew each time, and may only fall.
  template <typename Flips, typename Level, typename Visit>
  void Sweep(const Weighting& weighting, Side from, Flips flips, Level level, Visit visit) const;

  Pairs pairs_;
  PerSide<Direction> directions_;
};

}  // namespace robam::tolerance
