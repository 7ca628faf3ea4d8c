// The ways in which imported matrices could fit between the two sides.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "exchange/import/roles.h"

namespace robam::importing {

// A convention for saving matrices: whether each set must be transposed to have its rows on A.
struct Layout {
  std::string_view name;
  bool forward_transposed, backward_transposed;
};
inline constexpr Layout kLayouts[] = {{"a-rows", false, false},
                                      {"b-rows", true, true},
                                      {"in-out", false, true},
                                      {"out-in", true, false}};

struct PlacedMatrix {
  const NamedWeights* array;
  bool transposed;

  bool operator==(const PlacedMatrix&) const = default;
};

struct Wiring {
  std::vector<PlacedMatrix> forward, backward;  // Both from the A side to the B side.
  // 0 if the arrays were listed as expected, 1 if only the backward set was reversed, else more.
  int disorder;
};

// Every different wiring that fits the shapes. `layout` and `matrices` are the options of those
// names, or empty.
std::vector<Wiring> FindWirings(const Pairs& pairs, const Roles& roles, std::string_view layout,
                                std::string_view matrices);

}  // namespace robam::importing
