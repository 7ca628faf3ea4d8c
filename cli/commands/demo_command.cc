#include <algorithm>

#include "console.h"
#include "robam/edit.h"
#include "robam/evaluate.h"
#include "robam/media/builtin.h"
#include "robam/media/pattern_files.h"
#include "robam/media/picture_grid.h"
#include "robam/media/results.h"
#include "robam/support/atomic_file.h"
#include "robam/train.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

struct Scene {
  std::string title, caption;  // Scenes with a caption are in the picture.
  Side from;
  std::string attack;
  bool forgotten = false;  // The cue is the last pair's, which is removed first.
};

std::vector<Scene> ScenesFor(const Model& model) {
  const Pairs& pairs = model.pairs();
  std::vector<Scene> scenes = {
      {"The bottom half of A is unknown", "", Side::kA, "mask:fraction=0.5"},
      {"A fifth of B's bits are flipped", "", Side::kB, "flip:fraction=0.2"},
      {"A has as many flips as the certificate covers, placed to do most harm", "worst flips",
       Side::kA, fmt::format("worst:flips={}", model.certificate().from.a.flips[2 % pairs.size()])},
      {"A blank page", "", Side::kA, "mask:fraction=1,fill=-1"}};
  if (!IsRepairable(pairs, Side::kA) || pairs.size() == 1) return scenes;
  scenes.insert(scenes.end(),
                {{"A has moved by three pixels", "moved", Side::kA, "shift:pixels=3"},
                 {"A has moved, and a tenth of its bits are flipped", "moved, noisy", Side::kA,
                  "shift:pixels=3,fraction=0.1"},
                 {"A has lost the ink of its bottom half", "half blank", Side::kA,
                  "mask:fraction=0.5,fill=-1"},
                 {"A pattern that was never stored: its pair is left out of the memory",
                  "never stored", Side::kA, "clean", true}});
  return scenes;
}

// The cues, and side B as plain lookup and as the default recall give it.
class ScenePicture {
 public:
  void Add(const Model& model, const Scene& scene, const Matrix<float>& cue, size_t pair) {
    if (scene.caption.empty()) return;
    captions_.push_back(scene.caption);
    std::ranges::copy(cue.values(), std::back_inserter(cues_.values));
    for (const bool plain : {true, false}) {
      const Recalled recalled = Recall(model, {.a = cue}, {.plain = plain});
      const std::optional<size_t> index = recalled.results.front().index;
      Tiles& tiles = plain ? plain_ : repaired_;
      std::ranges::copy(recalled.states.b.values(), std::back_inserter(tiles.values));
      tiles.notes.emplace_back(!index                              ? "refused"
                               : index == pair && !scene.forgotten ? "right"
                                                                   : "wrong");
    }
  }

  std::string Svg(const Pairs& pairs) const {
    const auto row = [&](const char* name, Side side, const Tiles& tiles) {
      return report::PictureGrid::Row{.name = name,
                                      .shape = pairs.patterns(side).shape,
                                      .values = {captions_.size(), pairs.width(side), tiles.values},
                                      .notes = tiles.notes};
    };
    return report::PictureGridSvg(
        {"Damaged cues, and the partners that are recalled",
         captions_,
         {row("cue", Side::kA, cues_), row("plain lookup", Side::kB, plain_),
          row("robam", Side::kB, repaired_)}});
  }

 private:
  struct Tiles {
    std::vector<float> values;
    std::vector<std::string> notes;
  };

  std::vector<std::string> captions_;
  Tiles cues_, plain_, repaired_;
};

ExitStatus RunDemo(const Invocation& call) {
  const std::string name = call.Find("PAIRS").value_or("letters");
  std::optional<AtomicFile> file;
  if (call.options.Has("output")) {
    const std::string& path = call.options.Text("output");
    if (!path.ends_with(".svg")) Refuse("-o {} must end in .svg, as in -o demo.svg", path);
    file.emplace(path);
  }
  const Model model = Train(ReadPairs(name, std::nullopt).pairs, {}, call.progress);
  const Pairs& pairs = model.pairs();
  const Certificate& certificate = model.certificate();
  if (!call.json) {
    Print("Storing the pairs of `{}`.\n\n", Printable(name));
    PrintText(ModelText(model));
  }

  List results;
  ScenePicture picture;
  size_t pair = 0;
  for (const Scene& scene : ScenesFor(model)) {
    if (scene.forgotten) pair = pairs.size() - 1;
    const Matrix<float> cue = Matrix<float>::From(
        AttackedCues(model, scene.attack, scene.from, call.options.Integer("seed")).Rows(pair, 1));
    const Model memory = scene.forgotten ? RemovePairs(model, {&pair, 1}) : model;
    Cues cues;
    cues[scene.from] = cue;
    const RecalledBatch recalled =
        RecallBatch(memory, cues, {}, {scene.forgotten ? "never stored" : scene.attack});
    picture.Add(memory, scene, cue, pair);
    results.emplace_back(recalled.RecordOf(0));
    if (!call.json) {
      RecallTable table(pairs);
      table.Add(results.back().record());
      Print("\n{}.\n\n{}{}", scene.title, recalled.Pictures(cues, 0, TerminalColumns()),
            table.Take());
    }
    pair = (pair + 1) % pairs.size();
  }

  if (file) {
    file->Write(picture.Svg(pairs));
    file->Commit();
  }
  if (call.json) {
    Record record = ModelRecord(model);
    record.Set("results", results);
    PrintJson(record);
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
      Printable(ShellWord(name)));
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
          .options = {SeedOption(),
                      {"output", OptionType::kText,
                       "an .svg file for a picture of the cues for side A and their answers"}},
          .notes = BuiltinList(),
          .examples = {"robam demo", "robam demo hanzi -o demo.svg"},
          .run = RunDemo};
}

}  // namespace robam::cli
