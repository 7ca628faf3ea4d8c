// The pairs that are compiled into the library. ReadPairs and CueReader take their names.
#pragma once

#include <span>
#include <string_view>

namespace robam {

struct BuiltinPairs {
  std::string_view name, description;
};

std::span<const BuiltinPairs> ListBuiltinPairs();

}  // namespace robam
