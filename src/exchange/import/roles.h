// Sorts imported arrays by what their names say they are.
#pragma once

#include <optional>
#include <vector>

#include "robam/import.h"

namespace robam::importing {

// A bias or a threshold. Where it is added can depend on how the matrices are wired.
struct Offset {
  std::string name;
  Matrix<double> bias;       // One row; the negative of a threshold.
  std::optional<Side> side;  // The end that its name or length points to.
  bool names_side = false;   // As bias_a does.
  // The matrix that it is named after, and whether it serves the other direction than that does.
  std::string matrix;
  bool against_matrix = false;
};

struct Roles {
  std::vector<NamedWeights> matrices;  // In the order given, less those named as backward.
  std::vector<NamedWeights> backward;
  std::vector<Offset> offsets;
  // False if only the alphabet orders some matrices of one list, as it does decoder and encoder.
  bool ordered = true;
};

// Throws InputError, naming the array, for one that has no place in a memory.
Roles AssignRoles(const Pairs& pairs, std::vector<NamedWeights> arrays);

}  // namespace robam::importing
