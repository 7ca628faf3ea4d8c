// Nearest-neighbour lookup, the limit of the exponential memory.
#pragma once

#include <vector>

#include "robam/memory.h"
#include "search/search.h"

namespace robam {

// The pairs that lie as near to a cue as the first of `nearest`, which holds at least the first two
// that its search found, if there are two.
std::vector<size_t> EquallyNear(const Search& search, size_t cue,
                                std::span<const Neighbour> nearest);

// The bits that all the `tied` pairs share on that side, and zero elsewhere.
std::vector<int8_t> SharedBits(const Pairs& pairs, Side side, const std::vector<size_t>& tied);

bool SamePatterns(const Pairs& left, const Pairs& right);

// Whether both look up bits in the same poses, so that each pair's proof is its nearest rival.
bool AreProvedAlike(const Memory& left, const Memory& right);

// Lookup repairs any cue whose values each moved by less than this, if the nearest rival lies
// `distance` bits away.
double EpsBeforeTie(int distance, size_t width);

}  // namespace robam
