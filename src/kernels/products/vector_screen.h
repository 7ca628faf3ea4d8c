// Squared distances between real vectors: in double precision, or bounded by a product of bytes.
#pragma once

#include <algorithm>
#include <cfloat>
#include <functional>
#include <span>
#include <vector>

#include "kernels/products/byte_product.h"

namespace robam::kernels {

// A vector times a factor, such as the one that gives it unit length.
struct Point {
  std::span<const float> values;
  double factor = 1;
};

// The order of the sum is fixed, and a point lies at exactly 0 from itself.
double SquaredGap(Point x, Point y);
// From IEEE 754 binary16.
void WidenHalves(const void* halves, std::span<float> values);

// The points less their centre, each rounded to bytes with a step of its own.
class VectorScreen {
 public:
  // Is given the lower bounds from a cue to the points from `first` on.
  using Visit = std::function<void(size_t cue, size_t first, std::span<const float> lows)>;

  // What `point_at` gives must be finite, and last until its next call.
  VectorScreen(size_t count, const std::function<Point(size_t)>& point_at);

  // For each cue, visits all points in rising order.
  void Scan(std::span<const Point> cues, const Visit& visit) const;
  // No point whose SquaredGap is at most that has a greater lower bound.
  float LevelAt(double gap) const {
    return static_cast<float>(std::min<double>(gap * scale_ * scale_ * (1 + 0x1p-22), FLT_MAX));
  }

  // Of some points, on the screen's own scale. Each is padded to whole panels.
  struct Rounding {
    explicit Rounding(size_t count = 0);
    std::vector<float> steps, lengths, residuals;  // The last is the length of what rounding lost.
  };

  // So many points that their bounds stay in the cache.
  struct Chunk {
    Rounding rounding;
    PackedBytes bytes;
  };

 private:
  std::vector<double> centre_;
  double scale_ = 1;
  std::vector<Chunk> chunks_;
};

}  // namespace robam::kernels
