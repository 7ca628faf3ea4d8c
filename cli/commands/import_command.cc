#include <algorithm>
#include <filesystem>

#include "model_output.h"
#include "robam/media/builtin.h"
#include "robam/media/pattern_files.h"
#include "robam/media/weight_files.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

bool NamesBuiltinPairs(const std::string& source) {
  return std::ranges::count(ListBuiltinPairs(), source, &BuiltinPairs::name) > 0 &&
         !std::filesystem::exists(source);
}

ExitStatus RunImport(const Invocation& typed) {
  std::vector<std::string> sources = typed.lists.at("B_AND_WEIGHTS"), inputs = sources;
  inputs.push_back(typed.At("A"));
  // Built-in pairs stand for both sides, so the weights follow them at once.
  Invocation call = typed;
  std::vector<std::string>& b = call.lists["B"];
  if (!NamesBuiltinPairs(call.At("A")) || NamesBuiltinPairs(sources.front())) {
    b.push_back(sources.front());
    sources.erase(sources.begin());
  }
  if (sources.empty())
    Refuse("give both sides and then the weights, as in a.npy b.npy weights.npy");
  const std::string path = CheckedModelPath(call, inputs);
  const Pairs pairs = GivenPairs(call, call.groups[0], /*needs_bits=*/true);
  return WriteNewModel(call, path, [&] {
    return Import(pairs, ReadWeightFiles(sources), call.groups[1], call.progress);
  });
}

}  // namespace

Command ImportCommand() {
  std::vector<Positional> positionals = PairArguments();
  positionals.back() = {"B_AND_WEIGHTS",
                        "their partners, unless the pairs are built in; then the weights, as .npy, "
                        ".npz, .safetensors or CSV files, where file:key picks one array",
                        Positional::kMany};
  return {.name = "import",
          .summary = "Make a model of weights trained elsewhere, to certify, attack and compare",
          .positionals = positionals,
          .options = {{"output", OptionType::kText, "the model file to write"}},
          .groups = {{"Reading the patterns", PairReadingOptions()},
                     {"Reading the weights", ImportOptions()}},
          .notes =
              "The weights act on -1/+1 patterns. Give one matrix, or layers in order from A to\n"
              "B, and then any separate set for the way back. Vectors are named threshold_a,\n"
              "threshold_b, bias_a or bias_b, or after their matrix, as in fc1.bias.\n\n"
              "The exit status is 3 if the model was written but does not store every pair.\n",
          .examples =
              {"robam import a.npy b.npy weights.npy -o model.safetensors",
               "robam import a.npy b.npy forward.npy backward.npy -o model.safetensors",
               "robam import a.npy b.npy torch.safetensors --activation relu -o model.safetensors"},
          .run = RunImport};
}

}  // namespace robam::cli
