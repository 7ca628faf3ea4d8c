// Reads a spec, "name:key=value,...", as in "sra:hidden=256,128,epochs=40".
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "robam/options.h"

namespace robam {

std::string_view NameInSpec(std::string_view spec);

// Keys and values in the order given. A part without '=' continues the list before it, unless it is
// a flag among `known`, which needs no value. Throws InputError for any other, or a repeated key.
using SpecOptions = std::vector<std::pair<std::string, std::string>>;
SpecOptions OptionsInSpec(std::string_view spec, const std::vector<OptionSpec>& known);
Settings SettingsInSpec(std::string_view spec, const std::vector<OptionSpec>& known);

}  // namespace robam
