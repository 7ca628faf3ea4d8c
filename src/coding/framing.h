// Pictures of any size, brought to the one shape of a side.
#pragma once

#include "coding/levels.h"
#include "robam/encoder.h"

namespace robam {

// Whether the side's cues may be pictures of another size.
bool TakesAnySize(const Pairs& pairs, Side side);

struct Framed {
  bool resized = false;  // As in Coding.
  int paper = 0;
};
// Makes the `picture`s of arranged values into rows of one shape. Under --size, or for a side that
// was trained so, each is stretched to it. Otherwise each goes in the middle of a frame of paper:
// for patterns one that holds them all, and for cues the side's, which they may have to shrink to.
// Cues keep their `original`. Does nothing to values that have no `picture`.
Framed FramePictures(Source& values, const Encoder& encoder, Scale scale, const Progress& progress);

}  // namespace robam
