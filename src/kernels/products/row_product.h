// The product of cues and fixed weights.
//
// Every output is one chain of multiply-adds in the order of the inputs, so a cue's field is the
// same in any batch, and the weights are rearranged once instead of at every call.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/aligned.h"
#include "kernels/products/panels.h"
#include "robam/matrix.h"

namespace robam::kernels {

// An inputs x outputs matrix, cut into zero-padded panels of kPanelWidth outputs.
template <typename T>
class PackedMatrix {
 public:
  PackedMatrix() = default;

  // Packs any Matrix or MatrixView, or its transpose, casting each value to T.
  template <typename Source>
  PackedMatrix(const Source& source, bool transposed)
      : inputs_(transposed ? source.cols() : source.rows()),
        outputs_(transposed ? source.rows() : source.cols()),
        values_(panels() * inputs_ * kPanelWidth) {
    if constexpr (std::is_floating_point_v<T> &&
                  std::is_convertible_v<const Source&, MatrixView<const T>>) {
      PackPanels(source, transposed, values_.data());
      return;
    }
    for (size_t first = 0; first < outputs_; first += kPanelWidth) {
      const size_t count = std::min(kPanelWidth, outputs_ - first);
      T* to = values_.data() + first * inputs_;
      for (size_t in = 0; in < inputs_; ++in, to += kPanelWidth) {
        for (size_t out = 0; out < count; ++out) {
          to[out] = static_cast<T>(transposed ? source(first + out, in) : source(in, first + out));
        }
      }
    }
  }

  size_t inputs() const { return inputs_; }
  size_t outputs() const { return outputs_; }
  size_t panels() const { return PanelsFor(outputs_); }
  const T* Panel(size_t panel) const { return values_.data() + panel * inputs_ * kPanelWidth; }

 private:
  size_t inputs_ = 0, outputs_ = 0;
  AlignedVector<T> values_;
};

// rows x weights
Matrix<float> RowProduct(MatrixView<const float> rows, const PackedMatrix<float>& weights);
Matrix<float> RowProduct(MatrixView<const float> rows, const PackedMatrix<int8_t>& weights);
Matrix<double> RowProduct(MatrixView<const double> rows, const PackedMatrix<double>& weights);

}  // namespace robam::kernels
