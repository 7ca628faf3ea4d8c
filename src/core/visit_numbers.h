// Gives the loops over users' values a type that is known at compile time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "robam/elements.h"

namespace robam {

// Calls `visit` with a span of the numbers. Only the usual types have loops of their own.
template <typename Visit>
auto VisitNumbers(const Numbers& numbers, const Visit& visit) {
  const auto as = [&]<typename T>(T) {
    return visit(std::span(static_cast<const T*>(numbers.data), numbers.size));
  };
  const ElementType type = numbers.type;
  if (type.bytes == 1) return type.kind == 'i' ? as(int8_t{}) : as(uint8_t{});
  if (type == ElementType::Of<float>()) return as(float{});
  if (type == ElementType::Of<double>()) return as(double{});
  std::vector<double> wide(numbers.size);
  numbers.CopyAs({}, wide.data());
  return visit(std::span<const double>(wide));
}

}  // namespace robam
