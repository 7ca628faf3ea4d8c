// --levels: numbers that keep several levels between their two ends, in place of being cut.
#pragma once

#include "coding/levels.h"

namespace robam {

// How many levels new patterns of these values keep, or else the stored ones do.
int GreyLevelsFor(Source& values, const Encoder& encoder);

// As the Encoder's functions, for a side of more than two levels.
Encoded EncodeGreys(Source& values, const Encoder& encoder, int levels, const Progress& progress);
Source GreyCues(Source& values, const Encoder& encoder, const Progress& progress);
Source DecodeGreys(const Source& states, const Encoder& encoder);

// The grey, from 0 for black to 255, that stands for a level in a picture of this side.
double GreyOfLevel(const Coding& coding, double level);

}  // namespace robam
