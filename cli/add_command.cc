#include "console.h"
#include "edit_options.h"
#include "robam/media/pattern_files.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

ExitStatus RunAdd(const Invocation& call) {
  const std::string path = CheckedOutputFile(call, {call.At("A"), call.Find("B").value_or("")});
  const Model model = LoadModel(call.At("MODEL"));
  const PairsRead more =
      ReadMorePairs(model.pairs(), call.At("A"), call.Find("B"), call.groups[1], call.progress);
  for (const std::string& warning : more.warnings) Warn(warning);
  return FinishEdit(call, path, [&](const EditOptions& options) {
    return AddPairs(model, more.pairs, options, call.progress);
  });
}

}  // namespace

Command AddCommand() {
  std::vector<Positional> positionals = PairArguments();
  positionals.insert(positionals.begin(), ModelArgument());
  return {
      .name = "add",
      .summary = "Add pairs to a model",
      .positionals = positionals,
      .options = WithEditOptions({}),
      .groups = {EditedMethodOptions(), {"Reading the patterns", PairReadingOptions()}},
      .notes = EditNotes(),
      .examples = {"robam add small.safetensors 110011 0110 -o small.safetensors",
                   "robam add pictures.safetensors more-upper/ more-lower/ -o more.safetensors"},
      .run = RunAdd};
}

}  // namespace robam::cli
