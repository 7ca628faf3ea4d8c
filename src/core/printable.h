// Users' text, made safe to show.
#pragma once

#include <string>
#include <string_view>

namespace robam {

// `text` with control characters and broken UTF-8 written as \xNN, so that it stays text.
std::string Printable(std::string_view text);

// Printable, shortened and in quotes.
std::string Quoted(std::string_view text);

// The columns that printable text takes.
size_t DisplayWidth(std::string_view text);

}  // namespace robam
