// The inner loops of every floating-point product. They run on the calling thread.
//
// The right operand is cut into zero-padded panels of kPanelWidth columns, stored one after
// another. Each output is then one chain of multiply-adds in the order of the inputs, so it does
// not depend on where its row or column lies.
#pragma once

#include <cstdint>
#include <limits>

#include "robam/matrix.h"

namespace robam::kernels {

inline constexpr size_t kPanelWidth = 64;
// Rows are multiplied this many at a time, so a multiple of it wastes nothing.
inline constexpr size_t kTileRows = 6;

constexpr size_t PanelsFor(size_t columns) { return (columns + kPanelWidth - 1) / kPanelWidth; }

// Writes the panels of `source`, or of its transpose.
void PackPanels(MatrixView<const float> source, bool transposed, float* panels);
void PackPanels(MatrixView<const double> source, bool transposed, double* panels);

// out = alpha left x panels + beta out. With a beta of 0, `out` is not read.
template <typename T>
struct PanelProduct {
  MatrixView<const T> left;
  bool left_transposed = false;
  const T* panels = nullptr;
  MatrixView<T> out;
  T alpha = 1, beta = 0;
  // Entries with column < row + diagonal are not wanted, and may be left with any value.
  ptrdiff_t diagonal = std::numeric_limits<int32_t>::min();
};
void MultiplyPanels(const PanelProduct<float>& product);
void MultiplyPanels(const PanelProduct<double>& product);

}  // namespace robam::kernels
