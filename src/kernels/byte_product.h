// Products of 8-bit numbers, which are exact and up to four times as fast as those of floats.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/aligned.h"
#include "kernels/panels.h"
#include "robam/matrix.h"

namespace robam::kernels {

// An inputs x outputs matrix of values in -127..127, in panels of kPanelWidth outputs. Within a
// panel the weights of four inputs to one output lie together, as the instructions want them.
class PackedBytes {
 public:
  PackedBytes() = default;

  // Packs any Matrix or MatrixView, or its transpose.
  template <typename Source>
  PackedBytes(const Source& source, bool transposed)
      : inputs_(transposed ? source.cols() : source.rows()),
        outputs_(transposed ? source.rows() : source.cols()),
        values_(panels() * PanelSize()),
        sums_(outputs_) {
    for (size_t row = 0; row < source.rows(); ++row) {
      for (size_t col = 0; col < source.cols(); ++col) {
        const size_t in = transposed ? col : row, out = transposed ? row : col;
        const auto value = static_cast<int8_t>(source(row, col));
        values_[out / kPanelWidth * PanelSize() + (in / 4 * kPanelWidth + out % kPanelWidth) * 4 +
                in % 4] = value;
        sums_[out] += value;
      }
    }
  }

  size_t inputs() const { return inputs_; }
  size_t outputs() const { return outputs_; }
  size_t panels() const { return PanelsFor(outputs_); }
  const int8_t* Panel(size_t panel) const { return values_.data() + panel * PanelSize(); }
  std::span<const int32_t> sums() const { return sums_; }  // Of each output's weights.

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
