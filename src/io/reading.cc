#include "io/reading.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/reject.h"
#include "io/text.h"
#include "robam/limits.h"
#include "robam/media/pattern_files.h"

namespace robam::formats {
namespace {

// Takes a finite number off the front of `text`.
std::optional<double> TakeNumber(std::string_view& text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find(".."));
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  text.remove_prefix(end - digits.data());
  return value;
}

// An option holds one value for both sides, or "A's,B's" where either may be left empty.
std::string ValueForSide(const Options& options, std::string_view name, Side side) {
  if (!options.Has(name)) return {};
  const auto parts = SplitTrimmed(options.Text(name), ',');
  if (parts.size() > 2) {
    Reject("--{} {} has too many parts. Give one value, or one for each side: A,B", name,
           Quoted(options.Text(name)));
  }
  return Lower(side == Side::kA ? parts.front() : parts.back());
}

std::optional<size_t> ChoiceForSide(const Options& options, std::string_view name, Side side,
                                    std::string_view choices) {
  const std::string value = ValueForSide(options, name, side);
  if (value.empty()) return std::nullopt;
  const auto words = SplitTrimmed(choices, '|');
  const auto found = std::ranges::find(words, value);
  if (found == words.end()) Reject("--{} takes {}, not {}", name, choices, Quoted(value));
  return found - words.begin();
}

Shape ParsePictureSize(std::string_view text) {
  Shape size;
  for (std::string_view part : SplitTrimmed(text, 'x')) {
    const double length = TakeNumber(part).value_or(0);
    const bool valid = part.empty() && length >= 1 && length == std::floor(length);
    size.push_back(valid ? static_cast<size_t>(std::min<double>(length, kMaxBits + 1)) : 0);
  }
  if (size.size() != 2 || size[0] * size[1] == 0 || size[0] * size[1] > kMaxBits) {
    Reject("--size takes HEIGHTxWIDTH, such as 28x28, of at most {} pixels, not {}", kMaxBits,
           Quoted(text));
  }
  return size;
}

}  // namespace

std::string LevelsText(Levels levels) {
  return levels == kBipolar ? "bipolar" : fmt::format("{}..{}", levels.minus, levels.plus);
}

std::optional<Levels> ParseLevels(std::string_view text) {
  if (text == "bipolar") return kBipolar;
  if (text == "binary") return kUnitLevels;
  const std::optional<double> minus = TakeNumber(text);
  const size_t separator = text.starts_with("..") ? 2 : OnlyOf(text.substr(0, 1), "-/:") ? 1 : 0;
  text.remove_prefix(separator);
  const std::optional<double> plus = TakeNumber(text);
  if (!minus || !plus || separator == 0 || !text.empty()) return std::nullopt;
  if (!std::isnormal(*plus - *minus)) return std::nullopt;
  return Levels{*minus, *plus};
}

Reading ReadingOf(const Options& options, Side side) {
  Reading reading{.side = side};
  if (options.Has("pairs")) reading.most_rows = options.Integer("pairs");

  if (const std::string coding = ValueForSide(options, "coding", side); coding == "labels") {
    reading.labels = side == Side::kB;
  } else if (!coding.empty() && !(reading.levels = ParseLevels(coding))) {
    Reject("--coding takes bipolar, labels, or the values for -1 and +1 as in 0..255, not {}",
           Quoted(coding));
  }
  reading.levels_shared = reading.levels && options.Text("coding").find(',') == std::string::npos;
  if (options.Has("pair-by")) reading.by_name = options.Text("pair-by") == "name";
  if (const std::string text = ValueForSide(options, "threshold", side); !text.empty()) {
    std::string_view rest = text;
    reading.threshold = TakeNumber(rest);
    if (!reading.threshold || !rest.empty()) {
      Reject("--threshold takes a number on the data's own scale, not {}", Quoted(text));
    }
    reading.threshold_shared = options.Text("threshold").find(',') == std::string::npos;
  }
  if (const std::string size = ValueForSide(options, "size", side); !size.empty()) {
    reading.size = ParsePictureSize(size);
  }
  if (const auto ink = ChoiceForSide(options, "ink", side, "dark|light")) {
    reading.light_ink = *ink == 1;
  }
  if (const auto header = ChoiceForSide(options, "header", side, "yes|no")) {
    reading.header = *header == 0;
  }
  if (const auto column = ChoiceForSide(options, "label-column", side, "first|last|none")) {
    constexpr LabelColumn kColumns[] = {LabelColumn::kFirst, LabelColumn::kLast,
                                        LabelColumn::kNone};
    reading.label_column = kColumns[*column];
  }
  if (const auto mark = ChoiceForSide(options, "decimal", side, "point|comma")) {
    reading.decimal_comma = *mark == 1;
  }
  return reading;
}

}  // namespace robam::formats

namespace robam {

const std::vector<OptionSpec>& CueReadingOptions() {
  constexpr OptionType kText = OptionType::kText;
  static const std::vector<OptionSpec> specs = {
      {"coding", kText,
       "The values that stand for -1 and +1: bipolar, 0..1, 0..255 or any other range; or labels. "
       "Like the options below, it takes one value or one per side (A,B)"},
      {"ink", kText, "Which pixels of a picture are +1: dark or light"},
      {"size", kText, "Resize pictures to HEIGHTxWIDTH"},
      {"header", kText, "Whether a table's first row is a header: yes or no. Found if left out"},
      {"label-column", kText, "A table's column of labels: first, last or none. Found if left out"},
      {"decimal", kText, "A table's decimal mark: point or comma. Found if left out"},
  };
  return specs;
}

const std::vector<OptionSpec>& PairReadingOptions() {
  static const std::vector<OptionSpec> specs = [] {
    std::vector<OptionSpec> all = CueReadingOptions();
    all.insert(all.begin(), {.name = "pairs",
                             .type = OptionType::kInteger,
                             .help = "Take only the first N pairs",
                             .least = 1,
                             .most = kMaxPairs});
    all.push_back({"threshold", OptionType::kText,
                   "Cut grey levels here, on the data's own scale, and not in the middle"});
    all.push_back({.name = "pair-by",
                   .type = OptionType::kText,
                   .help = "How rows pair where both sides have labels. Found if left out",
                   .choices = {"name", "position"}});
    return all;
  }();
  return specs;
}

}  // namespace robam
