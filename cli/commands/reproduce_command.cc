#include <algorithm>

#include "console.h"
#include "robam/media/results.h"
#include "robam/media/study_data.h"
#include "robam/support/lists.h"
#include "study_output.h"

namespace robam::cli {
namespace {

std::string RoughTime(double seconds) {
  return seconds < 90 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60);
}

ExitStatus PrintStudies(const Invocation& call) {
  TextTable table({"study", ">time", ""});
  std::vector<Record> list;
  for (const StudyInfo& study : ListStudies()) {
    table.Add({study.name, RoughTime(study.seconds), study.summary});
    list.push_back({{"name", study.name}, {"summary", study.summary}, {"seconds", study.seconds}});
  }
  table.Add({"all", RoughTime(kAllStudiesSeconds), "every study, training each model only once"});
  if (call.json) {
    PrintJson({{"studies", list}});
  } else {
    Print("{}\nTimes are rough, for {} on two cores. Try `robam reproduce letters --quick`.\n",
          table.Take(), Counted(ReproduceOptions().seeds.size(), "seed"));
  }
  return kDone;
}

ExitStatus RunReproduce(const Invocation& call) {
  if (!call.Find("STUDY")) return PrintStudies(call);
  const Options& given = call.options;
  ReproduceOptions options{.study = call.At("STUDY"), .quick = given.Flag("quick")};
  options.seeds = GivenSeeds(given, options.quick ? 1 : options.seeds.size());
  const std::vector<StudyInfo> studies = FindStudies(options.study, options.quick);
  std::optional<std::filesystem::path> folder;
  if (given.Has("data")) folder = given.Text("data");
  const StudyData data = ReadStudyData(studies, folder, call.progress);

  std::vector<std::string> inputs;
  for (const auto& [set, read] : data) {
    for (const Side side : kSides) inputs.push_back(read.pairs.patterns(side).source);
  }
  StudyFiles files(given, inputs);
  options.on_rows = [&](const std::string& study, const std::vector<CompareRow>& rows) {
    files.AddRows(rows, study);
  };
  const std::vector<StudyResult> results = Reproduce(data, options, call.progress);
  if (std::ranges::all_of(
          results, [](const auto& r) { return r.comparison.rows.empty() && r.failure.empty(); })) {
    throw Interrupted();
  }

  const bool complete = std::ranges::all_of(results, &StudyResult::complete);
  const Report report = StudiesReport(results, call.Typed());
  const Record record{{"version", Version()},   {"command", call.Typed()},
                      {"seeds", options.seeds}, {"quick", options.quick},
                      {"complete", complete},   {"studies", Mapped(results, StudyRecord)}};
  files.Finish(report, call.json ? JsonText(record) + '\n' : ReportText(report));
  for (const StudyResult& result : results) {
    if (!result.failure.empty()) throw InputError(result.failure);
  }
  if (!complete) throw Interrupted();
  return kDone;
}

}  // namespace

Command ReproduceCommand() {
  return {.name = "reproduce",
          .summary = "Repeat the papers' experiments, and judge their claims",
          .positionals = {{"STUDY", "a study's name, or all; without it, lists them",
                           Positional::kOptional}},
          .options = WithStudyOptions(
              {{"data", OptionType::kText,
                "a folder of the real sets (docs/studies.md); by default the built-in pairs"},
               {"quick", OptionType::kFlag, "one seed, and a fifth of the script pairs"}},
              fmt::format("how many seeds to train and attack with [{}, or 1 if quick]",
                          ReproduceOptions().seeds.size())),
          .notes = "A claim that does not hold is a result, so the exit status is still 0.\n",
          .examples = {"robam reproduce shen-cruz", "robam reproduce all --quick --report all.html",
                       "robam reproduce ablation --data sets --csv ablation.csv"},
          .run = RunReproduce};
}

}  // namespace robam::cli
