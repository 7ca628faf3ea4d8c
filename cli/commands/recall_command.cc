#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <system_error>

#include "console.h"
#include "core/reject.h"
#include "core/text.h"
#include "describe_recall.h"
#include "report/terminal_text.h"
#include "robam/media/pattern_files.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

// Prints results as they come, so that any number of cues takes bounded memory.
class ResultPrinter {
 public:
  ResultPrinter(const Invocation& call, const Pairs& pairs, size_t count)
      : json_(call.json),
        draw_(count <= kMostDrawn || call.options.Flag("draw")),
        table_(RecallHeadings(pairs, call.options.Has("top") || call.options.Has("within"))) {}

  void Add(const CueReport& report) {
    const size_t number = count_++;
    ++outcomes_[static_cast<size_t>(report.result().outcome)];
    if (json_) {
      text_ += number == 0 ? "{\"results\":[\n" : ",\n";
      text_ += JsonLine(RecallJson(report));
      return;
    }
    const std::vector<std::string> cells = RecallCells(report, number);
    table_.Add(cells);
    const std::string details =
        TraceText(report.result()) + (draw_ ? RecallPictures(report) : "") + MembersText(report);
    if (!details.empty()) text_ += fmt::format("cue {}\n{}\n", Printable(cells.front()), details);
  }

  void Flush() { PrintText(std::exchange(text_, "") + (json_ ? "" : table_.Take())); }

  void Finish() const {
    std::vector<std::string> counts;
    for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
      if (outcomes_[outcome] == 0) continue;
      counts.push_back(fmt::format("{} {}", outcomes_[outcome], OutcomeName(Outcome(outcome))));
    }
    if (json_) {
      PrintText("\n]}\n");
    } else if (count_ > kMostDrawn) {
      Print("{}: {}\n", Counted(count_, "cue"), Join(counts));
    }
  }

 private:
  static constexpr size_t kMostDrawn = 3;

  bool json_, draw_;
  TextTable table_;
  std::string text_;
  size_t count_ = 0;
  std::array<size_t, kOutcomeCount> outcomes_{};
};

// Enough cues to keep the threads busy, and few enough to take some tens of megabytes.
size_t CuesPerRead(const Pairs& pairs, const RecallOptions& recall) {
  const size_t values = size_t{1} << (recall.trace ? 16 : 23);
  const size_t listed = std::min(pairs.size(), recall.top.value_or(recall.within ? SIZE_MAX : 0));
  const size_t per_cue = pairs.width(Side::kA) + pairs.width(Side::kB) + 4 * listed;
  return std::clamp<size_t>(values / per_cue, 1, 8192);
}

ExitStatus RunRecall(const Invocation& call) {
  const Options& options = call.options;
  if (!options.Has("a") && !options.Has("b")) {
    Reject("give cues with --a, --b or both, as in --a cue.png or --a '01?000'");
  }
  const Model model = LoadModel(call.At("MODEL"));
  const Pairs& pairs = model.pairs();
  RecallOptions recall = GivenRecallOptions(options);
  recall.trace = options.Flag("trace");

  PerSide<std::optional<PatternSource>> sources;
  std::vector<std::string> inputs = {call.At("MODEL")};
  for (const Side side : kSides) {
    if (options.Has(SideKey(side)))
      sources[side] = inputs.emplace_back(options.Text(SideKey(side)));
  }
  auto readers = OpenCues(sources, pairs, call.groups[0], call.progress);
  for (const Side side : kSides) {
    if (readers[side]) std::ranges::for_each(readers[side]->warnings(), Warn);
  }
  const Side first = readers.a ? Side::kA : Side::kB;
  const size_t count = readers[first]->count();
  std::optional<PatternWriter> writer;
  if (options.Has("output")) {
    RefuseToOverwrite(options.Text("output"), inputs);
    writer.emplace(options.Text("output"), pairs, Opposite(first), count);
  }

  ResultPrinter printer(call, pairs, count);
  // The file is still wanted when a reader such as `head` has seen enough.
  std::exception_ptr printing_failure;
  for (size_t done = 0; done < count;) {
    PerSide<CueBatch> batch;
    for (const Side side : kSides) {
      if (readers[side]) batch[side] = readers[side]->Next(CuesPerRead(pairs, recall));
    }
    const std::vector<std::string>& names = batch[first].names;
    const Cues cues{batch.a.cues, batch.b.cues};
    const Progress progress{[&](std::string_view stage, double step, double /*total*/) {
                              ShowProgress(stage, done + step, count);
                            },
                            call.progress.stop_requested};
    const Recalled recalled = Recall(model, cues, recall, progress);
    if (writer) writer->Append(recalled.states[Opposite(first)], names);
    done += recalled.results.size();
    if (printing_failure) continue;
    for (size_t row = 0; row < recalled.results.size(); ++row) {
      printer.Add({model, cues, recalled, row, names.empty() ? "" : names[row],
                   recall.top || recall.within});
    }
    try {
      printer.Flush();
    } catch (const std::system_error&) {
      if (!writer) throw;
      printing_failure = std::current_exception();
    }
  }
  if (writer) writer->Commit();
  if (printing_failure) std::rethrow_exception(printing_failure);
  printer.Finish();
  if (!call.json && !writer && !CanShowSide(pairs, Opposite(first))) {
    Print("Side {} has too many bits to show. Give -o FILE to save what was recalled.\n",
          SideName(Opposite(first)));
  }
  return kDone;
}

}  // namespace

Command RecallCommand() {
  return {.name = "recall",
          .summary = "Recall pairs from cues for either side, or both",
          .positionals = {ModelArgument()},
          .options = WithRecallOptions(WithNeighbourOptions(
              {{"a", OptionType::kText,
                "cues for side A: a file, a folder, or bit strings with ? for unknown"},
               {"b", OptionType::kText, "cues for side B"},
               {"output", OptionType::kText,
                "where to write the far side (B, with both cues), such as out.npy or out.png"},
               {"trace", OptionType::kFlag, "show each half-step's field, state and energy"},
               {"draw", OptionType::kFlag, "draw every cue, even if there are more than three"}})),
          .groups = {{"Reading the cues", CueReadingOptions()}},
          .examples = {"robam recall small.safetensors --a '1?1000' --trace",
                       "robam recall letters.safetensors --a smudged.png -o answer.png",
                       "robam recall letters.safetensors --a scans --max-shift 5 --top 3",
                       "robam recall model.safetensors --b cues.npy -o answers.npy --json"},
          .run = RunRecall};
}

}  // namespace robam::cli
