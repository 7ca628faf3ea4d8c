// Pairs whose side B is labels.
#pragma once

#include <string>
#include <vector>

#include "robam/pairs.h"

namespace robam::test {

// The patterns take the labels in turn.
inline Pairs WithLabels(Patterns a, size_t label_count) {
  std::vector<std::string> labels;
  for (size_t pair = 0; pair < a.bits.rows(); ++pair)
    labels.push_back(std::to_string(pair % label_count));
  return {std::move(a),
          {.bits = PatternBits::CodesOf(labels), .coding = {.medium = Coding::Medium::kLabels}},
          labels};
}

}  // namespace robam::test
