#include "shared_options.h"

#include <algorithm>
#include <filesystem>

#include "console.h"
#include "robam/media/builtin.h"
#include "robam/model.h"
#include "robam/support/atomic_file.h"
#include "robam/support/lists.h"
#include "robam/train.h"

namespace robam::cli {

OptionSpec SeedOption() {
  return {"seed", OptionType::kInteger, "fixes every random choice", "0", 0};
}

std::vector<OptionSpec> MethodFlags(bool explained) {
  struct Use {
    std::string method, flag, help;
    OptionType type;
  };
  std::vector<Use> uses;
  for (const Method& method : Methods()) {
    for (const OptionSpec& spec : method.options)
      uses.push_back({method.name, spec.name, explained ? OptionHelp(spec) : "", spec.type});
  }
  const auto line = [&](const std::vector<Use>& alike) {
    std::string methods = Join(Mapped(alike, &Use::method));
    if (!explained) return methods;
    return (alike.size() == Methods().size() ? "" : methods + ": ") + alike.front().help;
  };
  return Mapped(Grouped(uses, &Use::flag), [&](const std::vector<Use>& all) {
    return OptionSpec{all.front().flag, all.front().type,
                      Join(Mapped(Grouped(all, &Use::help), line), "\n")};
  });
}

std::vector<Positional> PairArguments() {
  return {{"A",
           "one side's patterns: a file, a folder of pictures, or bit strings such as "
           "101010,111000; or random:pairs=N,bits=64x48,density=0.5,seed=0; or built-in pairs: " +
               JoinNames(ListBuiltinPairs())},
          {"B", "their partners, or their labels; without it each pattern is its own partner",
           Positional::kOptional}};
}

Pairs GivenPairs(const Invocation& call, const Settings& settings, bool needs_bits) {
  const auto [pairs, warnings] =
      ReadPairs(call.At("A"), call.Find("B"), settings, call.progress, needs_bits);
  for (const std::string& warning : warnings) Warn(warning);
  return pairs;
}

Setting SettingNamedBy(const std::string& text, OptionType type) {
  if (type == OptionType::kTable) return ReadTable(text);
  if (type == OptionType::kModel) return std::make_shared<const Model>(LoadModel(text));
  return text;
}

PerSide<std::optional<CueReader>> GivenCues(const Invocation& call, const Pairs& pairs,
                                            const Settings& settings, std::optional<Side> answers) {
  PerSide<std::optional<PatternSource>> sources;
  for (const Side side : kSides) {
    if (call.options.Has(SideKey(side))) sources[side] = call.options.Text(SideKey(side));
  }
  auto readers = OpenCues(sources, pairs, settings, call.progress, answers);
  for (const Side side : kSides) {
    if (readers[side]) std::ranges::for_each(readers[side]->warnings(), Warn);
  }
  return readers;
}

void RequireWritable(const std::string& path, FileKind kind) {
  // Opening and closing a pipe would end it for its reader.
  if (std::error_code absent; std::filesystem::is_fifo(path, absent)) return;
  const AtomicFile trial(path, kind);
}

void RefuseToOverwrite(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (SourceReads(input, output)) {
      Refuse("-o {} would overwrite the input {}. Choose another name", output, input);
    }
  }
}

}  // namespace robam::cli
