// The library's errors and warnings name options as the command's flags, as in "--coding packed".
// A caller whose users write options in another way can have them named so.
#pragma once

#include <string>
#include <string_view>

namespace robam {

// Gets a message from just after a flag's dashes up to the next flag, and returns what is to stand
// in place of that and the dashes. Dashes in users' own text do not make a flag.
using FlagSpelling = std::string (*)(std::string_view flag_and_rest);

// For the whole process. Null keeps the flags.
void SetFlagSpelling(FlagSpelling spelling);

}  // namespace robam
