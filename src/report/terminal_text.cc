#include "report/terminal_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace robam {
std::string Padded(std::string_view text, size_t width, bool right_aligned) {
  const std::string spaces(width - std::min(width, DisplayWidth(text)), ' ');
  return right_aligned ? spaces + std::string(text) : std::string(text) + spaces;
}

std::string NumberText(double value) {
  // Adding zero turns -0 into 0.
  return value == std::trunc(value) && std::abs(value) < 1e18 ? fmt::format("{:.0f}", value + 0.0)
                                                              : fmt::format("{:.6g}", value);
}

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string Abridged(const std::vector<std::string>& items, size_t most) {
  if (items.size() <= most) return Join(items);
  return fmt::format("{} and {} more", Join({items.begin(), items.begin() + most}),
                     items.size() - most);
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
  for (size_t i = 0; i < cells.size(); ++i) {
    row.push_back(Printable(cells[i]));
    widths_.at(i) = std::max(widths_.at(i), DisplayWidth(row.back()));
  }
}

std::string TextTable::Take() {
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      line += Padded(row[i], widths_[i], right_aligned_[i]) + "  ";
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  rows_.clear();
  return text;
}

}  // namespace robam
