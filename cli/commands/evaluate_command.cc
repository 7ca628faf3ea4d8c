#include <algorithm>
#include <cstring>
#include <filesystem>

#include "console.h"
#include "robam/evaluate.h"
#include "robam/media/pattern_files.h"
#include "robam/media/results.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

// "pgd:eps=0.8,steps=20" from A goes to pgd_eps_0.8_steps_20_a.npy.
void SaveDamagedCues(const std::filesystem::path& folder, const Pairs& pairs, std::string attack,
                     Side from, const Matrix<float>& cues) {
  create_directories(folder);
  std::ranges::replace_if(
      attack, [](char c) { return std::strchr(":=, ", c) != nullptr; }, '_');
  WriteCues(folder / fmt::format("{}_{}.npy", attack, SideKey(from)), cues, pairs, from);
}

// `record` says what was run, and so does `footer`.
void PrintRows(const Invocation& call, const std::vector<EvaluationRow>& rows, Record record,
               const std::string& footer) {
  record.Set("rows", EvaluationRecords(rows));
  PrintText((call.json ? JsonText(record) : EvaluationText(record["rows"].items()) + footer) +
            '\n');
}

void EvaluateTestSet(const Invocation& call, const Model& model, const EvaluateOptions& options) {
  const Options& given = call.options;
  if (!given.Has("a") || !given.Has("b"))
    Refuse("a test set needs both sides, as in --a cues.npy --b answers.txt");
  if (given.Has("save-cues"))
    Refuse("--save-cues is for attacks, not for a test set. Leave it out");
  const Side from = given.Has("from") ? SideCalled(given.Text("from")) : Side::kA;
  auto readers = GivenCues(call, model.pairs(), call.groups[1], Opposite(from));
  const Cues read{readers.a->NextCompactly(SIZE_MAX).cues, readers.b->NextCompactly(SIZE_MAX).cues};

  const size_t count = read.a.size();
  PrintRows(
      call, {EvaluateCues(model, from, read[from], read[Opposite(from)], options, call.progress)},
      {{"method", model.provenance().method}, {"cues", count}, {"sign_first", options.sign_first}},
      fmt::format("Over {}.", Counted(count, "cue")));
}

ExitStatus RunEvaluate(const Invocation& call) {
  const Options& given = call.options;
  const Model model = LoadModel(call.At("MODEL"));
  const bool test_set = given.Has("a") || given.Has("b");
  EvaluateOptions options = EvaluateOptionsOf(call.lists.at("attack"), call.groups[0], test_set);
  if (test_set) {
    EvaluateTestSet(call, model, options);
    return kDone;
  }
  if (given.Has("from") || !call.groups[1].empty()) {
    Refuse("--{} is for a test set. Give one with --a and --b, or leave it out",
           given.Has("from") ? "from" : call.groups[1].begin()->first);
  }
  if (given.Has("save-cues")) {
    RequireWritableFolder(given.Text("save-cues"));
    options.on_cues = [&](const std::string& attack, Side from, const Matrix<float>& cues) {
      SaveDamagedCues(given.Text("save-cues"), model.pairs(), attack, from, cues);
    };
  }
  const size_t pairs = options.pairs.value_or(model.pairs().size());
  const std::vector<EvaluationRow> rows = Evaluate(model, options, call.progress);
  const bool sampled = std::ranges::any_of(rows, &EvaluationRow::sampled);
  const std::string footer =
      "Mean ± standard deviation over " + Counted(options.trials, "trial") +
      (sampled ? fmt::format(".\nA number under \"pairs\" is a random sample of the {} (seed {}), "
                             "which can miss the "
                             "weakest.\n--all-pairs attacks every one.",
                             pairs, options.seed)
               : fmt::format(" of {}.", Counted(pairs, "pair")));
  PrintRows(call, rows,
            {{"method", model.provenance().method},
             {"pairs", pairs},
             {"sampled", sampled},
             {"trials", options.trials},
             {"seed", options.seed},
             {"sign_first", options.sign_first}},
            footer);
  return kDone;
}

std::string AttackList() {
  TextTable table({"", "", ""});
  for (const AttackInfo& attack : ListAttacks()) {
    table.Add({"", attack.name, attack.help});
    for (const OptionSpec& spec : attack.options) {
      table.Add({"", "", fmt::format("  {}: {}", spec.name, OptionHelp(spec))});
    }
  }
  return "Attacks:\n" + table.Take();
}

}  // namespace

Command EvaluateCommand() {
  return {
      .name = "evaluate",
      .summary = "Measure recall under damage and attack, or on a test set",
      .positionals = {ModelArgument()},
      .options = {{"save-cues", OptionType::kText,
                   "a folder for each attack's cues of the first trial"},
                  {"a", OptionType::kText, "a test set of your own in place of attacks: its cues"},
                  {"b", OptionType::kText,
                   "and the right answer to each, with ? for a cue that was never stored"},
                  {.name = "from",
                   .type = OptionType::kText,
                   .help = "which side of the test set holds the cues; by default a",
                   .choices = {"a", "b"}}},
      .repeatable = {{"attack", OptionType::kText,
                      "name:key=value,... from the list below; several values of one key sweep "
                      "it; may be repeated; by default a "
                      "standard battery"}},
      .groups = {{"Damage and recall", EvaluateOptionSpecs()},
                 {"Reading a test set", CueReadingOptions()}},
      .notes = AttackList(),
      .examples = {"robam evaluate model.safetensors",
                   "robam evaluate model.safetensors --attack noise:sigma=1.5 --attack "
                   "mask:fraction=0.5,where=random",
                   "robam evaluate model.safetensors --attack worst:flips=40 --save-cues cues",
                   "robam evaluate digits.safetensors --a new-digits.npy --b their-labels.txt"},
      .run = RunEvaluate};
}

}  // namespace robam::cli
