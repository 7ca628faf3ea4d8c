// The signs of a product of floats, for the price of a product of bytes. Both operands are rounded,
// and only outputs that lie within the error's bound of zero are computed again.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/products/byte_product.h"
#include "robam/matrix.h"

namespace robam::kernels {

// An inputs x outputs matrix of floats below 1e18 in size, and its rounding.
struct SignScreen {
  static constexpr int kOffset = 64;  // Makes the bytes of a row unsigned.

  SignScreen() = default;
  // Of a matrix, or its transpose.
  SignScreen(const Matrix<float>& source, bool transposed);

  size_t inputs() const { return exact.cols(); }

  Matrix<float> exact;  // A row for each output.
  PackedBytes bytes;
  // For each output, padded to whole panels: what a unit of its bytes is worth, bounds on the
  // length of its weights and of their error, and what kOffset adds to its sum.
  std::vector<float> steps, lengths, errors;
  std::vector<int32_t> offsets;
};

// Writes the signs of RowProduct(rows, weights) + bias, exactly as that rounds. `bias` may be
// empty. Returns the rows that it leaves to RowProduct, which is faster for those with many close
// calls, and on processors that cannot multiply bytes.
std::vector<size_t> ScreenSigns(MatrixView<const float> rows, const SignScreen& weights,
                                std::span<const float> bias, MatrixView<int8_t> signs);

}  // namespace robam::kernels
