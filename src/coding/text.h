// --coding text: each line is a pattern of characters.
#pragma once

#include <span>

#include "robam/encoder.h"

namespace robam {

// The same lines in the alphabet and length of `wider`, which must begin with their own alphabet.
Patterns RespelledLike(const Patterns& text, const Patterns& wider);
// The same pairs, with `to` on each side of text whose distance is `from`.
Pairs WithTextDistance(const Pairs& pairs, std::string_view from, std::string_view to);

}  // namespace robam
