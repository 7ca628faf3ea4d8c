#include "io/read_options.h"

#include <algorithm>
#include <cmath>

#include "coding/levels.h"
#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "robam/limits.h"
#include "robam/media/pattern_files.h"

namespace robam::io {
namespace {

constexpr std::string_view kCodingComment = "# coding ";

// An option that holds one value for both sides, or "A's,B's" where either may be left empty.
struct SideOption {
  const char *name, *help;
  const char* suits;    // What it has a bearing on.
  const char* choices;  // With | between them; empty if it takes other values.
  void (*take)(const std::string& value, ReadOptions& options);
};

void TakeThreshold(const std::string& value, ReadOptions& options) {
  options.values.threshold = ParseNumber<double>(value);
  if (std::isfinite(options.values.threshold.value_or(NAN))) return;
  Reject("--threshold takes a number on the data's own scale, not {}", Quoted(value));
}

void TakeGreyLevels(const std::string& value, ReadOptions& options) {
  const int levels = ParseNumber<int>(value).value_or(0);
  if (levels < 2 || levels > kMaxGreyLevels)
    Reject("--levels takes a whole number from 2 to {}, not {}", kMaxGreyLevels, Quoted(value));
  options.values.grey_levels = levels;
}

void TakeSize(const std::string& value, ReadOptions& options) {
  Shape& size = options.values.size;
  for (const auto part : SplitTrimmed(value, 'x'))
    size.push_back(ParseNumber<size_t>(part).value_or(0));
  if (size.size() == 2 && CappedSize(size) > 0 && CappedSize(size) <= kMaxBits) return;
  Reject("--size takes HEIGHTxWIDTH, such as 28x28, of at most {} pixels, not {}", kMaxBits,
         Quoted(value));
}

constexpr SideOption kSideOptions[] = {
    {"coding",
     "The values that stand for -1 and +1: bipolar, 0..1, 0..255 or any other range; or packed, "
     "hex, labels, text, dna or vector. Like the options below, it takes one value or one per side "
     "(A,B)",
     "values that can be read in that coding", "",
     [](const std::string& value, ReadOptions& to) { ParseCoding(value, to.values); }},
    {"levels", "Keep so many grey levels, from 2 to 256, and not only ink and paper",
     "new patterns with more than two levels", "", TakeGreyLevels},
    {"distance",
     "How patterns are compared: cosine or euclidean for vectors; edits or places for text and DNA",
     "new vectors, text or DNA", "cosine|euclidean|edits|places",
     [](const std::string& value, ReadOptions& to) { to.values.distance = value; }},
    {"threshold", "Cut grey levels here, on the data's own scale, and not in the middle",
     "grey levels on either side of it, without --levels", "", TakeThreshold},
    {"ink", "Which pixels of a picture are +1: dark or light", "pictures without a --coding",
     "dark|light",
     [](const std::string& value, ReadOptions& to) { to.values.light_ink = value == "light"; }},
    {"size", "HEIGHTxWIDTH: resize pictures to it, or cut flat values into patterns of it",
     "pictures, and flat values that divide into it", "", TakeSize},
    {"columns", "Take these columns, by number from 1 or by heading, as in 1-25 or 2-5+8",
     "tables and arrays of two axes", "",
     [](const std::string& value, ReadOptions& to) { to.values.columns = value; }},
    {"header", "Whether a table's first row is a header: yes or no. Found if left out", "tables",
     "yes|no", [](const std::string& value, ReadOptions& to) { to.header = value == "yes"; }},
    {"label-column", "A table's column of labels: first, last or none. Found if left out",
     "tables of patterns", "first|last|none",
     [](const std::string& value, ReadOptions& to) {
       to.label_column = value == "first"  ? LabelColumn::kFirst
                         : value == "last" ? LabelColumn::kLast
                                           : LabelColumn::kNone;
     }},
    {"decimal", "A table's decimal mark: point or comma. Found if left out", "tables",
     "point|comma",
     [](const std::string& value, ReadOptions& to) { to.decimal_comma = value == "comma"; }},
};

}  // namespace

bool ReadOptions::Expects(Coding::Medium medium) const {
  if (medium == Coding::Medium::kLabels && side == Side::kA) return false;
  return values.medium == medium || (model && stored()->coding.medium == medium);
}

bool ReadOptions::Requires(Coding::Medium medium) const {
  if (model) return stored()->coding.medium == medium;
  return values.medium == medium && !values.shared.contains("coding");
}

bool ReadOptions::Stores(char mark) const {
  return model && std::ranges::count(stored()->coding.alphabet, char32_t(mark)) > 0;
}

std::string ReadOptions::Flag(std::string_view name, std::string_view value) const {
  if (alone || (one_table && name != "columns")) return Message("--{} {}", name, value);
  return side == Side::kA ? Message("--{} {},", name, value) : Message("--{} ,{}", name, value);
}

ReadOptions ReadOptionsOf(const Options& options, Side side) {
  ReadOptions read{.side = side};
  if (options.Texts().empty()) return read;
  if (options.Has("pairs")) read.most_rows = options.Integer("pairs");
  for (const SideOption& option : kSideOptions) {
    const std::string name = option.name;
    if (!options.Has(name)) continue;
    const auto parts = SplitTrimmed(options.Text(name), ',');
    if (parts.size() > 2) {
      Reject("--{} {} has too many parts. Give one value, or one for each side: A,B", name,
             Quoted(options.Text(name)));
    }
    const std::string value = Lower(side == Side::kA ? parts.front() : parts.back());
    if (value.empty()) continue;
    if (*option.choices != 0 && std::ranges::count(SplitTrimmed(option.choices, '|'), value) == 0) {
      Reject("--{} takes {}, not {}", name, option.choices, Quoted(value));
    }
    option.take(value, read);
    read.given.insert(name);
    if (parts.size() == 1) read.values.shared.insert(name);
  }
  return read;
}

void RequireOptionsUsed(const PerSide<ReadOptions>& options, PerSide<const Source*> sources) {
  if (options.a.given.empty() && options.b.given.empty()) return;
  for (const SideOption& option : kSideOptions) {
    const auto used = [&](Side side) {
      return sources[side] != nullptr && sources[side]->options_used.contains(option.name);
    };
    for (const Side side : kSides) {
      if (!options[side].given.contains(option.name) || used(side)) continue;
      const bool shared = options[side].values.shared.contains(option.name);
      if (shared && (used(Opposite(side)) || sources[side] == nullptr)) continue;
      Reject("--{} has no effect on {}: it is for {}. Leave it out{}", option.name,
             sources[side] != nullptr ? sources[side]->name
                                      : fmt::format("side {}, which is not read", SideName(side)),
             option.suits, shared ? "" : " for that side");
    }
  }
}

std::string LevelsComment(Levels levels) {
  return std::string(kCodingComment) + LevelsText(levels);
}

std::optional<Levels> StatedLevels(std::string_view text) {
  const size_t at = text.find(kCodingComment);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at + kCodingComment.size());
  return ParseLevels(text.substr(0, text.find_first_of(" \t\r\n,;")));
}

}  // namespace robam::io

namespace robam {

const std::vector<OptionSpec>& CueReadingOptions() {
  static const std::vector<OptionSpec> specs = [] {
    std::vector<OptionSpec> all = PairReadingOptions();
    std::erase_if(all, [](const OptionSpec& spec) {
      return spec.name == "pairs" || spec.name == "levels" || spec.name == "distance";
    });
    return all;
  }();
  return specs;
}

const std::vector<OptionSpec>& PairReadingOptions() {
  static const std::vector<OptionSpec> specs = [] {
    std::vector<OptionSpec> all;
    for (const auto& option : io::kSideOptions)
      all.push_back({option.name, OptionType::kText, option.help});
    all.insert(all.begin(), {.name = "pairs",
                             .type = OptionType::kInteger,
                             .help = "Take only the first N pairs",
                             .least = 1,
                             .most = kMaxPairs});
    all.push_back({.name = "pair-by",
                   .type = OptionType::kText,
                   .help = "How rows pair where both sides have labels. Found if left out",
                   .choices = {"name", "position"}});
    return all;
  }();
  return specs;
}

}  // namespace robam
