// Makes a model of weights that were trained elsewhere.
#pragma once

#include <string>
#include <vector>

#include "robam/model.h"
#include "robam/options.h"

namespace robam {

struct NamedWeights {
  std::string name;
  Matrix<double> values;
  bool is_vector = false;  // Saved with fewer than two axes.
  bool sorted_by_name =
      false;               // Its file keeps no order, so its place in the list may mean nothing.
  std::string activation;  // If its file records one.
};

// `layout` and `matrices`, which settle what the shapes leave open, `activation` and `guard`.
const std::vector<OptionSpec>& ImportOptions();

// The weights act on -1/+1 patterns. One matrix makes a MatrixMemory, and a chain of them from A to
// B a DeepMemory. A second set, which follows the first or has "backward" in its names, is used
// from B. Arrays named threshold_a and threshold_b are subtracted from the fields on those sides,
// and bias_a and bias_b are added. A bias that is named after a matrix, as fc1.bias is after
// fc1.weight and bias.0 after weights.0, is added to its product; backward_bias.0 is added on the
// way from B.
//
// Each matrix may lie either way round. Where the shapes allow several readings, the one that
// clearly stores the pairs is taken, and the summary says which it was.
//
// Throws InputError if no reading is clear, or for an array that no memory can represent.
Model Import(const Pairs& pairs, std::vector<NamedWeights> arrays, Settings settings = {},
             const Progress& progress = {});

}  // namespace robam
