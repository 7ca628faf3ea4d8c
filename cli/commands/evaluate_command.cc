#include <algorithm>
#include <cmath>
#include <filesystem>

#include "console.h"
#include "core/reject.h"
#include "core/text.h"
#include "report/terminal_text.h"
#include "robam/evaluate.h"
#include "robam/media/pattern_files.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

Json ScoreJson(const Score& score, Json json) {
  for (const auto& [name, statistic] :
       {std::pair<std::string, Statistic>{"input_mse", score.input_mse},
        {"output_mse", score.output_mse},
        {"recalled", score.recalled},
        {"accepted", score.accepted},
        {"misled", score.misled}}) {
    json[name] = statistic.mean;
    json[name + "_spread"] = statistic.spread;
  }
  for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
    json["outcomes"][std::string(OutcomeName(Outcome(outcome)))] = score.outcomes[outcome];
  }
  return json;
}

Json RowsJson(const std::vector<EvaluationRow>& rows) {
  Json list = Json::array();
  for (const EvaluationRow& row : rows) {
    Json json = ScoreJson(row.score, {{"attack", row.attack}, {"from", SideKey(row.from)}});
    json["lookup"] = row.lookup ? ScoreJson(*row.lookup, Json::object()) : Json();
    for (const auto& [attack, score] : row.parts) {
      json["parts"].push_back(ScoreJson(score, {{"attack", attack}}));
    }
    list.push_back(std::move(json));
  }
  return list;
}

// Rounding must not turn a few failures into none.
std::string ErrorText(const Statistic& error) {
  if (std::isnan(error.mean)) return "-";
  const bool tiny = error.mean > 0 && error.mean < 0.0005;
  return (tiny ? "<0.001" : fmt::format("{:.3f}", error.mean)) +
         fmt::format(" ±{:.3f}", error.spread);
}

std::string PercentText(double fraction) {
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  return fmt::format("{:.1f}%", fraction < 1 ? std::min(100 * fraction, 99.9) : 100);
}

std::vector<std::string> ScoreCells(const std::string& attack, Side from, const Score& score,
                                    const std::optional<Score>& lookup) {
  std::vector<std::string> outcomes;
  for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
    if (score.outcomes[outcome] == 0) continue;
    outcomes.push_back(
        fmt::format("{} {}", score.outcomes[outcome], OutcomeName(Outcome(outcome))));
  }
  return {attack,
          std::string(SideName(from)),
          ErrorText(score.input_mse),
          ErrorText(score.output_mse),
          fmt::format("{} ±{:4.1f}", PercentText(score.recalled.mean), 100 * score.recalled.spread),
          PercentText(score.accepted.mean),
          PercentText(score.misled.mean),
          lookup ? PercentText(lookup->recalled.mean) : "",
          Join(outcomes)};
}

void PrintRows(const std::vector<EvaluationRow>& rows, const std::string& over) {
  TextTable table({"attack", "from", ">input MSE", ">output MSE", ">recalled", ">accepted",
                   ">misled", ">lookup", "outcomes"});
  for (const EvaluationRow& row : rows) {
    table.Add(ScoreCells(row.attack, row.from, row.score, row.lookup));
    for (const auto& [attack, score] : row.parts) {
      table.Add(ScoreCells("  " + attack, row.from, score, std::nullopt));
    }
  }
  Print(
      "{}\n{}. \"recalled\": no wrong bit on the far side.\n"
      "\"accepted\": right, and given as a stored pair. \"misled\": wrong, yet given as one.\n"
      "\"lookup\": \"recalled\" for plain nearest-neighbour lookup.\n",
      table.Take(), over);
}

// "pgd:eps=0.8,steps=20" from A goes to pgd_eps_0.8_steps_20_a.npy.
void SaveDamagedCues(const std::filesystem::path& folder, const Pairs& pairs, std::string attack,
                     Side from, const Matrix<float>& cues) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) Reject("cannot make the folder {}: {}", folder.string(), error.message());
  std::ranges::replace_if(
      attack, [](char c) { return std::strchr(":=, ", c) != nullptr; }, '_');
  WriteCues(folder / fmt::format("{}_{}.npy", attack, SideKey(from)), cues, pairs, from);
}

