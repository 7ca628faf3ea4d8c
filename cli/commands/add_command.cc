#include "console.h"
#include "edit_options.h"
#include "model_output.h"
#include "robam/media/pattern_files.h"
#include "robam/model_lock.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

ExitStatus RunAdd(const Invocation& call) {
  const std::string path = CheckedModelPath(call, {call.At("A"), call.Find("B").value_or("")});
  const ModelLock lock(path, WhileLocking(call));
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
      .notes =
          "A method that is a formula gives what robam train would. One that searches starts\n"
          "from the model's weights, and also from scratch if that is not enough.\n\n" +
          EditNotes(),
      .examples = {"robam add small.safetensors 110011 0110 -o small.safetensors",
                   "robam add pictures.safetensors more-upper/ more-lower/ -o more.safetensors"},
      .run = RunAdd};
}

}  // namespace robam::cli
