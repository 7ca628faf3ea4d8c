// One side's patterns, kept in the form that they came in. Any other is made on first need.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "robam/matrix.h"
#include "robam/symbol_table.h"

namespace robam {

class Cells;

// A row for each pattern. Immutable, cheap to copy, and safe to share between threads.
class PatternBits {
 public:
  PatternBits() : PatternBits(Matrix<int8_t>()) {}
  PatternBits(Matrix<int8_t> signs);
  PatternBits(Matrix<uint64_t> words, size_t cols);
  // Grey levels or characters, whose bits are spelled only when something asks for them.
  PatternBits(SymbolTable symbols, const Cells& cells);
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

  // Both are empty unless the patterns are kept as symbols.
  const SymbolTable& symbols() const;
  const Cells* cells() const;
  // Bytes that are equal where the patterns are.
  std::string_view Key(size_t row) const;
  // How many of a pattern's bits are +1.
  int64_t Ones(size_t row) const;

  // The same patterns in the form that suits `cells`. Throws InputError, naming `source`, for bits
  // that are no code.
  PatternBits KeptAs(const Cells& cells, std::string_view source) const;

  PatternBits Selected(std::span<const size_t> rows) const;
  PatternBits FollowedBy(const PatternBits& more) const;

  bool operator==(const PatternBits& other) const;

 private:
  struct Forms;
  PatternBits(std::vector<uint32_t> code_numbers, size_t cols, bool orthogonal);
  void RequireSigns(std::string_view source) const;

  size_t rows_, cols_;
  std::shared_ptr<Forms> forms_;
};

}  // namespace robam
