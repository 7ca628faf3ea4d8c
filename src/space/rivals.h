// How near each pattern lies to those that recall must tell it from, in the bits that spell them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "robam/pairs.h"
#include "robam/runtime.h"
#include "search/posed_rivals.h"

namespace robam {

// Calls visit(first, distances), from several threads, on batches of rows that cover every pair
// that is `wanted`. Row r holds the distances from pair first + r to all pairs.
void VisitDistances(const Pairs& pairs, Side side, const std::vector<bool>& wanted,
                    const Progress& progress,
                    const std::function<void(size_t, const Matrix<int32_t>&)>& visit);

// These two search once for each pair, and the pairs keep what was found. A pair has no rival if
// all are in one group.
std::optional<Rival> NearestRival(const Pairs& pairs, Side side, size_t pair);
// An entry for every pair, but filled only where `wanted`, if that is given.
std::vector<std::optional<Rival>> NearestRivals(const Pairs& pairs, Side side,
                                                const Progress& progress = {},
                                                const std::vector<bool>& wanted = {});

// A cue stays strictly nearer its own pattern until it is half way to the rival.
inline int FlipsBeforeTie(const std::optional<Rival>& rival, size_t width) {
  return rival ? (rival->distance - 1) >> 1 : static_cast<int>(width);
}

// The flips of one unit more than lookup survives, towards the nearest rival. Empty without one.
std::vector<size_t> FlipsTowardsRival(const Pairs& pairs, Side from, size_t pair);

// For a search that counts flips, which the certificate and ceiling of text do not.
Pairs WithTextAsBits(const Pairs& pairs);

}  // namespace robam
