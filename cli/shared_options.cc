#include "shared_options.h"

#include "console.h"
#include "core/reject.h"
#include "core/text.h"
#include "robam/media/builtin.h"
#include "robam/media/pattern_files.h"

namespace robam::cli {

OptionSpec SeedOption() {
  return {"seed", OptionType::kInteger, "fixes every random choice", "0", 0};
}

std::vector<Positional> PairArguments() {
  const auto builtin = ListBuiltinPairs();
  return {{"A",
           "one side's patterns: a file, a folder of pictures, or bit strings such as "
           "101010,111000; or built-in pairs: " +
               JoinNames(std::vector(builtin.begin(), builtin.end()))},
          {"B", "their partners, or their labels; without it each pattern is its own partner",
           Positional::kOptional}};
}

Pairs GivenPairs(const Invocation& call, const Settings& settings) {
  const auto [pairs, warnings] = ReadPairs(call.At("A"), call.Find("B"), settings, call.progress);
  for (const std::string& warning : warnings) Warn(warning);
  return pairs;
}

std::vector<OptionSpec> WithRecallOptions(std::vector<OptionSpec> options) {
  options.push_back({"rounds", OptionType::kInteger, "the most rounds of updating both sides",
                     std::to_string(RecallOptions().max_rounds), 1, 1e6});
  options.push_back({.name = "tie",
                     .type = OptionType::kText,
                     .help = "what a bit does when its field is zero",
                     .default_value = "keep",
                     .choices = {"keep", "plus", "minus"}});
  options.push_back({"max-distance", OptionType::kReal,
                     "call a cue no-match if it is more bits than this from its answer", "", 0});
  options.push_back(
      {"max-shift", OptionType::kInteger,
       fmt::format("how many pixels a picture may have moved along each axis; by default {}",
                   kDefaultMaxShift),
       "", 0, kMaxShift});
  options.push_back(
      {"plain", OptionType::kFlag,
       "repair nothing, and refuse only what is no more like its answer than chance"});
  return options;
}

std::vector<OptionSpec> WithNeighbourOptions(std::vector<OptionSpec> options) {
  options.push_back({"top", OptionType::kInteger, "also list the N nearest pairs", "", 1});
  options.push_back(
      {"within", OptionType::kReal, "also list the pairs within this distance", "", 0});
  return options;
}

RecallOptions GivenRecallOptions(const Options& options) {
  const std::string& tie = options.Text("tie");
  RecallOptions recall{.max_rounds = static_cast<int>(options.Integer("rounds")),
                       .tie = tie == "keep"   ? Tie::kKeep
                              : tie == "plus" ? Tie::kPlus
                                              : Tie::kMinus};
  if (options.Has("max-distance")) recall.max_distance = options.Real("max-distance");
  if (options.Has("max-shift")) recall.max_shift = options.Integer("max-shift");
  recall.plain = options.Flag("plain");
  if (options.Has("top")) recall.top = options.Integer("top");
  if (options.Has("within")) recall.within = options.Real("within");
  return recall;
}

void RefuseToOverwrite(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (SourceReads(input, output)) {
      Reject("-o {} would overwrite the input {}. Choose another name", output, input);
    }
  }
}

}  // namespace robam::cli
