// A side's coding as the text that a model file keeps.
#pragma once

#include <string>
#include <string_view>

#include "robam/pairs.h"

namespace robam {

std::string CodingToJson(const Coding& coding);
// Throws InputError for a coding that is not valid, and nlohmann's exceptions for malformed JSON.
Coding CodingFromJson(std::string_view text);

}  // namespace robam
