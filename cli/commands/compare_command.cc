#include <algorithm>
#include <exception>

#include "console.h"
#include "report/terminal_text.h"
#include "robam/limits.h"
#include "robam/media/pattern_files.h"
#include "robam/train.h"
#include "shared_options.h"
#include "study_output.h"

namespace robam::cli {
namespace {

// Reads the tables and models that a spec names, and adds their files to `inputs`.
Entrant GivenMethod(const std::string& spec, std::vector<std::string>& inputs) {
  Entrant entrant = ParseMethod(spec);
  for (const OptionSpec& option : FindMethod(entrant.method).options) {
    const auto given = entrant.settings.find(option.name);
    if (given == entrant.settings.end()) continue;
    const std::string file = std::get<std::string>(given->second);
    if (option.type == OptionType::kTable) {
      given->second = ReadTable(file);
    } else if (option.type == OptionType::kModel) {
      given->second = std::make_shared<const Model>(LoadModel(file));
    } else {
      continue;
    }
    inputs.push_back(file);
  }
  return entrant;
}

ComparePlan GivenPlan(const Invocation& call, std::vector<std::string>& inputs) {
  const Options& given = call.options;
  ComparePlan plan{.seeds = GivenSeeds(given, ComparePlan().seeds.size()),
                   .scoring = {.attacks = call.lists.at("attack"),
                               .trials = static_cast<int>(given.Integer("trials")),
                               .sign_first = given.Flag("sign-first"),
                               .recall = GivenRecallOptions(given)}};
  for (const std::string& spec : call.lists.at("method")) {
    plan.entrants.push_back(GivenMethod(spec, inputs));
  }
  for (const std::string& path : call.lists.at("model")) {
    plan.entrants.push_back(
        {.name = path, .model = std::make_shared<const Model>(LoadModel(path))});
    inputs.push_back(path);
  }
  if (given.Has("pairs")) {
    const std::vector<int64_t> counts = given.Integers("pairs");
    plan.pair_counts.assign(counts.begin(), counts.end());
  }
  return plan;
}

// Reads no more pairs than some run needs.
Pairs PairsOfPlan(const Invocation& call, const ComparePlan& plan) {
  Settings reading = call.groups[0];
  if (!plan.pair_counts.empty()) {
    size_t most = std::ranges::max(plan.pair_counts);
    for (const Entrant& entrant : plan.entrants) {
      if (entrant.model) most = std::max(most, entrant.model->pairs().size());
    }
    reading["pairs"] = std::to_string(most);
  }
  return GivenPairs(call, reading);
}

ExitStatus RunCompare(const Invocation& call) {
  std::vector<std::string> inputs = {call.At("A"), call.Find("B").value_or("")};
  ComparePlan plan = GivenPlan(call, inputs);
  StudyFiles files(call.options, inputs);
  Findings findings{PairsOfPlan(call, plan)};
  const size_t most_pairs =
      plan.pair_counts.empty() ? findings.pairs.size() : std::ranges::max(plan.pair_counts);
  if (call.lists.at("method").empty()) {
    const std::vector<Entrant> standard = StandardEntrants(FirstPairs(findings.pairs, most_pairs));
    if (!findings.pairs.many_to_one() &&
        std::ranges::count(standard, "max-margin", &Entrant::name) == 0) {
      Warn(
          "the slower methods are left out at this size. Name them with --method, or take fewer or "
          "smaller patterns");
    }
    plan.entrants.insert(plan.entrants.begin(), standard.begin(), standard.end());
  }

  const auto keep = [&](const Run& run, const Model& model, const std::vector<CompareRow>& rows) {
    files.AddRows(rows);
    findings.rows.insert(findings.rows.end(), rows.begin(), rows.end());
    findings.runs.push_back(RecordRun(run, model));
    if (files.wants_figures() && run.seed == plan.seeds.front() &&
        (run.pairs == most_pairs || run.entrant.model)) {
      std::ranges::move(
          RecallExamples(run, model, plan.scoring, {{}, call.progress.stop_requested}),
          std::back_inserter(findings.examples));
    }
  };
  std::exception_ptr failure;
  try {
    Compare(findings.pairs, plan, call.progress, keep);
  } catch (...) {
    if (findings.rows.empty()) throw;
    failure = std::current_exception();
  }

  Report report = ComparisonReport(findings, TypedCommand(call));
  if (failure) {
    report.sections.front().blocks.insert(
        report.sections.front().blocks.begin(),
        Report::Paragraph{fmt::format("The comparison stopped early, after {}.",
                                      Counted(findings.runs.size(), "run"))});
  }
  Json json = {{"version", Version()},
               {"command", TypedCommand(call)},
               {"seeds", plan.seeds},
               {"complete", !failure}};
  if (call.json) AddFindingsJson(findings, json);
  files.Finish(report, call.json ? JsonLine(json) + '\n' : ReportText(report));
  if (failure) std::rethrow_exception(failure);
  return kDone;
}

}  // namespace

Command CompareCommand() {
  std::vector<OptionSpec> reading = PairReadingOptions();
  std::erase_if(reading, [](const OptionSpec& spec) { return spec.name == "pairs"; });
  return {
      .name = "compare",
      .summary = "Train, certify and attack several methods on the same pairs",
      .positionals = PairArguments(),
      .options = WithRecallOptions(WithStudyOptions(
          {{"pairs", OptionType::kIntegers,
            "take only the first N pairs; several numbers give capacity curves", "", 1, kMaxPairs},
           {"trials", OptionType::kInteger, "how many times to damage each pair, in each seed",
            std::to_string(ScoringOptions().trials), 1, 1e6},
           {"sign-first", OptionType::kFlag, "take each cue's sign before recall"}},
          fmt::format("how many seeds to train and attack with [{}]", ComparePlan().seeds.size()))),
      .repeatable = {{"method", OptionType::kText,
                      "name:key=value,... as `robam train --help` lists them; may be repeated; by "
                      "default a standard set"},
                     {"model", OptionType::kText,
                      "a model file, trained on these pairs, to set beside them; may be repeated"},
                     {"attack", OptionType::kText,
                      "name:key=value,... as `robam evaluate --help` lists them; several values of "
                      "one key give robustness curves; may be repeated; by default a standard "
                      "battery"}},
      .groups = {{"Reading the patterns", reading}},
      .notes = "Ctrl-C stops the comparison, and keeps the runs that it has finished.\n",
      .examples = {"robam compare letters --report letters.html",
                   "robam compare hanzi --pairs 10,20,40 --method max-margin --method "
                   "sra:hidden=256 --attack clean",
                   "robam compare a.npy b.npy --method max-margin --attack noise:sigma=1,2,3,4 "
                   "--csv rows.csv"},
      .run = RunCompare};
}

}  // namespace robam::cli
