// Row-major arrays. Throughout robam a row is one pattern or one cue.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace robam {

// A window on values that someone else owns. Rows lie `stride` elements apart.
template <typename T>
class MatrixView {
 public:
  MatrixView() = default;
  MatrixView(T* data, size_t rows, size_t cols) : MatrixView(data, rows, cols, cols) {}
  MatrixView(T* data, size_t rows, size_t cols, size_t stride)
      : data_(data), rows_(rows), cols_(cols), stride_(stride) {}
  operator MatrixView<const T>() const requires(!std::is_const_v<T>) {
    return {data_, rows_, cols_, stride_};
  }

  T* data() const { return data_; }
  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  size_t stride() const { return stride_; }
  bool empty() const { return rows_ == 0 || cols_ == 0; }

  T& operator()(size_t row, size_t col) const { return data_[row * stride_ + col]; }
  std::span<T> Row(size_t row) const { return {data_ + row * stride_, cols_}; }
  MatrixView Rows(size_t first, size_t count) const {
    assert(first + count <= rows_);
    return {data_ + first * stride_, count, cols_, stride_};
  }
  MatrixView Columns(size_t first, size_t count) const {
    assert(first + count <= cols_);
    return {data_ + first, rows_, count, stride_};
  }

 private:
  T* data_ = nullptr;
  size_t rows_ = 0, cols_ = 0, stride_ = 0;
};

template <typename T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t cols, T fill = T{})
      : values_(rows * cols, fill), rows_(rows), cols_(cols) {}
  Matrix(size_t rows, size_t cols, std::vector<T> values)
      : values_(std::move(values)), rows_(rows), cols_(cols) {
    assert(values_.size() == rows * cols);
  }

  // A copy of any Matrix or MatrixView, with each value cast to T.
  template <typename Source>
  static Matrix From(const Source& source) {
    Matrix copy(source.rows(), source.cols());
    for (size_t row = 0; row < copy.rows_; ++row) {
      const auto* from = source.Row(row).data();
      T* to = copy.Row(row).data();
      for (size_t col = 0, end = copy.cols_; col < end; ++col) to[col] = static_cast<T>(from[col]);
    }
    return copy;
  }
  // The same, of only the `chosen` rows, in that order.
  template <typename Source>
  static Matrix FromRows(const Source& source, std::span<const size_t> chosen) {
    Matrix copy(chosen.size(), source.cols());
    for (size_t row = 0; row < chosen.size(); ++row)
      std::copy_n(source.Row(chosen[row]).data(), source.cols(), copy.Row(row).data());
    return copy;
  }

  MatrixView<T> View() { return {data(), rows_, cols_}; }
  MatrixView<const T> View() const { return {data(), rows_, cols_}; }
  operator MatrixView<T>() & { return View(); }
  operator MatrixView<const T>() const& { return View(); }

  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  std::span<T> values() { return values_; }
  std::span<const T> values() const { return values_; }
  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }

  T& operator()(size_t row, size_t col) { return values_[row * cols_ + col]; }
  const T& operator()(size_t row, size_t col) const { return values_[row * cols_ + col]; }
  std::span<T> Row(size_t row) { return View().Row(row); }
  std::span<const T> Row(size_t row) const { return View().Row(row); }
  MatrixView<T> Rows(size_t first, size_t count) { return View().Rows(first, count); }
  MatrixView<const T> Rows(size_t first, size_t count) const { return View().Rows(first, count); }

  Matrix Transposed() const {
    Matrix result(cols_, rows_);
    for (size_t row = 0; row < rows_; ++row) {
      for (size_t col = 0; col < cols_; ++col) result(col, row) = (*this)(row, col);
    }
    return result;
  }

  bool operator==(const Matrix&) const = default;

 private:
  std::vector<T> values_;
  size_t rows_ = 0, cols_ = 0;
};

}  // namespace robam
