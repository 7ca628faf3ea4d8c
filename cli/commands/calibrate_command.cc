#include "console.h"
#include "model_output.h"
#include "robam/calibrate.h"
#include "robam/media/results.h"
#include "robam/model_lock.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

ExitStatus RunCalibrate(const Invocation& call) {
  const Options& options = call.options;
  const std::string path = options.Has("output") ? options.Text("output") : call.At("MODEL");
  const ModelLock lock(path, WhileLocking(call));
  const Model model = LoadModel(call.At("MODEL"));
  // The two sides' strangers are no pairs, so each is read alone.
  Cues strangers;
  for (const Side side : kSides) {
    if (!options.Has(SideKey(side))) continue;
    CueReader reader(options.Text(SideKey(side)), model.pairs(), side, call.groups[0],
                     call.progress);
    std::ranges::for_each(reader.warnings(), Warn);
    strangers[side] = reader.NextCompactly(SIZE_MAX, call.progress).cues;
  }
  std::optional<double> share;
  if (options.Has("strangers")) share = options.Real("strangers");
  const Model calibrated = Calibrate(model, strangers, share, call.progress);
  SaveModel(calibrated, path, call.progress);
  PrintText(call.json ? JsonText(ModelRecord(calibrated)) + '\n'
                      : fmt::format("{}Wrote {}.\n", ModelText(calibrated), Printable(path)));
  return kDone;
}

}  // namespace

Command CalibrateCommand() {
  return {.name = "calibrate",
          .summary = "Set what a model refuses, from cues that it should refuse",
          .positionals = {ModelArgument()},
          .options = {{"a", OptionType::kText,
                       "strangers for side A: cues like those you expect, but never stored"},
                      {"b", OptionType::kText, "strangers for side B"},
                      StrangersOption(),
                      {"output", OptionType::kText, "the model file to write; by default MODEL"}},
          .groups = {{"Reading the strangers", CueReadingOptions()}},
          .notes = "The model keeps the strangers, and measures them again after an edit.\n",
          .examples = {"robam calibrate model.safetensors --a other-scans",
                       "robam calibrate model.safetensors --strangers 0.05"},
          .run = RunCalibrate};
}

}  // namespace robam::cli
