#include "core/printable.h"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cwchar>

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

std::string Quoted(std::string_view text) {
  size_t shown = std::min<size_t>(text.size(), 48);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xc0) == 0x80) --shown;
  return fmt::format("'{}{}'", Printable(text.substr(0, shown)), shown < text.size() ? "..." : "");
}

size_t DisplayWidth(std::string_view text) {
  if (IsPlainAscii(text)) return text.size();
  size_t width = 0;
  ForEachCharacter(text, [&](std::string_view, int columns) { width += std::max(columns, 0); });
  return width;
}

}  // namespace robam
