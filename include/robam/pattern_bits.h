// One side's patterns, kept in the form that they came in. Any other is made on first need.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "robam/matrix.h"

namespace robam {

// A row for each pattern. Immutable, cheap to copy, and safe to share between threads.
class PatternBits {
 public:
  PatternBits() : PatternBits(Matrix<int8_t>()) {}
  PatternBits(Matrix<int8_t> signs);
  PatternBits(Matrix<uint64_t> words, size_t cols);
  // Equal labels get equal codes. Up to 1023 different ones are orthogonal; more are random codes
  // of 256 bits.
  static PatternBits CodesOf(const std::vector<std::string>& labels);

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  size_t size() const { return rows_ * cols_; }
  bool empty() const { return size() == 0; }

  // A byte of -1 or +1 for each bit.
  const Matrix<int8_t>& signs() const;
  // One row of that, without making the rest.
  std::vector<int8_t> Signs(size_t row) const;
  // 64 bits to a word, the first lowest, with +1 set and zeros past the end.
  const Matrix<uint64_t>& words() const;
  // For codes of labels, a number for each row that is equal where the codes are. Otherwise empty.
  std::span<const uint32_t> code_numbers() const;

  // The place, counting along the rows, of the first value that was given as neither -1 nor +1.
  std::optional<size_t> FirstBadSign() const;

  PatternBits Selected(std::span<const size_t> rows) const;
  PatternBits FollowedBy(const PatternBits& more) const;

  bool operator==(const PatternBits& other) const;

 private:
  struct Forms;
  PatternBits(std::vector<uint32_t> code_numbers, size_t cols, bool orthogonal);

  size_t rows_, cols_;
  std::shared_ptr<Forms> forms_;
};

}  // namespace robam
