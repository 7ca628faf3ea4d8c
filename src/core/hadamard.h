#pragma once

#include <bit>
#include <cstddef>

namespace robam {

// An entry, -1 or +1, of Sylvester's Hadamard matrix. Over the first 2^n columns, any two of the
// first 2^n rows differ in exactly half. Row 0 is all +1.
constexpr int HadamardSign(size_t row, size_t column) {
  return 1 - 2 * (std::popcount(row & column) % 2);
}

}  // namespace robam
