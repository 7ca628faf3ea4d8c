// Lookup written as weights: one hidden unit for each pair, which is on for cues near its pattern
// and then spells out the partner.
//
// Let r be the flips that lookup survives for a pair, on a side of d bits. A cue within -1..+1 at
// distance t from the pattern has overlap d - 2 t with it, so under the bias 2 r + 1 - d the unit's
// field is at least 1 within r flips. Rivals lie more than r + r' apart, so within any rival's
// radius r' the field is at most -1.
#pragma once

#include <optional>
#include <vector>

#include "robam/deep_memory.h"

namespace robam {

// The two tied layers of detectors: weights of -1 and +1, and whole biases on the hidden units.
std::vector<Layer> DetectorLayers(const Pairs& pairs, const Progress& progress);

// If the pass from `from` is one of step units whose weights are the pairs, with any biases on
// those units, its proof follows from the distances between patterns. Otherwise returns nothing.
std::optional<Guarantee> ProveDetectors(const DeepMemory& memory, const Pairs& pairs,
                                        const std::vector<bool>& stored, Side from,
                                        const Progress& progress);

}  // namespace robam
