// The distances from cues to packed patterns.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "kernels/shortlist.h"
#include "robam/matrix.h"

namespace robam::kernels {

// Patterns and cues are packed as in hamming.h. `known` has a row for each cue, and then only the
// bits that it marks count; or it is empty. All work runs on the calling thread.
class BitTable {
 public:
  // The layout is that of the target in use.
  static std::unique_ptr<const BitTable> Of(MatrixView<const uint64_t> patterns);
  virtual ~BitTable() = default;

  // distances(c, p) = the bits where cue c differs from pattern p.
  virtual Matrix<int32_t> Distances(MatrixView<const uint64_t> cues,
                                    MatrixView<const uint64_t> known = {}) const = 0;

  // Offers each cue's list, unless it is closed, the patterns that can join it, without writing a
  // row of Distances(). A pattern's distance is the cue's base, plus `step` for each bit that
  // differs.
  virtual void Scan(MatrixView<const uint64_t> cues, MatrixView<const uint64_t> known,
                    std::span<const double> bases, double step, bool with_farthest,
                    std::span<Shortlist> lists) const = 0;
};

}  // namespace robam::kernels
