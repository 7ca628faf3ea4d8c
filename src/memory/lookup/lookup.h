// Nearest-neighbour lookup, the limit of the exponential memory.
#pragma once

#include <vector>

#include "robam/memory.h"

namespace robam {

// Whether the pairs all have one partner, so that a tie between them decides nothing.
bool OneGroup(const Pairs& pairs, const std::vector<size_t>& tied);

// The bits that all the `tied` pairs share on that side, and zero elsewhere.
std::vector<int8_t> SharedBits(const Pairs& pairs, Side side, const std::vector<size_t>& tied);

bool SamePatterns(const Pairs& left, const Pairs& right);

// Lookup repairs any cue whose values each moved by less than this, if the nearest rival lies
// `distance` bits away.
double EpsBeforeTie(int distance, size_t width);

}  // namespace robam
