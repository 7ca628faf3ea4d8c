// Bringing a picture to another size.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "robam/pairs.h"

namespace robam {

// Spreads the columns by area over [begin, begin + length) of `count` new ones, and transposes.
Matrix<float> SpreadAndTranspose(const Matrix<float>& from, double begin, double length,
                                 size_t count);
// By averaging over areas.
Matrix<float> Resized(const Matrix<float>& picture, size_t height, size_t width);

// A picture in the middle of a frame that is at least as large. A pixel may be several values.
// Going by way of a frame in between gives the same.
template <typename T>
void Centre(std::span<const T> picture, const Shape& own, const Shape& frame, T paper,
            std::span<T> framed) {
  const size_t line = picture.size() / own[0], pixel = line / own[1];
  const size_t top = frame[0] / 2 - own[0] / 2, left = frame[1] / 2 - own[1] / 2;
  std::ranges::fill(framed, paper);
  for (size_t row = 0; row < own[0]; ++row)
    std::copy_n(&picture[row * line], line, &framed[((top + row) * frame[1] + left) * pixel]);
}

// The same for each row of `pictures`.
template <typename T>
Matrix<T> EachCentred(MatrixView<const T> pictures, const Shape& own, const Shape& frame, T paper) {
  Matrix<T> framed(pictures.rows(), pictures.cols() / (own[0] * own[1]) * frame[0] * frame[1]);
  for (size_t row = 0; row < framed.rows(); ++row)
    Centre(pictures.Row(row), own, frame, paper, framed.Row(row));
  return framed;
}

}  // namespace robam
