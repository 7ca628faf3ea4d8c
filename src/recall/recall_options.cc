#include "recall/recall_options.h"

#include <fmt/core.h>

#include "core/reject.h"
#include "recall/rounds.h"
#include "robam/calibrate.h"
#include "space/space.h"

namespace robam {
namespace {

void CheckRecallOptions(const Pairs& pairs, const RecallOptions& options) {
  for (const auto& [name, distance] :
       {std::pair("max-distance", options.max_distance), std::pair("within", options.within)}) {
    if (distance && !(*distance >= 0)) Reject("{} is {}, but must be at least 0", name, *distance);
  }
  if (options.top == 0) Reject("top is 0, but must be at least 1");
  if (options.plain && options.strangers)
    Reject("plain recall knows no strangers. Leave out strangers or plain");
  if (!options.max_shift) return;
  if (*options.max_shift < 0 || *options.max_shift > kMaxShift) {
    Reject("max-shift is {}, but must be from 0 to {}", *options.max_shift, kMaxShift);
  }
  if (options.plain) Reject("plain recall tries no shifts. Leave out max-shift or plain");
  if (*options.max_shift > 0 && !IsRepairable(pairs, Side::kA) && !IsRepairable(pairs, Side::kB)) {
    Reject(
        "max-shift needs a side with rows and columns and over {} bits, but the sides are {} and "
        "{}. Leave it out, or train on pictures or with --size",
        kTextbookCells, ShapeText(pairs.patterns(Side::kA).shape),
        ShapeText(pairs.patterns(Side::kB).shape));
  }
}

}  // namespace

RecallOptions WithoutRefusal(RecallOptions options) {
  options.plain = true;
  options.max_shift.reset();
  options.strangers.reset();
  return options;
}

size_t CheckRecall(const Model& model, const Cues& cues, const RecallOptions& options) {
  const size_t count = CheckSettling(model.memory(), cues, options.max_rounds);
  CheckRecallOptions(model.pairs(), options);
  return count;
}

std::vector<OptionSpec> WithAnswerOptions(std::vector<OptionSpec> others) {
  others.insert(
      others.end(),
      {{"rounds", OptionType::kInteger, "the most rounds of updating both sides",
        std::to_string(RecallOptions().max_rounds), 1, 1e6},
       {.name = "tie",
        .type = OptionType::kText,
        .help = "what a bit does when its field is zero",
        .default_value = "keep",
        .choices = {"keep", "plus", "minus"}},
       StrangersOption(),
       {"max-distance", OptionType::kReal,
        "call a cue no-match if it is farther than this from its answer", "", 0},
       {"max-shift", OptionType::kInteger,
        fmt::format("how many pixels a picture may have moved along each axis; by default {}",
                    kDefaultMaxShift),
        "", 0, kMaxShift},
       {"plain", OptionType::kFlag,
        "repair nothing, and refuse only what is no more like its answer than chance"}});
  return others;
}

const std::vector<OptionSpec>& RecallOptionSpecs() {
  static const std::vector<OptionSpec> specs = WithAnswerOptions(
      {{"top", OptionType::kInteger, "also list the N nearest pairs", "", 1},
       {"within", OptionType::kReal, "also list the pairs within this distance", "", 0},
       {"trace", OptionType::kFlag,
        "also give the starting state, and each half-step's field, state and energy"}});
  return specs;
}

RecallOptions RecallOptionsIn(const Options& given) {
  const std::string& tie = given.Text("tie");
  RecallOptions options{.max_rounds = static_cast<int>(given.Integer("rounds")),
                        .tie = tie == "keep"   ? Tie::kKeep
                               : tie == "plus" ? Tie::kPlus
                                               : Tie::kMinus,
                        .trace = given.Flag("trace"),
                        .plain = given.Flag("plain")};
  if (given.Has("max-distance")) options.max_distance = given.Real("max-distance");
  if (given.Has("strangers")) options.strangers = given.Real("strangers");
  if (given.Has("max-shift")) options.max_shift = given.Integer("max-shift");
  if (given.Has("top")) options.top = given.Integer("top");
  if (given.Has("within")) options.within = given.Real("within");
  return options;
}

RecallOptions RecallOptionsOf(const Settings& settings) {
  if (settings.empty()) return {};
  return RecallOptionsIn({"recall", RecallOptionSpecs(), settings});
}

}  // namespace robam
