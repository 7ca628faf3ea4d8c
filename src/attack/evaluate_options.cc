#include "core/reject.h"
#include "recall/recall_options.h"
#include "robam/chips.h"
#include "robam/evaluate.h"

namespace robam {

const std::vector<OptionSpec>& EvaluateOptionSpecs() {
  static const std::vector<OptionSpec> specs = WithAnswerOptions(
      {{"trials", OptionType::kInteger, "how many times to damage each pair",
        std::to_string(EvaluateOptions().trials), 1, 1e6},
       {"seed", OptionType::kInteger, "fixes every random choice", "0", 0},
       {"pairs", OptionType::kInteger, "attack only the first N pairs", "", 1},
       {"all-pairs", OptionType::kFlag,
        "attack every pair; by default a slow attack on over 1000 pairs takes a sample"},
       {"sign-first", OptionType::kFlag, "take each cue's sign before recall"},
       FaultsOption()});
  return specs;
}

EvaluateOptions EvaluateOptionsOf(std::vector<std::string> attacks, const Settings& settings,
                                  bool test_set) {
  const Options given("evaluate", EvaluateOptionSpecs(), settings);
  for (const char* name : {"trials", "seed", "pairs", "all-pairs"}) {
    if (test_set && settings.contains(name))
      Reject("--{} is for attacks, not for a test set. Leave it out", name);
  }
  if (test_set && !attacks.empty()) Reject("a test set is scored as it is. Leave out --attack");
  EvaluateOptions options{.attacks = std::move(attacks),
                          .trials = static_cast<int>(given.Integer("trials")),
                          .seed = static_cast<uint64_t>(given.Integer("seed")),
                          .sign_first = given.Flag("sign-first"),
                          .recall = RecallOptionsIn(given),
                          .sample = !given.Flag("all-pairs")};
  if (given.Has("pairs") && !options.sample)
    Reject("--pairs and --all-pairs disagree. Give one of them");
  if (given.Has("pairs")) options.pairs = given.Integer("pairs");
  if (given.Has("faults")) options.faults = given.Table("faults");
  return options;
}

}  // namespace robam
