// Real values that are kept as they are.
#pragma once

#include "robam/encoder.h"

namespace robam {

// Whether these new values are vectors if nothing says otherwise: they are flat, not all whole, and
// have more than two levels.
bool AreVectorsByDefault(const Source& values, const Encoder& encoder);
// As Encoder::Encode and CellCues, for values that have been arranged.
Encoded EncodeVectors(Source& values, const Encoder& encoder, const Progress& progress);
Source VectorCues(Source& values, const Encoder& encoder);
// The same vectors in float32, with the distance of `like`.
Patterns WidenedLike(const Patterns& vectors, const Coding& like);

}  // namespace robam
