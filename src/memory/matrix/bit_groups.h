// Bits that a matrix memory cannot tell apart.
//
// With N pairs a weighted matrix has at most 2^(N-1) different rows up to sign, however wide the
// patterns are, so work done once per group can be far less than once per bit.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "robam/matrix.h"

namespace robam {

struct BitGroups {
  std::vector<size_t> leaders;  // One bit of each group.
  // Bit j's row and threshold are sign[j] times those of leaders[group[j]].
  std::vector<size_t> group;
  std::vector<int8_t> sign;
};

// `rows` describes each bit by one row. `thresholds` is empty, or has one value for each bit.
BitGroups GroupBits(const Matrix<double>& rows, std::span<const double> thresholds);

}  // namespace robam
