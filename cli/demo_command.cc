#include <algorithm>

#include "console.h"
#include "describe_model.h"
#include "describe_recall.h"
#include "report/terminal_text.h"
#include "robam/evaluate.h"
#include "robam/media/builtin.h"
#include "robam/media/pattern_files.h"
#include "robam/train.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

struct Scene {
  std::string title;
  Side from;
  std::string attack;
};

// The damaged cue of one pair.
Matrix<float> SceneCue(const Model& model, const Scene& scene, size_t pair, uint64_t seed) {
  Matrix<float> cue;
  EvaluateOptions options{.attacks = {scene.attack}, .trials = 1, .seed = seed, .pairs = pair + 1};
  options.on_cues = [&](const std::string& /*attack*/, Side from, const Matrix<float>& cues) {
    if (from == scene.from) cue = Matrix<float>::From(cues.Rows(pair, 1));
  };
  Evaluate(model, options);
  return cue;
}

ExitStatus RunDemo(const Invocation& call) {
  const std::string name = call.Find("PAIRS").value_or("letters");
  const Model model = Train(ReadPairs(name, std::nullopt).pairs, {}, call.progress);
  const Pairs& pairs = model.pairs();
  const Certificate& certificate = model.certificate();
  if (!call.json) {
    Print("Storing the pairs of `{}`.\n\n", Printable(name));
    PrintModel(model);
  }

  const Scene scenes[] = {
      {"The bottom half of A is unknown", Side::kA, "mask:fraction=0.5"},
      {"A fifth of B's bits are flipped", Side::kB, "flip:fraction=0.2"},
      {"A has as many flips as the certificate covers, placed to do most harm", Side::kA, ""},
      {"A blank page", Side::kA, "mask:fraction=1,fill=-1"}};
  Json results = Json::array();
  size_t pair = 0;
  for (Scene scene : scenes) {
    if (scene.attack.empty()) {
      scene.attack = fmt::format("worst:flips={}", certificate.from.a.flips[pair]);
    }
    const Matrix<float> cue = SceneCue(model, scene, pair, call.options.Integer("seed"));
    Cues cues;
    cues[scene.from] = cue;
    const Recalled recalled = Recall(model, cues);
    const CueReport report{model, cues, recalled, 0, scene.attack};
    results.push_back(RecallJson(report));
    if (!call.json) {
      TextTable table(RecallHeadings(pairs));
      table.Add(RecallCells(report, 0));
      Print("\n{}.\n\n{}{}", scene.title, RecallPictures(report), table.Take());
    }
    pair = (pair + 1) % pairs.size();
  }

  if (call.json) {
    Json json = ModelJson(model);
    json["results"] = results;
    PrintJson(json);
    return kDone;
  }
  PrintText("\nThe certificate proves that recall repairs, depending on the pair,\n");
  for (const Side side : kSides) {
    const auto [least, most] = std::ranges::minmax(certificate.from[side].flips);
    Print("  any {} to {} flipped bits of {}\n", least, most, SideName(side));
  }
  Print(
      "\nNext:\n"
      "  robam train {} --method max-margin -o model.safetensors\n"
      "  robam certify model.safetensors\n"
      "  robam evaluate model.safetensors\n",
      Printable(name));
  return kDone;
}

std::string BuiltinList() {
  TextTable table({"", "", ""});
  for (const auto& [name, description] : ListBuiltinPairs()) {
    table.Add({"", std::string(name), std::string(description)});
  }
  return "Built-in pairs:\n" + table.Take();
}

}  // namespace

Command DemoCommand() {
  return {.name = "demo",
          .summary = "Store built-in pairs, damage them, recall them and certify the memory",
          .positionals = {{"PAIRS", "one of those below [letters]", Positional::kOptional}},
          .options = {SeedOption()},
          .notes = BuiltinList(),
          .examples = {"robam demo", "robam demo hanzi"},
          .run = RunDemo};
}

}  // namespace robam::cli
