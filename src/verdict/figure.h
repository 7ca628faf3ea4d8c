// Finding where in a picture its figure lies, and how large it is.
#pragma once

#include "kernels/pictures/edges.h"
#include "robam/matrix.h"

namespace robam {

// The mean and covariance of the places in a picture, weighted by its values.
struct PlaceMoments {
  static PlaceMoments Of(MatrixView<const float> weights);
  // The frame that fits these places, when it is turned anticlockwise by `angle` radians.
  kernels::Framing Frame(double angle) const;

  double mass = 0, y = 0, x = 0, yy = 0, xy = 0, xx = 0;
};

// A picture that is ready to be framed at any turn. Its ink is 1, and its paper 0 or some grey.
class Figure {
 public:
  explicit Figure(const Matrix<float>& ink);

  // The spread of its ink, in pixels; 0 if it is blank.
  double size() const { return size_; }
  // Of the picture turned clockwise by `degrees`. It must not be blank.
  kernels::Edges EdgesAt(double degrees) const;

 private:
  double size_ = 0;
  size_t factor_ = 1;      // By which `picture_` was reduced.
  Matrix<float> picture_;  // Blurred, with a border of paper.
  PlaceMoments outlines_;
};

}  // namespace robam
