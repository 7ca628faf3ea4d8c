// What `add` and `remove` share.
#pragma once

#include <functional>

#include "command.h"
#include "robam/edit.h"

namespace robam::cli {

// `options` followed by -o, --method, --seed and --from-scratch.
std::vector<OptionSpec> WithEditOptions(std::vector<OptionSpec> options);
// Goes first among a command's groups.
OptionGroup EditedMethodOptions();
std::string EditNotes();

// WriteNewModel, for an edit under the options that were given.
ExitStatus FinishEdit(const Invocation& call, const std::string& path,
                      const std::function<Model(const EditOptions&)>& edit);

}  // namespace robam::cli
