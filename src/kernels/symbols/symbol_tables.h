// Distances between cues and patterns of grey levels. They run on the calling thread.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/aligned.h"
#include "robam/matrix.h"

namespace robam::kernels {

// Patterns of bytes, interleaved so that one vector holds the same eight of several patterns.
class LevelTable {
 public:
  // Levels from 0 to `top` are multiplied by the greatest factor that leaves them bytes.
  LevelTable(MatrixView<const uint8_t> patterns, int top);

  int factor() const { return factor_; }
  // A row of a cue is padded with zeros to this many bytes.
  size_t row_bytes() const { return 8 * octets_; }
  // distances(c, p) = bases[c] + sum |cue c - pattern p| / factor. With `known`, which has a row of
  // 0 and 255 for each cue, a pattern counts as 0 where that is 0.
  void Distances(MatrixView<const uint8_t> cues, MatrixView<const uint8_t> known,
                 std::span<const double> bases, MatrixView<float> distances) const;

 private:
  size_t octets_;
  int factor_;
  AlignedVector<uint8_t> blocks_;
};

}  // namespace robam::kernels
