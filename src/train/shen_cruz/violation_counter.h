// Counts the violations behind Shen and Cruz's objective, for many matrices with the same groups.
#pragma once

#include <vector>

#include "core/big_integer.h"
#include "memory/matrix/bit_groups.h"
#include "robam/objective.h"

namespace robam {

// The paper's bound on the radius, and so the farthest distance that its objective looks at.
int ObjectiveDistance(const Pairs& pairs, const Progress& progress = {});

// Concurrent calls are safe.
class ViolationCounter {
 public:
  // Bits of one group that also have the same sign in one pair: flipping any has the same effect.
  struct BitClass {
    size_t group;
    int sign;  // The pair's bit, as the group's leader sees it.
    int size;
  };

  ViolationCounter(Pairs pairs, PerSide<BitGroups> groups, int distance);

  const PerSide<BitGroups>& groups() const { return groups_; }
  // The work of one Count, or infinity past kMaxObjectiveDistance.
  double Steps() const;

  // The violations at distances 1, 2, ... `between_leaders` holds the weight between each leader on
  // A and each on B; `thresholds` are as in MatrixMemory. The arithmetic is exact: throws
  // InputError for values so different in size that it cannot be.
  std::vector<BigInteger> Count(const Matrix<double>& between_leaders,
                                const PerSide<std::vector<double>>& thresholds,
                                const Progress& progress = {}) const;

  Objective Score(const std::vector<BigInteger>& violations) const;

 private:
  PerSide<std::vector<BitClass>> Classes(size_t pair) const;

  Pairs pairs_;
  PerSide<BitGroups> groups_;
  int distance_;
  std::vector<BigInteger> states_;  // At each distance from 1, summed over the pairs.
};

}  // namespace robam
