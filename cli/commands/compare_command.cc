#include <algorithm>
#include <exception>

#include "console.h"
#include "robam/limits.h"
#include "robam/media/pattern_files.h"
#include "robam/media/results.h"
#include "robam/train.h"
#include "shared_options.h"
#include "study_output.h"

namespace robam::cli {
namespace {

// Reads the tables and models that a spec names, and adds their files to `inputs`.
ComparedMethod WithFilesRead(ComparedMethod compared, std::vector<std::string>& inputs) {
  for (const OptionSpec& option : FindMethod(compared.method).options) {
    const auto given = compared.settings.find(option.name);
    if (given == compared.settings.end()) continue;
    const std::string text = std::get<std::string>(given->second);
    given->second = SettingNamedBy(text, option.type);
    if (!std::holds_alternative<std::string>(given->second)) inputs.push_back(text);
  }
  return compared;
}

ComparePlan GivenPlan(const Invocation& call, std::vector<std::string>& inputs) {
  const Options& given = call.options;
  ComparePlan plan{.seeds = GivenSeeds(given, ComparePlan().seeds.size()),
                   .scoring = ScoringOptionsOf(call.lists.at("attack"), call.groups[1]),
                   .with_examples = given.Has("report") || given.Has("figures"),
                   .sampling = SamplingOf(call.At("A"), given.Flag("shuffle"))};
  for (const std::string& spec : call.lists.at("method")) {
    for (const ComparedMethod& compared : SweepMethod(ParseMethod(spec))) {
      plan.methods.push_back(WithFilesRead(compared, inputs));
    }
  }
  for (const std::string& path : call.lists.at("model")) {
    plan.methods.push_back({.name = path, .model = std::make_shared<const Model>(LoadModel(path))});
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
  if (!plan.pair_counts.empty() && !plan.sampling.shuffle) {
    size_t most = std::ranges::max(plan.pair_counts);
    for (const ComparedMethod& compared : plan.methods) {
      if (compared.model) most = std::max(most, compared.model->pairs().size());
    }
    reading["pairs"] = static_cast<int64_t>(most);
  }
  return GivenPairs(call, reading, std::ranges::any_of(plan.methods, NeedsBits));
}

ExitStatus RunCompare(const Invocation& call) {
  std::vector<std::string> inputs = {call.At("A"), call.Find("B").value_or("")};
  ComparePlan plan = GivenPlan(call, inputs);
  StudyFiles files(call.options, inputs);
  const Pairs pairs = PairsOfPlan(call, plan);
  if (call.lists.at("method").empty()) {
    const size_t most =
        plan.pair_counts.empty() ? pairs.size() : std::ranges::max(plan.pair_counts);
    Warn(StandardMethodsWarning(pairs, most));
    const std::vector<ComparedMethod> standard = StandardMethods(pairs, most);
    plan.methods.insert(plan.methods.begin(), standard.begin(), standard.end());
  }

  Comparison comparison{pairs};
  const auto keep = [&](Comparison run) {
    files.AddRows(run.rows);
    comparison.Add(std::move(run));
  };
  std::exception_ptr failure;
  try {
    Compare(pairs, plan, call.progress, keep);
  } catch (...) {
    if (comparison.rows.empty()) throw;
    failure = std::current_exception();
  }

  Report report = ComparisonReport(comparison, call.Typed());
  if (failure) {
    report.findings.blocks.insert(
        report.findings.blocks.begin(),
        Report::Paragraph{fmt::format("The comparison stopped early, after {}.",
                                      Counted(comparison.runs.size(), "run"))});
  }
  Record record{{"version", Version()},
                {"command", call.Typed()},
                {"seeds", plan.seeds},
                {"complete", !failure}};
  record.SetAll(ComparisonRecord(comparison));
  files.Finish(report, call.json ? JsonText(record) + '\n' : ReportText(report));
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
      .options = WithStudyOptions(
          {{"pairs", OptionType::kIntegers,
            "take only the first N pairs; several numbers give capacity curves", "", 1, kMaxPairs},
           {"shuffle", OptionType::kFlag,
            "give each seed its own order of the pairs, and so its own sample for --pairs"}},
          fmt::format("how many seeds to train and attack with [{}]", ComparePlan().seeds.size())),
      .repeatable = {{"method", OptionType::kText,
                      "name:key=value,... as `robam train --help` lists them; several values of "
                      "one key, as in weight-bits=2,3,4 or for a list hidden=64/128, give curves; "
                      "may be repeated; by default a standard set"},
                     {"model", OptionType::kText,
                      "a model file, trained on these pairs, to set beside them; may be repeated"},
                     {"attack", OptionType::kText,
                      "name:key=value,... as `robam evaluate --help` lists them; several values of "
                      "one key give robustness curves; may be repeated; by default a standard "
                      "battery"}},
      .groups = {{"Reading the patterns", reading}, {"Scoring", ScoringOptionSpecs()}},
      .notes = "Ctrl-C stops the comparison, and keeps the runs that it has finished.\n",
      .examples = {"robam compare letters --report letters.html",
                   "robam compare hanzi --pairs 10,20 --method max-margin --method sra:hidden=256",
                   "robam compare random:bits=128 --pairs 5,10,20,40 --method hebbian --seeds 20",
                   "robam compare letters --method max-margin:weight-bits=2,3,4 --report bits.html",
                   ("robam compare a.npy b.npy --method max-margin --attack noise:sigma=1,2,3,4 "
                    "--csv rows.csv")},
      .run = RunCompare};
}

}  // namespace robam::cli
