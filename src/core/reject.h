#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "robam/error.h"

namespace robam {

// The two halves of Message.
std::string MarkFlags(std::string_view own_words);
std::string SpellMarkedFlags(std::string_view marked);

template <typename T>
decltype(auto) MarkIfLiteral(T&& argument) {
  if constexpr (std::is_convertible_v<T, const char*>) {
    return MarkFlags(argument);
  } else {
    return std::forward<T>(argument);
  }
}

// Formats an error or a warning, with its flags spelled as robam/support/flags.h says. Only the
// format and `const char*` arguments are our own words, in which flags are sought. So pass users'
// text as a string, and make any string that names a flag with Message too.
template <typename... Args>
std::string Message(fmt::format_string<Args...> format, Args&&... args) {
  const fmt::string_view words = format;
  return SpellMarkedFlags(fmt::format(fmt::runtime(MarkFlags({words.data(), words.size()})),
                                      MarkIfLiteral(std::forward<Args>(args))...));
}

// Throws InputError with that message.
template <typename... Args>
[[noreturn]] void Reject(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(Message(format, std::forward<Args>(args)...));
}

}  // namespace robam
