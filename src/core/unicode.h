// Users' text is UTF-8.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace robam {

// Both give nothing for text that is not valid.
std::optional<std::u32string> CodePoints(std::string_view text);
std::optional<std::string> Utf8(std::u32string_view codes);

// With each accent joined to its letter (NFC), as most systems but macOS store it. Text that is not
// valid stays as it is.
std::string Composed(std::string text);

}  // namespace robam
