// The loops of matching pictures by their outlines. Every instruction set gives the same bits.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/products/byte_product.h"
#include "robam/matrix.h"

namespace robam::kernels {

inline constexpr size_t kFrame = 48;      // Pixels along a side of the frame.
inline constexpr size_t kGrid = 16;       // Cells along a side of the frame.
inline constexpr size_t kDirections = 8;  // That an edge may face.
inline constexpr size_t kCoarseValues = kGrid / 2 * kGrid / 2 * kDirections;

// Pixel (row, column) of the frame lies at origin + row * down + column * across in the picture.
struct Framing {
  struct Point {
    float y, x;
  } origin, down, across;
};

// For each cell, the root of how much edge faces each way near it. Each array has a fixed length as
// a vector, but for rounding, and no value is over 127.
struct Edges {
  static constexpr float kCoarseLength = 384, kFineLength = 768;
  std::array<uint8_t, kCoarseValues> coarse;  // On half as many cells a side.
  // By column, by which four of the directions, by row, and by direction among those.
  std::array<uint8_t, kGrid * kDirections * kGrid> fine;
};

// Blurs with a Gaussian of `sigma` pixels, and keeps the middle of each `factor` x `factor` block.
// There is paper (0) all round the picture.
Matrix<float> Reduced(MatrixView<const float> picture, size_t factor, float sigma);

// The picture's outermost pixels must be paper: they stand for all that lies outside.
Edges EdgesIn(const Matrix<float>& picture, const Framing& framing);

// For each pattern's `coarse` array, its greatest product with that of any of `cues`, negated to
// serve as a distance, and the first cue that has it.
struct CoarseLikeness {
  std::vector<float> distance;
  std::vector<uint8_t> cue;
};
CoarseLikeness LikenessTo(std::span<const Edges> cues, const PackedBytes& patterns);

// The image distortion model of Keysers and others, on two `fine` arrays. A cell's cost is
// the mean squared difference over its 5x5 neighbourhood, at the best shift of at most one cell.
// Returns the root of the summed squared costs, added up for both ways round.
double ElasticDistance(std::span<const uint8_t> first, std::span<const uint8_t> second);

}  // namespace robam::kernels
