// Text for people to read. Users' own text may hold anything, and stays text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace robam {

// `text` with control characters and broken UTF-8 written as \xNN, so that it stays text.
std::string Printable(std::string_view text);

std::string Join(const std::vector<std::string>& parts, std::string_view between = ", ");
// The `name` of each entry of a table.
template <typename Entries>
std::string JoinNames(const Entries& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.emplace_back(entry.name);
  return Join(names);
}

// A whole number in full, and any other to six significant digits.
std::string NumberText(double value);
// "1 pair", "2 pairs"
std::string Counted(size_t count, std::string_view noun);
// "a, b, c and 7 more"
std::string Abridged(const std::vector<std::string>& items, size_t most = 12);
// Printable, with each line broken between words to fit `columns`.
std::string Wrapped(std::string_view text, size_t columns);

// Aligned columns. Cells may hold anything.
class TextTable {
 public:
  // A heading that starts with '>' aligns its column to the right. If all are empty, none is shown.
  explicit TextTable(const std::vector<std::string>& headings);

  void Add(const std::vector<std::string>& cells);
  // The rows added since the last call. Columns never narrow, so a long table can be streamed.
  std::string Take();

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> widths_;
  std::vector<bool> right_aligned_;
};

}  // namespace robam
