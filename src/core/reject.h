#pragma once

#include <fmt/core.h>

#include <utility>

#include "robam/error.h"

namespace robam {

// Throws InputError with a formatted message.
template <typename... Args>
[[noreturn]] void Reject(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace robam
