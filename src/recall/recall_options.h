#pragma once

#include <vector>

#include "robam/recall.h"

namespace robam {

// `others`, followed by those of recall's options that bear on its answer.
std::vector<OptionSpec> WithAnswerOptions(std::vector<OptionSpec> others);
RecallOptions RecallOptionsIn(const Options& given);

// Returns the number of cues. Throws InputError if they or the options do not suit the model.
size_t CheckRecall(const Model& model, const Cues& cues, const RecallOptions& options);

// For work that only asks where a memory of weights ends, or that measures plain lookup.
RecallOptions WithoutRefusal(RecallOptions options);

// Makes the proofs and the calibration that recall from one side would otherwise make on a thread
// that cannot report progress.
void PrepareRecall(const Model& model, const RecallOptions& options, const Progress& progress);

}  // namespace robam
