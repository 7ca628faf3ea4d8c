// The loop of half-steps, shared by every kind of memory and both directions.
#pragma once

#include <functional>
#include <span>

#include "recall/side_states.h"
#include "robam/settle.h"

namespace robam {

// A value for each bit of each row, with no NaN. A side may be empty.
using States = PerSide<MatrixView<const float>>;

// Returns the number of cues. Throws InputError if they or the rounds do not suit.
size_t CheckSettling(const Memory& memory, const Cues& cues, int max_rounds);

// The signs that the pass from one side of a state is known to give; empty if it must be computed.
using KnownPass = std::function<std::span<const int8_t>(
    Side from, const PerSide<SideStates>& states, size_t row)>;

// Updates each row of `start`, beginning with a pass from side `first`, until it stops changing.
// The far side may be empty, for unknown.
Settled RunRounds(const Memory& memory, const States& start, Side first,
                  const SettleOptions& options, const KnownPass& known_pass = {});

// sum |cue - final state| over both sides of one row.
double DistanceMoved(const States& cues, const Settled& run, size_t row);

}  // namespace robam
