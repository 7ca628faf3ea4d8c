// How much damage a memory is proved to repair.
#pragma once

#include <optional>
#include <vector>

#include "robam/memory.h"

namespace robam {

struct Certificate {
  struct Direction {
    // Per pair, as in Guarantee; -1 on both sides unless the pair is stored both ways, since later
    // rounds could otherwise drift away.
    std::vector<int> flips;
    std::vector<double> eps;  // Empty if not computed; 0 for a pair that is not stored.

    bool operator==(const Direction&) const = default;
  };

  PerSide<Direction> from;
  bool exact = false;

  bool Stored(size_t pair) const { return from.a.flips[pair] >= 0; }
  size_t StoredCount() const;
  // The flips that every pair survives from either side; -1 if some pair is not stored. For a tied
  // matrix, Shen and Cruz's well radius F is one more.
  int LeastFlips() const;

  bool operator==(const Certificate&) const = default;
};

Certificate Certify(const Memory& memory, const Pairs& pairs, const Progress& progress = {});

}  // namespace robam
