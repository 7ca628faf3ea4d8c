// Recall for callers that need an answer for every cue, whatever the outcome.
#pragma once

#include <optional>
#include <vector>

#include "robam/recall.h"

namespace robam {

// Side B for each cue on side A: where the memory ended, or for a picture that lookup refuses its
// likeliest pair. On a side of labels or text that is always a stored one: that whose code is
// nearest to where recall ended, and among equally near codes that of the cue's nearest pattern.
//
// Only `max_distance` refuses: an answer stays unknown unless the cue lies that near to the pair
// that recall names, or to a nearest pattern with the same partner. Throws InputError as Recall
// does.
[[nodiscard]] Answers Predict(const Model& model, const CueSet& cues, RecallOptions options = {},
                              const Progress& progress = {});

// For each cue, a pair that has the label that Predict gives. Throws InputError if side B is not
// labels.
[[nodiscard]] std::vector<std::optional<size_t>> Classify(const Model& model, const CueSet& cues,
                                                          const RecallOptions& options = {},
                                                          const Progress& progress = {});

}  // namespace robam
