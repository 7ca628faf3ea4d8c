// Patterns typed in place of a file: "1010,01?0", "1 -1 0.5; -1 1 1", "[[1,0],[0,1]]", hex, or the
// labels or texts "cat,dog".
#include <algorithm>

#include "coding/codec.h"
#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "io/open.h"
#include "io/tables/cells.h"

namespace robam::io {
namespace {

std::vector<std::string> TypedWords(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;) {
    words.emplace_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += words.back().size();
  }
  return words;
}

// A row ends at a semicolon, a line's end or a closing bracket.
std::optional<Source> TypedNumbers(std::string_view text) {
  std::vector<double> values;
  size_t rows = 0, width = 0;
  for (const std::string& row : TypedWords(text, ";]\r\n")) {
    const std::vector<std::string> words = TypedWords(row, ", \t[");
    if (words.empty()) continue;
    for (const std::string& word : words) {
      const Cell cell = ParseCell(word);
      if (cell.kind != Cell::kNumber && cell.kind != Cell::kUnknown) return std::nullopt;
      values.push_back(cell.value);
    }
    if (rows++ == 0) width = words.size();
    if (words.size() != width) {
      Reject("{}: row {} has {} values, but the first has {}. Make them one length", Quoted(text),
             rows - 1, words.size(), width);
    }
  }
  if (rows == 0) return std::nullopt;
  return HeldNumbers(std::move(values), {rows, width}, Quoted(text));
}

Source TypedLabels(std::string_view text) {
  std::vector<std::string> labels;
  for (const auto label : SplitTrimmed(text, ',')) labels.push_back(Composed(std::string(label)));
  Source source = SourceOf(std::move(labels), Quoted(text));
  source.medium = Coding::Medium::kLabels;
  return source;
}

// A mistyped path must not pass for text, nor the other side's rows of numbers.
bool IsTypedText(std::string_view text, const ReadOptions& options) {
  if (!options.Expects(Coding::Medium::kText)) return false;
  if (!options.Requires(Coding::Medium::kText) && text.find(';') != text.npos) return false;
  const auto strange = [&](char c) { return text.find(c) != text.npos && !options.Stores(c); };
  return text.find(',') != text.npos || !(strange('.') || strange('/'));
}

}  // namespace

std::optional<Source> OpenTyped(std::string_view text, const ReadOptions& options) {
  std::vector<std::string> words = TypedWords(text, ", ;\t\r\n");
  if (words.empty()) return std::nullopt;
  if (text.starts_with('[') && !options.plain_numbers) {
    if (std::optional<Source> lists = OpenJson(text, Quoted(text))) return lists;
  }
  // A mistyped path must not pass for a label.
  const bool listed = text.find(',') != text.npos, wordy = text.find_first_of("./") == text.npos;
  const bool label = wordy || (listed && text.find('/') == text.npos);
  if (label && options.Expects(Coding::Medium::kLabels)) return TypedLabels(text);
  if (IsTypedText(text, options)) return TypedLabels(text);
  if (options.plain_numbers) return TypedNumbers(text);
  const bool hex = std::ranges::all_of(words, IsHex);
  if (hex && options.Expects(Coding::Medium::kHex)) return SourceOf(std::move(words), Quoted(text));

  // "1,0,1" is three patterns of one bit, unless it is spaced, in rows, or a cue for a wider side.
  const bool one_row =
      words.size() > 1 &&
      std::ranges::all_of(words, [](const auto& word) { return word.size() == 1; }) &&
      (!listed || text.find(';') != text.npos ||
       (options.model && options.model->width(options.side) > 1));
  const auto mistyped = std::ranges::find_if_not(words, IsBitString);
  if (mistyped == words.end() && !one_row) {
    Source bits = SourceOf(std::move(words), Quoted(text));
    bits.bits = true;
    return bits;
  }
  const auto digits = [&](const std::string& word) {
    return word.size() > (words.size() > 1 ? 3 : 1) && OnlyOf(word, "0123456789?");
  };
  if (mistyped != words.end() && wordy && std::ranges::any_of(words, digits) &&
      !options.Expects(Coding::Medium::kPacked) &&
      !(hex && words[0].size() >= 8 && !OnlyOf(text, "0123456789?, ;"))) {
    Reject("{} is neither a file nor a string of bits. Use 0, 1 and ?, or give --coding hex",
           Quoted(*mistyped));
  }
  if (std::optional<Source> numbers = TypedNumbers(text)) return numbers;
  if (wordy && (listed || (hex && text.size() >= 8))) return TypedLabels(text);
  return std::nullopt;
}

}  // namespace robam::io
