// Users' text, made safe to show.
#pragma once

#include <string>
#include <string_view>

#include "robam/support/text.h"

namespace robam {

// Printable, shortened and in quotes.
std::string Quoted(std::string_view text);

// The columns that printable text takes.
size_t DisplayWidth(std::string_view text);

}  // namespace robam
