// One side's patterns through an edit.
#pragma once

#include <optional>

#include "robam/pairs.h"

namespace robam {

// `known` followed by `more`. Throws InputError if their codings or shapes do not agree.
Patterns JoinSide(const Patterns& known, const Patterns& more, Side side);
// The side in the least coding that holds it, as training would have it. Nothing if removing pairs
// cannot change that, as it can the alphabet and length of text.
std::optional<Patterns> Refitted(const Pairs& pairs, Side side);

}  // namespace robam
