#pragma once

#include <cstddef>

namespace robam {

// A stored pair, and how far its pattern lies from a cue.
struct Neighbour {
  size_t index = 0;
  double distance = 0;

  bool operator==(const Neighbour&) const = default;
};

}  // namespace robam
