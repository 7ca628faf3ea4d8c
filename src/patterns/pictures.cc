#include "patterns/pictures.h"

namespace robam {

Matrix<float> SpreadAndTranspose(const Matrix<float>& from, double begin, double length,
                                 size_t count) {
  const Matrix<float> columns = from.Transposed();
  Matrix<float> to(count, from.rows());
  std::vector<double> sums(from.rows());
  for (size_t k = 0; k < count; ++k) {
    // An old column is `length` wide and a new one from.cols(), so whole sizes weigh exactly.
    const double left = (k - begin) * from.cols(), right = left + from.cols();
    std::ranges::fill(sums, 0);
    for (size_t col = std::max(0.0, left / length); col < from.cols() && col * length < right;
         ++col) {
      const double weight = std::min(right, (col + 1) * length) - std::max(left, col * length);
      for (size_t row = 0; row < sums.size(); ++row) sums[row] += weight * columns(col, row);
    }
    std::ranges::transform(sums, &to(k, 0), [&](double sum) { return sum / from.cols(); });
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
