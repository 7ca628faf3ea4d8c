// Leaning on weak bits. A rotation fits the values -1 and +1, but recall needs only their signs. So
// a target grows where its bit is nearly wrong, and shrinks back elsewhere, as in Ho and Kashyap's
// least squares.
#pragma once

#include <cstdint>
#include <limits>

#include "robam/matrix.h"

namespace robam {

class Leaning {
 public:
  // `strength` scales the step. With 0 the targets stay the patterns.
  explicit Leaning(double strength) : step_(strength / 2) {}

  // Moves the size of each target by the gap between the goal and its bit's margin, which is its
  // signed field over the mean size of that pair's fields.
  void Update(MatrixView<const float> fields, MatrixView<float> targets) const;

  // Takes the wrong bits that an epoch left, and asks for less if they have stopped falling.
  void Observe(size_t wrong_bits);

 private:
  float step_, goal_ = 0.4F;
  int64_t epochs_ = 0, last_change_ = 0;
  size_t previous_ = std::numeric_limits<size_t>::max(), fewest_ = previous_;
};

}  // namespace robam
