// Patterns typed in place of a file: "1010,01?0", "1 -1 0.5; -1 1 1", or the labels "cat,dog".
#include <algorithm>

#include "core/reject.h"
#include "io/source.h"
#include "io/tables/cells.h"

namespace robam::formats {
namespace {

std::vector<std::string_view> TypedWords(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;) {
    words.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += words.back().size();
  }
  return words;
}

SourcePointer TypedBits(std::string_view text, const std::vector<std::string_view>& words) {
  std::vector<double> values;
  for (const std::string_view word : words) {
    if (word.size() != words.front().size()) {
      Reject("{} has {} bits, but {} has {}. Make the patterns one length", Quoted(word),
             word.size(), Quoted(words.front()), words.front().size());
    }
    std::ranges::transform(word, std::back_inserter(values), BitOf);
  }
  return HoldRows({.name = Quoted(text),
                   .kind = SourceKind::kBits,
                   .rows = words.size(),
                   .shape = {words.front().size()}},
                  std::move(values));
}

SourcePointer TypedNumbers(std::string_view text) {
  SourceInfo info{.name = Quoted(text)};
  std::vector<double> values;
  for (const std::string_view row : TypedWords(text, ";")) {
    const auto words = TypedWords(row, ", []");
    if (words.empty()) continue;
    for (const std::string_view word : words) {
      const Cell cell = ParseCell(word);
      if (cell.kind != Cell::kNumber && cell.kind != Cell::kUnknown) return nullptr;
      values.push_back(cell.value);
    }
    if (info.rows++ == 0) info.shape = {words.size()};
    if (words.size() != info.width()) {
      Reject("{}: row {} has {} values, but the first has {}. Make them one length", info.name,
             info.rows - 1, words.size(), info.width());
    }
  }
  return info.rows == 0 ? nullptr : HoldRows(std::move(info), std::move(values));
}

SourcePointer TypedLabels(std::string_view text) {
  std::vector<std::string> labels;
  for (const std::string_view label : SplitTrimmed(text, ',')) labels.emplace_back(label);
  SourceInfo info{
      .name = Quoted(text), .kind = SourceKind::kLabels, .rows = labels.size(), .dtype = "str"};
  return HoldRows(std::move(info), {}, std::move(labels));
}

}  // namespace

SourcePointer OpenTyped(std::string_view text, const Reading& reading) {
  const auto words = TypedWords(text, ", ;");
  if (words.empty()) return nullptr;
  // A mistyped path must not pass for a label.
  const bool wordy = text.find_first_of("./") == std::string_view::npos;
  if (reading.labels && wordy) return TypedLabels(text);

  const bool single_values = std::ranges::all_of(words, [](auto word) { return word.size() == 1; });
  // "1,0,1" is three patterns of one bit, unless it is spaced, in rows, or a cue for a wider side.
  const bool one_row =
      single_values && words.size() > 1 &&
      (text.find(',') == std::string_view::npos || text.find(';') != std::string_view::npos ||
       CappedSize(reading.expected) > 1);
  if (reading.plain_numbers) return TypedNumbers(text);
  if (!one_row && std::ranges::all_of(words, IsBitString)) return TypedBits(text, words);

  const auto mistyped = std::ranges::find_if_not(words, IsBitString);
  const bool long_bits = std::ranges::any_of(
      words, [](std::string_view word) { return word.size() > 3 && OnlyOf(word, "0123456789?"); });
  if (mistyped != words.end() && wordy &&
      (long_bits || (words.size() == 1 && OnlyOf(text, "0123456789?") && text.size() > 1))) {
    Reject("{} is neither a file nor a string of bits. Use 0, 1 and ? for unknown",
           Quoted(*mistyped));
  }
  if (SourcePointer numbers = TypedNumbers(text)) return numbers;
  if (wordy && text.find(',') != std::string_view::npos) return TypedLabels(text);
  return nullptr;
}

}  // namespace robam::formats
