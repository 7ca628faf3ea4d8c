#include "robam/certificate.h"

#include <algorithm>

#include "core/reject.h"

namespace robam {

size_t Certificate::StoredCount() const {
  return std::ranges::count_if(from.a.flips, [](int flips) { return flips >= 0; });
}

int Certificate::LeastFlips() const {
  return std::min(std::ranges::min(from.a.flips), std::ranges::min(from.b.flips));
}

Certificate Certify(const Memory& memory, const Pairs& pairs, const Progress& progress) {
  for (const Side side : kSides) {
    if (memory.width(side) != pairs.width(side)) {
      Reject("the memory has {} bits on side {}, but the patterns have {}", memory.width(side),
             SideName(side), pairs.width(side));
    }
  }
  const std::vector<bool> stored = StoredPairs(memory, pairs, progress);
  Certificate certificate{.exact = true};
  for (const Side side : kSides) {
    Guarantee guarantee = memory.Prove(pairs, stored, side, progress);
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      if (stored[pair]) continue;
      guarantee.flips[pair] = -1;
      if (!guarantee.eps.empty()) guarantee.eps[pair] = 0;
    }
    certificate.from[side] = {std::move(guarantee.flips), std::move(guarantee.eps)};
    certificate.exact &= guarantee.exact;
  }
  return certificate;
}

}  // namespace robam
