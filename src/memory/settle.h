// The recall loop, shared by every kind of memory and both directions.
#pragma once

#include <vector>

#include "robam/recall.h"

namespace robam {

struct Ending {
  enum Stop { kSettled, kCycle, kLimit };
  Stop stop = kLimit;
  int rounds = 1;
  std::vector<HalfStep> trace;
};

struct Settled {
  PerSide<Matrix<float>> states;  // Signs: -1, +1, or 0 for still unknown.
  std::vector<Ending> endings;
};

// Updates each row of `states`, starting with a pass from side `first`, until it stops changing.
Settled Settle(const Model& model, PerSide<Matrix<float>> states, Side first,
               const RecallOptions& options);

}  // namespace robam
