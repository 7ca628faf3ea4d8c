// Where a pattern with rows and columns lies in a cue.
#pragma once

#include "robam/pairs.h"

namespace robam {

inline constexpr int kMaxShift = 16;
// How far default recall looks for a picture that has moved.
inline constexpr int kDefaultMaxShift = 3;

// The pattern is first turned, then shifted. What leaves the frame is lost, and paper comes in.
// Paper is -1, unless Coding says otherwise or over two thirds of the side's bits are +1.
struct Pose {
  int down = 0, right = 0;  // In pixels; negative for up and left.
  int turns = 0;            // Quarter turns anticlockwise, 0 to 3.

  bool operator==(const Pose&) const = default;
};

// Every shift of up to `shifts` pixels along each axis, on a side with rows and columns. With
// `turns`, each of those after every quarter turn, if the side is square.
struct PoseRange {
  int shifts = 0;
  bool turns = false;

  bool moves() const { return shifts > 0 || turns; }
  bool operator==(const PoseRange&) const = default;
};

bool HasRowsAndColumns(const Pairs& pairs, Side side);
// The part of `range` that suits the side's shape.
PoseRange RangeOnSide(const Pairs& pairs, Side side, PoseRange range);

}  // namespace robam
