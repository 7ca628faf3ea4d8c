// Matching a picture by its outlines, whatever its size, place, boldness or font.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kernels/products/byte_product.h"
#include "robam/matrix.h"

namespace robam {

// By default a model keeps its calibrated limit on the score between these.
inline constexpr double kStrictestOutlineLimit = 0.13, kLoosestOutlineLimit = 0.16;

// A picture is put in a frame by the centre and spread of its outlines, and described by the ways
// that they face. The few patterns whose coarse descriptions are most like a cue's are then
// compared with it under an elastic distance. That is no metric, and proves nothing.
//
// Immutable; concurrent calls are safe, and no result depends on threads.
class Outlines {
 public:
  // Pictures may differ in size. Ink is 1 and paper 0. `groups` has a number for each pattern,
  // equal for patterns with one label, and outlives this. `ink_of` is called from several threads.
  Outlines(const std::function<Matrix<float>(size_t pattern)>& ink_of,
           std::span<const uint32_t> groups);

  struct Match {
    size_t pattern;
    // d1 / sqrt(d2), for the distances to `pattern` and to the nearest of another group. Lower is
    // better, and a tie scores 1.
    double score;
    double degrees, scale;  // How the cue is turned, anticlockwise, and scaled against the pattern.
  };
  // Bears turns of up to 20 degrees. Blank patterns, and those of the `hidden` group, take no part.
  // Gives nothing if the cue is blank or no pattern is left.
  std::optional<Match> Best(const Matrix<float>& ink, std::optional<uint32_t> hidden = {}) const;

 private:
  std::span<const uint32_t> groups_;
  kernels::PackedBytes coarse_;
  Matrix<uint8_t> fine_;      // A row for each pattern.
  std::vector<float> sizes_;  // The spread of each one's ink, in pixels; 0 if it is blank.
};

}  // namespace robam
