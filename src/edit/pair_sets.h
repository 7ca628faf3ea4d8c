// Makes sets of pairs from others.
#pragma once

#include <optional>

#include "robam/pairs.h"

namespace robam::editing {

// With the codes that reading these pairs would give their labels, if side B holds labels.
Pairs WithCodesDealtAgain(const Pairs& pairs);

// With a side of text in the alphabet and length of its own lines, which tell of no others. Nothing
// if neither side is text.
std::optional<Pairs> WithTextRefitted(const Pairs& pairs);

// `known` and then `more`, in the shapes and codings of `known`. Throws InputError if they do not
// fit together.
Pairs JoinPairs(const Pairs& known, const Pairs& more);

}  // namespace robam::editing
