// Arguments that several commands take.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command.h"
#include "robam/media/pattern_files.h"
#include "robam/support/atomic_file.h"

namespace robam::cli {

inline Positional ModelArgument() { return {"MODEL", "a model file"}; }
OptionSpec SeedOption();
// One flag for each option of any method. Its help names the methods that take it; if `explained`,
// on a line for each meaning or default that they give it.
std::vector<OptionSpec> MethodFlags(bool explained);

// A and B, and the pairs that they name, read as `settings` say. Prints the reader's warnings.
std::vector<Positional> PairArguments();
Pairs GivenPairs(const Invocation& call, const Settings& settings, bool needs_bits);

// The table or model in the file `text`, for an option of such a type; otherwise the text itself.
Setting SettingNamedBy(const std::string& text, OptionType type);

// The cues that --a and --b name, read as `settings` say. Prints the readers' warnings.
PerSide<std::optional<CueReader>> GivenCues(const Invocation& call, const Pairs& pairs,
                                            const Settings& settings,
                                            std::optional<Side> answers = std::nullopt);

// Throws InputError unless a file can be written there. Changes nothing.
void RequireWritable(const std::string& path, FileKind kind = FileKind::kOther);
// Throws InputError if writing `output` would replace one of `inputs`.
void RefuseToOverwrite(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace robam::cli
