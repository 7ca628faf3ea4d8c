// Patterns packed one bit each, and the distances between them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernels/aligned.h"
#include "robam/matrix.h"

namespace robam::kernels {

// A pattern's bits, 64 to a word with +1 set and zeros past the end.
constexpr size_t WordsFor(size_t bits) { return (bits + 63) / 64; }
void PackSigns(std::span<const int8_t> values, std::span<uint64_t> positive);

// Also marks which values are not zero. Returns false unless every value is -1, 0 or +1.
bool PackTernary(std::span<const float> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known);

// Packed patterns, interleaved so that one vector holds the same part of several of them and a
// distance needs no sum across lanes. The layout is that of the target in use when it is made.
class BitTable {
 public:
  explicit BitTable(MatrixView<const uint64_t> patterns);

  // distances(c, p) = the bits where cue c differs from pattern p. Runs on the calling thread.
  // With `known`, which has a row for each cue, only the bits that it marks count.
  Matrix<int32_t> Distances(MatrixView<const uint64_t> cues,
                            MatrixView<const uint64_t> known = {}) const;

  // Likewise cues x patterns^T, if every value is -1, 0 or +1.
  std::optional<Matrix<float>> Overlaps(MatrixView<const float> cues) const;

 private:
  size_t count_;
  AlignedVector<uint64_t> words_;
};

}  // namespace robam::kernels
