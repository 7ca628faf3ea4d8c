#include "core/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/printable.h"

namespace robam {

std::string Join(const std::vector<std::string>& parts, std::string_view between) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : between).append(parts[i]);
  return text;
}

std::string NumberText(double value) {
  const bool whole = value == std::trunc(value) && std::abs(value) < 1e18;
  return whole ? std::to_string(static_cast<int64_t>(value)) : fmt::format("{:.6g}", value);
}

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string Abridged(const std::vector<std::string>& items, size_t most) {
  if (items.size() <= most) return Join(items);
  return fmt::format("{} and {} more", Join({items.begin(), items.begin() + most}),
                     items.size() - most);
}

std::string Wrapped(std::string_view text, size_t columns) {
  std::vector<std::string> lines;
  for (const std::string_view paragraph : SplitTrimmed(text, '\n')) {
    lines.emplace_back();
    for (const std::string_view raw : SplitTrimmed(paragraph, ' ')) {
      const std::string word = Printable(raw);
      const size_t used = DisplayWidth(lines.back());
      if (used > 0 && used + 1 + DisplayWidth(word) > columns) lines.emplace_back();
      lines.back() += (lines.back().empty() ? "" : " ") + word;
    }
  }
  return Join(lines, "\n");
}

TextTable::TextTable(const std::vector<std::string>& headings) : widths_(headings.size()) {
  std::vector<std::string> names;
  for (const std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    names.push_back(heading.substr(right_aligned_.back() ? 1 : 0));
  }
  if (!std::ranges::all_of(names, &std::string::empty)) Add(names);
}

void TextTable::Add(const std::vector<std::string>& cells) {
  std::vector<std::string>& row = rows_.emplace_back();
  row.reserve(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    row.push_back(Printable(cells[i]));
    widths_.at(i) = std::max(widths_.at(i), DisplayWidth(row.back()));
  }
}

std::string TextTable::Take() {
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t spaces = widths_[i] - DisplayWidth(row[i]), start = text.size();
      text.resize(start + row[i].size() + spaces + 2, ' ');
      row[i].copy(&text[start + (right_aligned_[i] ? spaces : 0)], row[i].size());
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  rows_.clear();
  return text;
}

}  // namespace robam