void EvaluateGivenCues(const Invocation& call, const Model& model, const EvaluateOptions& options) {
  const Options& given = call.options;
  if (!given.Has("a") || !given.Has("b")) {
    Reject("a test set needs both sides, as in --a cues.npy --b answers.txt");
  }
  for (const char* name : {"trials", "seed", "pairs", "save-cues"}) {
    if (given.Has(name)) Reject("--{} is for attacks, not for a test set. Leave it out", name);
  }
  if (!options.attacks.empty()) Reject("a test set is scored as it is. Leave out --attack");
  auto readers = OpenCues({PatternSource(given.Text("a")), PatternSource(given.Text("b"))},
                          model.pairs(), call.groups[0], call.progress);
  PerSide<CueBatch> read;
  for (const Side side : kSides) {
    std::ranges::for_each(readers[side]->warnings(), Warn);
    read[side] = readers[side]->Next(SIZE_MAX);
  }
  const Side from = given.Has("from") && given.Text("from") == "b" ? Side::kB : Side::kA;
  const std::vector<EvaluationRow> rows = {EvaluateCues(
      model, from, read[from].cues, read[Opposite(from)].cues, options, call.progress)};
  if (call.json) {
    PrintJson({{"method", model.provenance().method},
               {"cues", read.a.cues.rows()},
               {"sign_first", options.sign_first},
               {"rows", RowsJson(rows)}});
  } else {
    PrintRows(rows, "Over " + Counted(read.a.cues.rows(), "cue"));
  }
}

ExitStatus RunEvaluate(const Invocation& call) {
  const Options& given = call.options;
  const Model model = LoadModel(call.At("MODEL"));
  EvaluateOptions options{.attacks = call.lists.at("attack"),
                          .sign_first = given.Flag("sign-first"),
                          .recall = GivenRecallOptions(given)};
  if (given.Has("a") || given.Has("b")) {
    EvaluateGivenCues(call, model, options);
    return kDone;
  }
  if (given.Has("from") || !call.groups[0].empty()) {
    Reject("--{} is for a test set. Give one with --a and --b, or leave it out",
           given.Has("from") ? "from" : call.groups[0].begin()->first);
  }
  if (given.Has("trials")) options.trials = given.Integer("trials");
  if (given.Has("seed")) options.seed = given.Integer("seed");
  if (given.Has("pairs")) options.pairs = given.Integer("pairs");
  if (given.Has("save-cues")) {
    options.on_cues = [&](const std::string& attack, Side from, const Matrix<float>& cues) {
      SaveDamagedCues(given.Text("save-cues"), model.pairs(), attack, from, cues);
    };
  }
  const std::vector<EvaluationRow> rows = Evaluate(model, options, call.progress);
  const size_t pairs = options.pairs.value_or(model.pairs().size());
  if (call.json) {
    PrintJson({{"method", model.provenance().method},
               {"pairs", pairs},
               {"trials", options.trials},
               {"seed", options.seed},
               {"sign_first", options.sign_first},
               {"rows", RowsJson(rows)}});
  } else {
    PrintRows(rows, fmt::format("Mean ± standard deviation over {} of {}",
                                Counted(options.trials, "trial"), Counted(pairs, "pair")));
  }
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
      .options = WithRecallOptions(
          {{"a", OptionType::kText, "a test set of your own in place of attacks: its cues"},
           {"b", OptionType::kText,
            "and the right answer to each, with ? for a cue that was never stored"},
           {.name = "from",
            .type = OptionType::kText,
            .help = "which side of the test set holds the cues; by default a",
            .choices = {"a", "b"}},
           {"trials", OptionType::kInteger,
            fmt::format("how many times to damage each pair; by default {}",
                        EvaluateOptions().trials),
            "", 1, 1e6},
           {"seed", OptionType::kInteger, "fixes every random choice; by default 0", "", 0},
           {"pairs", OptionType::kInteger, "attack only the first N pairs", "", 1},
           {"sign-first", OptionType::kFlag, "take each cue's sign before recall"},
           {"save-cues", OptionType::kText, "a folder for each attack's cues of the first trial"}}),
      .repeatable = {{"attack", OptionType::kText,
                      "name:key=value,... from the list below; may be repeated; by default a "
                      "standard battery"}},
      .groups = {{"Reading a test set", CueReadingOptions()}},
      .notes = AttackList(),
      .examples = {"robam evaluate model.safetensors",
                   "robam evaluate model.safetensors --attack noise:sigma=1.5 --attack "
                   "mask:fraction=0.5,where=random",
                   "robam evaluate model.safetensors --attack worst:flips=40 --save-cues cues",
                   "robam evaluate digits.safetensors --a new-digits.npy --b their-labels.txt"},
      .run = RunEvaluate};
}

}  // namespace robam::cli
