#include <chrono>

#include "describe_model.h"
#include "robam/media/pattern_files.h"
#include "robam/media/weight_files.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

ExitStatus RunImport(const Invocation& call) {
  const std::vector<std::string>& sources = call.lists.at("WEIGHTS");
  std::vector<std::string> inputs = {call.At("A"), call.At("B")};
  for (const std::string& source : sources) {
    inputs.push_back(source);
    inputs.push_back(source.substr(0, source.rfind(':')));  // The file of "file:key".
  }
  const std::string path = CheckedOutputFile(call, inputs);
  const Pairs pairs = GivenPairs(call, call.groups[0]);
  const auto start = std::chrono::steady_clock::now();
  const Model model = Import(pairs, ReadWeightFiles(sources), call.groups[1], call.progress);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  SaveModel(model, path);
  return ReportNewModel(call, model, path, elapsed.count());
}

}  // namespace

Command ImportCommand() {
  std::vector<Positional> positionals = PairArguments();
  positionals.back() = {"B", "their partners, in the same order"};
  positionals.push_back({"WEIGHTS",
                         ".npy, .npz, .safetensors or CSV files; file:key picks one array",
                         Positional::kMany});
  return {.name = "import",
          .summary = "Make a model of weights trained elsewhere, to certify, attack and compare",
          .positionals = positionals,
          .options = {{"output", OptionType::kText, "the model file to write"}},
          .groups = {{"Reading the patterns", PairReadingOptions()},
                     {"Reading the weights", ImportOptions()}},
          .notes =
              "The weights act on -1/+1 patterns. Give one matrix, or layers in order from A to\n"
              "B with tanh between them, and then any separate set for the way back. Vectors\n"
              "are named threshold_a, threshold_b, bias_a or bias_b.\n\n"
              "The exit status is 3 if the model was written but does not store every pair.\n",
          .examples =
              {"robam import a.npy b.npy weights.npy -o model.safetensors",
               "robam import a.npy b.npy forward.npy backward.npy -o model.safetensors",
               "robam import a.npy b.npy torch.safetensors --layout out-in -o model.safetensors"},
          .run = RunImport};
}

}  // namespace robam::cli
