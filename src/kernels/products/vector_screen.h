// Squared distances between real vectors: in double precision, or bounded by a product of bytes.
#pragma once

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
  // Given a cue, a point and bounds on their SquaredGap, it returns the cue's new level.
  using Visit = std::function<double(size_t cue, size_t point, double least, double most)>;

  // What `point_at` gives must be finite, and last until its next call.
  VectorScreen(size_t count, const std::function<Point(size_t)>& point_at);

  // For each cue, visits in rising order all points whose gap may be at most its level, which at
  // first is `level`.
  void Scan(std::span<const Point> cues, double level, const Visit& visit) const;

  // Of some points, on the screen's own scale. Each is padded to whole panels.
  struct Rounding {
    explicit Rounding(size_t count = 0);
    std::vector<float> steps, lengths, residuals;  // The last is the length of what rounding lost.
  };

 private:
  std::vector<double> centre_;
  double scale_ = 1;
  PackedBytes bytes_;
  Rounding rounding_;
};

}  // namespace robam::kernels
