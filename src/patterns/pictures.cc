#include "patterns/pictures.h"

namespace robam {

Matrix<float> SpreadAndTranspose(const Matrix<float>& from, double begin, double length,
                                 size_t count) {
  Matrix<float> to(count, from.rows());
  for (size_t row = 0; row < from.rows(); ++row) {
    for (size_t k = 0; k < count; ++k) {
      // An old column is `length` wide and a new one from.cols(), so whole sizes weigh exactly.
      const double left = (k - begin) * from.cols(), right = left + from.cols();
      double sum = 0;
      for (size_t col = std::max(0.0, left / length); col < from.cols() && col * length < right;
           ++col) {
        sum +=
            (std::min(right, (col + 1) * length) - std::max(left, col * length)) * from(row, col);
      }
      to(k, row) = static_cast<float>(sum / from.cols());
    }
  }
  return to;
}

Matrix<float> Resized(const Matrix<float>& picture, size_t height, size_t width) {
  // Of the two orders, take the one with the smaller picture in between.
  if (picture.rows() * width > picture.cols() * height) {
    return Resized(picture.Transposed(), width, height).Transposed();
  }
  return SpreadAndTranspose(SpreadAndTranspose(picture, 0, width, width), 0, height, height);
}

}  // namespace robam
