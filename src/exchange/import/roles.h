// Sorts imported arrays by what their names say they are.
#pragma once

#include <vector>

#include "robam/import.h"

namespace robam::importing {

struct Roles {
  std::vector<NamedWeights> matrices;  // In the order given, less those named as backward.
  std::vector<NamedWeights> backward;
  PerSide<std::vector<double>> thresholds;
  std::vector<std::string> threshold_names;
  // False if only the alphabet orders some matrices of one list, as it does decoder and encoder.
  bool ordered = true;
};

// Throws InputError, naming the array, for one that has no place in a memory.
Roles AssignRoles(const Pairs& pairs, std::vector<NamedWeights> arrays);

}  // namespace robam::importing
