// Pictures packed pixel by pixel, row after row, as kernels/bits/hamming.h packs any pattern.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "robam/pairs.h"

namespace robam {

using PackedBits = std::vector<uint64_t>;

// The geometry of a side that has rows and columns.
class BitGrid {
 public:
  // For shifts of up to `reach` columns.
  BitGrid(const Pairs& pairs, Side side, int reach);

  size_t words() const { return all().size(); }
  std::span<const uint64_t> all() const { return kept_.Row(reach_); }

  // Zeros come in at the edges.
  void Shift(std::span<const uint64_t> bits, int down, int right, std::span<uint64_t> out) const;
  PackedBits Shifted(std::span<const uint64_t> bits, int down, int right) const;

  // Turns +1 bits into ink, or back: the same bits unless paper is +1.
  void SwapInk(std::span<uint64_t> bits) const;

 private:
  int64_t depth_, columns_;  // The bits of a pixel, and of a row.
  int reach_;
  bool paper_is_set_;
  Matrix<uint64_t> kept_;  // For each shift along a row, the places that it can fill.
};

}  // namespace robam
