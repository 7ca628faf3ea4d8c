// Products of 8-bit numbers, which are exact and up to four times as fast as those of floats.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/aligned.h"
#include "kernels/products/panels.h"
#include "robam/matrix.h"

namespace robam::kernels {

// An inputs x outputs matrix of values in -127..127, in panels of kPanelWidth outputs. Within a
// panel the weights of four inputs to one output lie together, as the instructions want them.
class PackedBytes {
 public:
  PackedBytes() = default;

  // Packs a matrix of whole numbers, or its transpose.
  PackedBytes(MatrixView<const int8_t> source, bool transposed);
  PackedBytes(const Matrix<double>& source, bool transposed);
  // `fill` writes the weights of each output in turn, so that no second copy is held.
  PackedBytes(size_t inputs, size_t outputs,
              const std::function<void(size_t output, std::span<int8_t> weights)>& fill);

  size_t inputs() const { return inputs_; }
  size_t outputs() const { return outputs_; }
  size_t panels() const { return PanelsFor(outputs_); }
  const int8_t* Panel(size_t panel) const { return values_.data() + panel * PanelSize(); }
  // Of each output's weights, padded to whole panels.
  std::span<const int32_t> sums() const { return sums_; }

 private:
  size_t PanelSize() const { return (inputs_ + 3) / 4 * 4 * kPanelWidth; }

  size_t inputs_ = 0, outputs_ = 0;
  AlignedVector<int8_t> values_;
  std::vector<int32_t> sums_;
};

// rows x weights, exactly, for rows of -1, 0 and +1.
Matrix<double> TernaryProduct(MatrixView<const float> rows, const PackedBytes& weights);

// rows x patterns for finite rows and weights of -1 and +1, with each row rounded to 8 bits. No
// entry of row r is farther than errors[r] from the truth.
struct RoughProduct {
  Matrix<float> values;
  std::vector<double> errors;
};
RoughProduct RoundedProduct(MatrixView<const float> rows, const PackedBytes& patterns);

}  // namespace robam::kernels
