// --coding text: each line is a pattern of characters.
#pragma once

#include <span>

#include "robam/encoder.h"

namespace robam {

// The same lines in the alphabet and length of `wider`, which must begin with their own alphabet.
Patterns RespelledLike(const Patterns& text, const Patterns& wider);

}  // namespace robam
