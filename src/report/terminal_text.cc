#include "report/terminal_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cwchar>

#include "core/text.h"

namespace robam {
namespace {

// Calls visit(bytes, columns) for each character, with -1 columns for one that must not be shown.
template <typename Visit>
void ForEachCharacter(std::string_view text, const Visit& visit) {
  // Labels are UTF-8 whatever the user's locale is.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  while (!text.empty()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    const size_t size = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool valid = size >= 1 && size <= text.size();
    // These reverse the direction of the rest of the line.
    const bool reorders = (character >= 0x202a && character <= 0x202e) ||
                          (character >= 0x2066 && character <= 0x2069);
    const std::string_view bytes = text.substr(0, valid ? size : 1);
    visit(bytes, valid && !reorders ? wcwidth(character) : -1);
    text.remove_prefix(bytes.size());
  }
  uselocale(previous);
}

bool IsPlainAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

std::string Printable(std::string_view text) {
  if (IsPlainAscii(text)) return std::string(text);
  std::string result;
  ForEachCharacter(text, [&](std::string_view bytes, int columns) {
    if (columns >= 0) {
      result += bytes;
      return;
    }
    for (const unsigned char byte : bytes) result += fmt::format("\\x{:02x}", byte);
  });
  return result;
}

size_t DisplayWidth(std::string_view text) {
  if (IsPlainAscii(text)) return text.size();
  size_t width = 0;
  ForEachCharacter(text, [&](std::string_view, int columns) { width += std::max(columns, 0); });
  return width;
}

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
