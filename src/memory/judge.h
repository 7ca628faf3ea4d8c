// Names the outcome of a recall, and measures its cue against the stored pairs.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "memory/settle.h"
#include "robam/recall.h"

namespace robam {

using StateRows = PerSide<std::span<const float>>;

// The pair that both sides of a state are equal to.
std::optional<size_t> FindPair(const Pairs& pairs, const StateRows& state);

// `cues` holds finite values, and is empty on a side that was not given. `joint_flips` is the
// certificate's LeastFlips(). Takes the traces out of `settled`.
std::vector<RecallResult> Judge(const Model& model, const PerSide<Matrix<float>>& cues,
                                Settled& settled, const RecallOptions& options, int joint_flips);

}  // namespace robam
