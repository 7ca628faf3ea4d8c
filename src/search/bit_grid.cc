#include "search/bit_grid.h"

#include <algorithm>

#include "robam/cells.h"
#include "search/pattern_index.h"

namespace robam {

BitGrid::BitGrid(const Pairs& pairs, Side side, int reach)
    : depth_(Cells(pairs, side).bits()),
      columns_(pairs.patterns(side).shape[1] * depth_),
      reach_(reach),
      paper_is_set_(IndexOf(pairs, side).paper() > 0),
      kept_(2 * reach + 1, kernels::WordsFor(pairs.width(side)), ~uint64_t{0}) {
  const int64_t size = pairs.width(side);
  for (int right = -reach; right <= reach; ++right) {
    const auto kept = kept_.Row(reach + right);
    kept.back() >>= 64 * kept.size() - size;
    const int64_t count = std::min<int64_t>(std::abs(right) * depth_, columns_);
    for (int64_t first = right > 0 ? 0 : columns_ - count; first < size; first += columns_) {
      for (int64_t bit = first; bit < first + count; ++bit) {
        kept[bit / 64] &= ~(uint64_t{1} << bit % 64);
      }
    }
  }
}

void BitGrid::Shift(std::span<const uint64_t> bits, int down, int right,
                    std::span<uint64_t> out) const {
  const int64_t offset = down * columns_ + right * depth_, whole = offset >> 6, part = offset & 63;
  const uint64_t* kept = &kept_(reach_ + right, 0);
  const auto word = [&](int64_t i) { return i >= 0 && i < std::ssize(bits) ? bits.data()[i] : 0; };
  uint64_t before = word(-whole - 1);
  for (int64_t i = 0; i < std::ssize(bits); ++i) {
    const uint64_t here = word(i - whole);
    out.data()[i] = (here << part | before >> 1 >> (63 - part)) & kept[i];
    before = here;
  }
}

PackedBits BitGrid::Shifted(std::span<const uint64_t> bits, int down, int right) const {
  PackedBits shifted(bits.size());
  Shift(bits, down, right, shifted);
  return shifted;
}

void BitGrid::SwapInk(std::span<uint64_t> bits) const {
  for (size_t i = 0; paper_is_set_ && i < bits.size(); ++i) bits[i] ^= all()[i];
}

}  // namespace robam
