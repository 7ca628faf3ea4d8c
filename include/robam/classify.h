// Recall for callers that need a label for every cue, whatever the outcome.
#pragma once

#include <optional>
#include <vector>

#include "robam/recall.h"

namespace robam {

// For each cue on side A, a pair that has the label whose code is nearest to where recall ended.
// Among equally near codes it is that of the cue's nearest pattern, or else the first.
//
// Only `max_distance` refuses: it gives nothing unless the cue lies that near to the pair that
// recall names, or to a nearest pattern that has the chosen label.
//
// Throws InputError as Recall does, and if side B is not labels.
[[nodiscard]] std::vector<std::optional<size_t>> Classify(const Model& model, const CueSet& cues,
                                                          RecallOptions options = {},
                                                          const Progress& progress = {});

}  // namespace robam
