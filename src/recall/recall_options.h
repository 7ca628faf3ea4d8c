#pragma once

#include <vector>

#include "robam/recall.h"

namespace robam {

// `others`, followed by those of recall's options that bear on its answer.
std::vector<OptionSpec> WithAnswerOptions(std::vector<OptionSpec> others);
RecallOptions RecallOptionsIn(const Options& given);

}  // namespace robam
