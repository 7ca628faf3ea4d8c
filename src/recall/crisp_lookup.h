// Lookup of crisp cues on their packed bits. Most cues need nothing else.
#pragma once

#include <vector>

#include "recall/diagnosis.h"

namespace robam {

// Whether AnswerPlainCues may be used.
bool SuitsCrispLookup(const Model& model, Side side, const RecallOptions& options);

// Gives each cue that plainly is one stored pattern the result that Diagnose would: it has one
// nearest pair, and lies within its certificate or differs from it by plain noise. Returns the rows
// of the others.
std::vector<size_t> AnswerPlainCues(const Model& model, Side side, const CrispCues& cues,
                                    const RecallOptions& options, std::span<RecallResult> results);

// The first of the nearest pairs for each cue, and its distance.
std::vector<Neighbour> NearestPairs(const Pairs& pairs, Side side, const CrispCues& cues);

}  // namespace robam
