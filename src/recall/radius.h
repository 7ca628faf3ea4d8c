// How far from a pair a cue may lie and still be within the certificate.
#pragma once

#include <optional>
#include <span>

#include "robam/model.h"

namespace robam {

// Makes the proofs that recall would otherwise make on a thread that cannot report progress. A
// plain lookup with cues on one side needs none beforehand.
void PrepareProofs(const Model& model, bool both_sides, const Progress& progress);

// Whether `is_within` holds for the certificate's flips of the pair. `rival` is any pair of another
// group. It limits the flips, which spares most proofs that could only give the answer no.
bool IsWithinRadius(const Model& model, Side side, size_t pair, std::optional<size_t> rival,
                    const std::function<bool(int flips)>& is_within);

// The pair whose certificate covers a state of -1 and +1, if that is the nearest. One pass from the
// state then gives its partner. Finds none where a search could cost as much as that pass.
std::optional<size_t> CoveringPair(const Model& model, Side side, std::span<const int8_t> state);

}  // namespace robam
