// Compares a cue with patterns of grey levels, a pixel at a time.
#pragma once

#include <cstdint>
#include <span>

#include "robam/matrix.h"

namespace robam::kernels {

// By how much a pattern's levels fall short of a range, and exceed it, summed over its pixels.
struct LevelSums {
  int64_t below = 0, above = 0;
};

// One entry of `sums` for each row of `patterns`. No level may pass 255.
void SumLevelsOutside(std::span<const uint16_t> lowest, std::span<const uint16_t> highest,
                      MatrixView<const uint16_t> patterns, std::span<LevelSums> sums);

}  // namespace robam::kernels
