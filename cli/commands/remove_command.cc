#include "edit_options.h"
#include "model_output.h"
#include "robam/model_lock.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

ExitStatus RunRemove(const Invocation& call) {
  const std::string path = CheckedModelPath(call, {});
  const ModelLock lock(path, WhileLocking(call));
  const Model model = LoadModel(call.At("MODEL"));
  std::vector<size_t> indices = PairsCalled(model.pairs(), call.lists.at("pair"));
  if (call.options.Has("index")) {
    for (const int64_t index : call.options.Integers("index")) indices.push_back(index);
  }
  if (indices.empty()) Refuse("name the pairs to remove, as in --pair Q or --index 3,7");
  return FinishEdit(call, path, [&](EditOptions options) {
    options.warm_start = call.options.Flag("warm-start");
    return RemovePairs(model, indices, options, call.progress);
  });
}

}  // namespace

Command RemoveCommand() {
  return {.name = "remove",
          .summary = "Remove pairs from a model",
          .positionals = {ModelArgument()},
          .options = WithEditOptions(
              {{"index", OptionType::kIntegers, "the positions of the pairs, from 0", "", 0},
               {"warm-start", OptionType::kFlag,
                "start from the model's weights, which then still tell what was removed"}}),
          .repeatable = {{"pair", OptionType::kText,
                          "a label: every pair that has it is removed; may be repeated"}},
          .groups = {EditedMethodOptions()},
          .notes = "The weights are those that robam train would give for the other pairs.\n\n" +
                   EditNotes(),
          .examples = {"robam remove letters.safetensors --pair I --pair J -o fewer.safetensors",
                       "robam remove small.safetensors --index 0 -o small.safetensors"},
          .run = RunRemove};
}

}  // namespace robam::cli
