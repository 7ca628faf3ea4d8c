// Arguments that several commands take.
#pragma once

#include <string>
#include <vector>

#include "command.h"
#include "robam/recall.h"

namespace robam::cli {

inline Positional ModelArgument() { return {"MODEL", "a model file"}; }
OptionSpec SeedOption();

// A and B, and the pairs that they name, read as `settings` say. Prints the reader's warnings.
std::vector<Positional> PairArguments();
Pairs GivenPairs(const Invocation& call, const Settings& settings);

// `options` followed by --rounds, --tie, --max-distance, --max-shift and --plain; by --top and
// --within.
std::vector<OptionSpec> WithRecallOptions(std::vector<OptionSpec> options);
std::vector<OptionSpec> WithNeighbourOptions(std::vector<OptionSpec> options);
RecallOptions GivenRecallOptions(const Options& options);

// Throws InputError if writing `output` would replace one of `inputs`.
void RefuseToOverwrite(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace robam::cli
