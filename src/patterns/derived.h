// What later layers work out from one side's patterns, once, and the pairs keep for them.
#pragma once

#include <memory>

#include "robam/pairs.h"

namespace robam {

enum class Derived { kIndex, kSpace, kPictures, kBlocks, kOutlines, kCount };

// The pairs that `make` is given do not own their data, so what it makes may keep a copy of them.
using DerivedMaker = std::shared_ptr<const void> (*)(const Pairs& pairs, Side side);
// Concurrent calls are safe. Every call for one `kind` must pass the same `make`.
const void* DerivedFrom(const Pairs& pairs, Side side, Derived kind, DerivedMaker make);

// For a class that is constructed from the pairs and the side.
template <typename T>
const T& DerivedFrom(const Pairs& pairs, Side side, Derived kind) {
  const DerivedMaker make = [](const Pairs& own, Side which) -> std::shared_ptr<const void> {
    return std::make_shared<const T>(own, which);
  };
  return *static_cast<const T*>(DerivedFrom(pairs, side, kind, make));
}

}  // namespace robam
