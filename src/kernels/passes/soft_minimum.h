// Coordinate descent over whole weights on sum exp(-margin / temperature).
#pragma once

#include "robam/matrix.h"

namespace robam::kernels {

constexpr size_t PaddedPairs(size_t pairs) { return (pairs + 15) / 16 * 16; }

struct SoftMinimumSweep {
  Matrix<float>& weights;       // width(A) x width(B)
  const Matrix<double>& stuck;  // Empty, or NaN at each weight that may move.
  // One row for each bit of a side and one column for each pair, padded with zeros: the bit's value
  // in the pair times exp(-margin / temperature), up to a factor common to both sides.
  Matrix<float>&a_terms, &b_terms;
  float temperature;
  float full_scale;
  bool signs_only;  // The only levels are -1 and +1.
};

struct IndexRange {
  size_t begin, end;
};

// Moves each weight of the block in turn to a whole number within the full scale that lowers the
// sum, or raises it least, and keeps the terms of its row and column up to date.
void DescendSoftMinimum(const SoftMinimumSweep& sweep, IndexRange rows, IndexRange cols);

}  // namespace robam::kernels
