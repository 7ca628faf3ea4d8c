// Exact arithmetic.
#pragma once

#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <cstdint>

namespace robam {

// Without expression templates, which compile slowly and dangle when held by `auto`.
using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

// The least n >= 0 for which value * 2^n is whole. `value` is finite.
inline int FractionBits(double value) {
  if (value == std::trunc(value)) return 0;
  int exponent = 0;
  const auto digits = static_cast<uint64_t>(std::frexp(std::abs(value), &exponent) * 0x1p53);
  return 53 - exponent - std::countr_zero(digits);
}

}  // namespace robam
