#include <algorithm>
#include <array>
#include <exception>
#include <system_error>

#include "console.h"
#include "robam/media/pattern_files.h"
#include "robam/media/results.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

// Prints results as they come, so that any number of cues takes bounded memory.
class ResultPrinter {
 public:
  ResultPrinter(const Invocation& call, const Pairs& pairs, const RecallOptions& options,
                size_t count)
      : pairs_(pairs),
        json_(call.json),
        draw_(count <= kMostDrawn || call.options.Flag("draw")),
        table_(pairs, options.top || options.within) {}

  void Add(const RecalledBatch& batch, const Cues& cues) {
    std::string json;
    for (size_t cue = 0; cue < batch.size(); ++cue, ++count_) {
      ++outcomes_[static_cast<size_t>(batch.recalled.results[cue].outcome)];
      if (json_) {
        json.append(count_ == 0 ? "{\"results\":[\n" : ",\n").append(JsonText(batch.RecordOf(cue)));
      } else {
        table_.Add(batch.RecordOf(cue), draw_ ? batch.Pictures(cues, cue, TerminalColumns()) : "");
      }
    }
    PrintText(json_ ? json : table_.Take());
  }

  // `unsaved` is the far side, unless it went to a file.
  void Finish(std::optional<Side> unsaved) const {
    if (json_) return PrintText("\n]}\n");
    if (count_ > kMostDrawn) Print("{}: {}\n", Counted(count_, "cue"), OutcomesText(outcomes_));
    PrintText(table_.Footnote());
    if (unsaved && !table_.Shows(*unsaved)) {
      Print("Side {} has too many {}s to show. Give -o FILE to save what was recalled.\n",
            SideName(*unsaved), Cells(pairs_, *unsaved).name());
    }
  }

 private:
  static constexpr size_t kMostDrawn = 3;

  const Pairs& pairs_;
  bool json_, draw_;
  RecallTable table_;
  size_t count_ = 0;
  std::array<size_t, kOutcomeCount> outcomes_{};
};

ExitStatus RunRecall(const Invocation& call) {
  const Options& options = call.options;
  if (!options.Has("a") && !options.Has("b")) {
    Refuse("give cues with --a, --b or both, as in --a cue.png or --a '01?000'");
  }
  const Model model = LoadModel(call.At("MODEL"));
  const Pairs& pairs = model.pairs();
  const RecallOptions recall = RecallOptionsOf(call.groups[0]);
  auto readers = GivenCues(call, pairs, call.groups[1]);
  const Side first = readers.a ? Side::kA : Side::kB;
  const size_t count = readers[first]->count();
  std::optional<PatternWriter> writer;
  if (options.Has("output")) {
    const auto source = [&](const char* side) {
      return options.Has(side) ? options.Text(side) : "";
    };
    RefuseToOverwrite(options.Text("output"), {call.At("MODEL"), source("a"), source("b")});
    writer.emplace(options.Text("output"), pairs, Opposite(first), count);
  }

  ResultPrinter printer(call, pairs, recall, count);
  // The file is still wanted when a reader such as `head` has seen enough.
  std::exception_ptr printing_failure;
  for (size_t done = 0; done < count;) {
    PerSide<CompactCueBatch> batch;
    for (const Side side : kSides) {
      if (readers[side]) batch[side] = readers[side]->NextCompactly(CuesAtOnce(pairs, recall));
    }
    const Cues cues{batch.a.cues, batch.b.cues};
    const Progress progress = ProgressOfBatch(call.progress, done, count);
    const RecalledBatch results =
        RecallBatch(model, cues, recall, std::move(batch[first].names), progress);
    if (writer) writer->Append(results.recalled.On(pairs, results.answer), results.names);
    done += results.size();
    try {
      if (!printing_failure) printer.Add(results, cues);
    } catch (const std::system_error&) {
      if (!writer) throw;
      printing_failure = std::current_exception();
    }
  }
  if (writer) writer->Commit();
  if (printing_failure) std::rethrow_exception(printing_failure);
  printer.Finish(writer ? std::nullopt : std::optional(Opposite(first)));
  return kDone;
}

}  // namespace

Command RecallCommand() {
  return {
      .name = "recall",
      .summary = "Recall pairs from cues for either side, or both",
      .positionals = {ModelArgument()},
      .options = {{"a", OptionType::kText,
                   "cues for side A: a file, a folder, or bit strings with ? for unknown"},
                  {"b", OptionType::kText, "cues for side B"},
                  {"output", OptionType::kText,
                   "where to write the far side (B, with both cues), such as out.npy or out.png"},
                  {"draw", OptionType::kFlag, "draw every cue, even if there are more than three"}},
      .groups = {{"Recall", RecallOptionSpecs()}, {"Reading the cues", CueReadingOptions()}},
      .examples = {"robam recall small.safetensors --a '1?1000' --trace",
                   "robam recall letters.safetensors --a smudged.png -o answer.png",
                   "robam recall letters.safetensors --a scans --max-shift 5 --top 3",
                   "robam recall model.safetensors --b cues.npy -o answers.npy --json"},
      .run = RunRecall};
}

}  // namespace robam::cli
