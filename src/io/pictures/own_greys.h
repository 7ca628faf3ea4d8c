// Finds a picture's own ink and paper, which need not be black and white.
#pragma once

#include "robam/matrix.h"

namespace robam::io {

// What a pixel of the middle grey becomes where that grey is a mask: neither ink nor paper.
inline constexpr float kMaskedGrey = 127.5F;

// Marks the pixels of grey 127 or 128 as masked, if they stand apart between ink and paper. In a
// picture whose greys are `exact`, they always do.
void MarkMask(Matrix<float>& grey, bool exact);

// Makes the picture's two greys black and white, after evening out the light if it has more than
// two. Either may be the ink. Leaves masked pixels, and a picture that looks blank, as they are.
void StretchToOwnGreys(Matrix<float>& grey);

}  // namespace robam::io
