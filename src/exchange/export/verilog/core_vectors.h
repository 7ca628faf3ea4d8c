// Cues with which to test a core that settles by itself, and where robam's own settling takes them.
#pragma once

#include <string_view>
#include <vector>

#include "robam/model.h"
#include "robam/settle.h"

namespace robam {

struct CoreVector {
  std::string_view purpose;
  Side from = Side::kA;
  Matrix<float> cue;  // One row of -1, +1, and 0 for unknown.
  int max_rounds = 0;
  bool settled = false;
  int rounds = 0;
  int passes = 0;  // With the last one, which changes nothing.
  PerSide<Matrix<int8_t>> states;
};

// For each purpose up to `count` vectors from side `from`; fewer where the model has no such cue or
// the search met none. `first_layer` is the one that those cues meet first.
std::vector<CoreVector> MakeCoreVectors(const Model& model, const Memory& first_layer, Side from,
                                        size_t count, const Progress& progress);

}  // namespace robam
