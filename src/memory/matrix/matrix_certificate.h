// The proof behind MatrixMemory::Prove, for any targets and for weights that may be off.
#pragma once

#include <vector>

#include "robam/matrix_memory.h"

namespace robam {

// The output bit that gives way first.
struct WeakestBit {
  int flips = 0;         // That it is proved to survive; -1 if the clean cue fails.
  bool settled = false;  // One more flip breaks it beyond any doubt from rounding.
  size_t bit = 0;

  // Only a bit that fails to survive this many flips can take this one's place.
  int FlipsToOutlast() const { return settled ? flips : flips + 1; }
  bool WeakerThan(const WeakestBit& other) const {
    return FlipsToOutlast() + flips < other.FlipsToOutlast() + other.flips;
  }
};

// For each row of `patterns`, how long one pass from `from` keeps the strict signs in that row of
// `targets`, when every weight may be off by the share `tolerance` of its own size.
std::vector<WeakestBit> FindWeakestBits(const MatrixMemory& memory, Side from,
                                        const Matrix<int8_t>& patterns,
                                        const Matrix<int8_t>& targets, double tolerance,
                                        const Progress& progress);

}  // namespace robam
