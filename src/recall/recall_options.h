#pragma once

#include <vector>

#include "robam/recall.h"

namespace robam {

// `others`, followed by those of recall's options that bear on its answer.
std::vector<OptionSpec> WithAnswerOptions(std::vector<OptionSpec> others);
RecallOptions RecallOptionsIn(const Options& given);

// Returns the number of cues. Throws InputError if they or the options do not suit the model.
size_t CheckRecall(const Model& model, const PerSide<CueSet>& cues, const RecallOptions& options);

}  // namespace robam
