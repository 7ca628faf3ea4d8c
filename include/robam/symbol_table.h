#pragma once

#include <cstddef>

#include "robam/elements.h"
#include "robam/matrix.h"

namespace robam {

// A number for each cell of each pattern, in a type that is known only at run time.
class SymbolTable {
 public:
  SymbolTable() = default;
  SymbolTable(size_t rows, size_t cols, ElementType type)
      : type_(type), bytes_(rows, cols * type.bytes) {}
  SymbolTable(Matrix<std::byte> bytes, ElementType type) : type_(type), bytes_(std::move(bytes)) {}

  size_t rows() const { return bytes_.rows(); }
  size_t cols() const { return bytes_.cols() / type_.bytes; }
  bool empty() const { return bytes_.empty(); }
  ElementType type() const { return type_; }
  const Matrix<std::byte>& bytes() const { return bytes_; }

  Numbers Row(size_t row) const { return {type_, &bytes_(row, 0), cols()}; }
  double operator()(size_t row, size_t col) const { return Row(row)[col]; }
  // The type must hold the values. There may be fewer than a row has.
  void SetRow(size_t row, const Numbers& values) { values.CopyAs(type_, &bytes_(row, 0)); }
  // T must be the table's type.
  template <typename T>
  MatrixView<const T> As() const {
    return {reinterpret_cast<const T*>(bytes_.data()), rows(), cols()};
  }

  bool operator==(const SymbolTable&) const = default;

 private:
  ElementType type_;
  Matrix<std::byte> bytes_;
};

}  // namespace robam
