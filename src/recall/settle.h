// The recall loop, shared by every kind of memory and both directions.
#pragma once

#include <vector>

#include "robam/recall.h"

namespace robam {

struct Settled {
  PerSide<Matrix<int8_t>> states;  // -1, +1, or 0 for still unknown.
  // With `outcome`, `index`, `rounds` and `trace` as the states alone give them.
  std::vector<RecallResult> results;
};

// Updates each row of `states`, starting with a pass from side `first`, until it stops changing.
Settled Settle(const Model& model, PerSide<Matrix<float>> states, Side first,
               const RecallOptions& options);

}  // namespace robam
