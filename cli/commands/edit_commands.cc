// `add` and `remove`.
#include "console.h"
#include "model_output.h"
#include "robam/edit.h"
#include "robam/media/pattern_files.h"
#include "robam/model_lock.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

std::string EditNotes() {
  return "Commands that write the same model take turns, so every edit lands.\n"
         "The exit status is 3 if the model was written but does not store every pair.\n";
}

std::vector<OptionSpec> WithEditOptions(std::vector<OptionSpec> options) {
  options.insert(options.end(),
                 {{"output", OptionType::kText, "the model file to write, which may be MODEL"},
                  {"method", OptionType::kText, "by default the model's own"},
                  {"seed", OptionType::kInteger, "by default the model's own", "", 0},
                  {"from-scratch", OptionType::kFlag, "do not start from the model's weights"}});
  return options;
}

// Goes first among a command's groups.
OptionGroup EditedMethodOptions() {
  return {"Options of the methods, by default the model's own (see robam train --help)",
          MethodFlags(/*explained=*/false)};
}

EditOptions GivenEditOptions(const Invocation& call) {
  const Options& given = call.options;
  EditOptions options{.settings = call.groups[0],
                      .from_scratch = given.Flag("from-scratch"),
                      .warm_start = given.Flag("warm-start")};
  if (given.Has("method")) options.method = given.Text("method");
  if (given.Has("seed")) options.seed = given.Integer("seed");
  return options;
}

ExitStatus RunAdd(const Invocation& call) {
  const std::string path = CheckedModelPath(call, {call.At("A"), call.Find("B").value_or("")});
  const ModelLock lock(path, WhileLocking(call));
  const Model model = LoadModel(call.At("MODEL"));
  const PairsRead more =
      ReadMorePairs(model.pairs(), call.At("A"), call.Find("B"), call.groups[1], call.progress);
  for (const std::string& warning : more.warnings) Warn(warning);
  return WriteNewModel(call, path, [&] {
    return AddPairs(model, more.pairs, GivenEditOptions(call), call.progress);
  });
}

ExitStatus RunRemove(const Invocation& call) {
  const std::string path = CheckedModelPath(call, {});
  const ModelLock lock(path, WhileLocking(call));
  const Model model = LoadModel(call.At("MODEL"));
  std::vector<size_t> indices = PairsCalled(model.pairs(), call.lists.at("pair"));
  if (call.options.Has("index")) {
    for (const int64_t index : call.options.Integers("index")) indices.push_back(index);
  }
  if (indices.empty()) Refuse("name the pairs to remove, as in --pair Q or --index 3,7");
  return WriteNewModel(call, path, [&] {
    return RemovePairs(model, indices, GivenEditOptions(call), call.progress);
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
