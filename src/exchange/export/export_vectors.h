// Cues with which to test an implementation of a model's weights.
#pragma once

#include <cstdint>
#include <vector>

#include "robam/model.h"

namespace robam {

struct TestCues {
  Matrix<float> cues;  // -1 or +1
  // For each cue, the pair that it was made from and the bits flipped; -1 for a cue of no pair.
  std::vector<int64_t> pairs, flips;
};

// The stored patterns on side `from`. For a matrix there follow each pattern with its guaranteed
// flips aimed at its weakest bit, which tests precision, and CuesOfLargestField().
TestCues MakeTestCues(const Model& model, Side from);

// The cues that give a matrix its largest field of either sign, before and after the threshold.
// They test for overflow.
Matrix<float> CuesOfLargestField(const Memory& matrix, Side from);

}  // namespace robam
