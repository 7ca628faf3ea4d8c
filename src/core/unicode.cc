#include "core/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace robam {
namespace {

const utf8proc_uint8_t* Utf8Bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

}  // namespace

std::optional<std::u32string> CodePoints(std::string_view text) {
  if (text.empty()) return U"";
  std::u32string codes(text.size(), 0);
  const auto count = utf8proc_decompose(Utf8Bytes(text), std::ssize(text),
                                        reinterpret_cast<utf8proc_int32_t*>(codes.data()),
                                        std::ssize(codes), utf8proc_option_t{});
  if (count < 0) return std::nullopt;
  codes.resize(count);
  return codes;
}

std::optional<std::string> Utf8(std::u32string_view codes) {
  std::string text;
  for (const utf8proc_int32_t code : codes) {
    if (!utf8proc_codepoint_valid(code)) return std::nullopt;
    utf8proc_uint8_t bytes[4];
    text.append(bytes, bytes + utf8proc_encode_char(code, bytes));
  }
  return text;
}

std::string Composed(std::string text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text;
  utf8proc_uint8_t* composed = nullptr;
  const auto size = utf8proc_map(Utf8Bytes(text), std::ssize(text), &composed, UTF8PROC_COMPOSE);
  const std::unique_ptr<void, void (*)(void*)> owner(composed, std::free);
  if (size >= 0) text.assign(composed, composed + size);
  return text;
}

}  // namespace robam
