// The searches of patterns that stay where they are: one for each form that cues can have.
#pragma once

#include <memory>

#include "kernels/symbols/symbol_tables.h"
#include "robam/cue_set.h"
#include "search/search.h"

namespace robam {

// What a search makes of a bit's value beyond -1..+1.
enum class Beyond {
  kCounted,  // A distance is sum |cue - pattern| / 2.
  kWeighed,  // It is (bits - cue . pattern) / 2, so a large value weighs more. Lookup answers so.
};

// For cues that are bits, on any side. The pairs, and the tables below, must outlive the search.
std::unique_ptr<Search> BitSearch(const Pairs& pairs, Side side, CueSet cues, Beyond beyond);
// Sums the differences of grey levels. An unknown pixel is half the scale from every level.
std::unique_ptr<Search> LevelSearch(const Pairs& pairs, Side side, CueSet cues,
                                    const kernels::LevelTable& table);

}  // namespace robam
