// How `train`, `add`, `remove` and `import` write their model.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "command.h"
#include "robam/model.h"

namespace robam::cli {

// The path after -o. Throws InputError if it is missing, cannot be written, is one of `inputs`, or
// holds something that is no model, so that the mistake shows before any work is done.
std::string CheckedModelPath(const Invocation& call, const std::vector<std::string>& inputs);

// Shows once that it is waiting, if it is.
Progress WhileLocking(const Invocation& call);

// Times `make`, writes its model to `path` and reports it. After Ctrl-C `path` stays as it was, and
// what a search has found so far goes to a new file beside it.
ExitStatus WriteNewModel(const Invocation& call, const std::string& path,
                         const std::function<Model()>& make);

}  // namespace robam::cli
