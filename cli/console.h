// Results go to standard output. Progress, warnings and errors go to standard error.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "command.h"
#include "robam/record.h"
#include "robam/support/text.h"

namespace robam::cli {

// Both first remove the progress line. Pass users' text through Printable().
void PrintText(std::string_view text);
void PrintError(std::string_view text);

template <typename... Args>
void Print(fmt::format_string<Args...> format, Args&&... args) {
  PrintText(fmt::format(format, std::forward<Args>(args)...));
}

inline void PrintJson(Record record) { PrintText(JsonText(std::move(record)) + '\n'); }

// One line, unless the message is empty. It may hold anything.
void Warn(std::string_view message);

// Shows a progress line with the time left, once work has run for a second.
void ShowProgress(std::string_view stage, double done, double total);

size_t TerminalColumns();

}  // namespace robam::cli
