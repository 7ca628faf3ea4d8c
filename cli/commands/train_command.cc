#include "model_output.h"
#include "robam/media/pattern_files.h"
#include "robam/support/text.h"
#include "robam/train.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

std::string MethodList() {
  TextTable table({"", "", ""});
  for (const Method& method : Methods()) table.Add({"", method.name, method.help});
  return "Methods:\n" + table.Take() +
         "\nThe exit status is 3 if the model was written but does not store every pair.\n";
}

ExitStatus RunTrain(const Invocation& call) {
  const Method& method = FindMethod(call.options.Text("method"));
  const std::string path = CheckedModelPath(call, {call.At("A"), call.Find("B").value_or("")});
  const Pairs pairs = GivenPairs(call, call.groups[0], Traits(method.kind).has_weights);
  return WriteNewModel(call, path, [&] {
    return Train(pairs, method, call.groups[1], call.options.Integer("seed"), call.progress);
  });
}

}  // namespace

Command TrainCommand() {
  return {.name = "train",
          .summary = "Store pairs of patterns in a model file",
          .positionals = PairArguments(),
          .options = {{"output", OptionType::kText, "the model file to write"},
                      {"method", OptionType::kText, "one of those below", TrainOptions().method},
                      SeedOption()},
          .groups = {{"Reading the patterns", PairReadingOptions()},
                     {"Options of the methods", MethodFlags(/*explained=*/true)}},
          .notes = MethodList(),
          .examples = {"robam train letters -o letters.safetensors",
                       "robam train 101010,111000 1100,1010 --method hebbian -o small.safetensors",
                       "robam train hanzi --pairs 50 --method sra -o deep.safetensors",
                       "robam train upper/ lower/ -o pictures.safetensors"},
          .run = RunTrain};
}

}  // namespace robam::cli
