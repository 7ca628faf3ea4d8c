// Finds the patterns that lie very near a cue without looking at the others, and misses none. This
// is the multi-index hashing of Norouzi, Punjani and Fleet (2012).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "robam/matrix.h"
#include "robam/neighbour.h"

namespace robam::kernels {

// Patterns are packed as in hamming.h, and must outlive it. Concurrent calls are safe.
class SubstringIndex {
 public:
  // With fewer patterns a scan is as quick, and wider ones are seldom near enough.
  static bool Suits(size_t count, size_t bits) {
    return count >= 16'384 && bits >= 32 && bits <= 1024;
  }
  SubstringIndex(MatrixView<const uint64_t> patterns, size_t bits);

  // Sets `found` to the patterns that differ in at most `radius` bits, in their order, or with
  // `only_nearest` to the nearest of them. Returns false if a scan would be quicker.
  bool Find(std::span<const uint64_t> cue, double radius, bool only_nearest,
            std::vector<Neighbour>& found) const;

 private:
  // The patterns in the order of one substring, and where those of each value start.
  struct Table {
    std::vector<uint32_t> starts, patterns;
  };

  MatrixView<const uint64_t> patterns_;
  std::vector<Table> tables_;
};

}  // namespace robam::kernels
