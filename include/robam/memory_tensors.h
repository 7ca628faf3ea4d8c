// A memory as named arrays, which is all that saving, exporting and damaging it need to know.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include "robam/matrix.h"
#include "robam/pairs.h"

namespace robam {

// A view of one of a memory's arrays, valid as long as the memory is.
struct MemoryTensor {
  enum class Role {
    kWeights,    // Rows on the A side. Those from A serve from B too, unless it has its own.
    kBias,       // One row, added to a layer's product.
    kThreshold,  // One row, subtracted from the field on the far side.
  };

  Role role = Role::kWeights;
  Side from = Side::kA;  // The pass that uses it.
  size_t layer = 0;      // Counted from the A side.
  std::variant<MatrixView<const float>, MatrixView<const double>> values;

  // As in the model file: weights.0, backward.0, bias.0, backward_bias.0, threshold_b.
  std::string name() const;
  Shape shape() const;  // With one axis, unless it holds weights.
  Matrix<double> Copy() const;
};

// What a memory is built from. A builder takes the arrays that it knows.
struct MemoryContents {
  std::map<std::string, Matrix<double>> arrays;  // By MemoryTensor::name().
  std::map<std::string, std::string> attributes;
  std::optional<Pairs> pairs;

  // Removes an array and returns it. It is empty if there is none.
  Matrix<double> Take(MemoryTensor::Role role, Side from, size_t layer = 0);
};

}  // namespace robam
