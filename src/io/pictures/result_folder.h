// Keeps a folder of results from destroying pictures, or from mixing two runs.
#pragma once

#include <filesystem>
#include <string>

namespace robam::io {

// The name, without extension, of one of `count` results whose cues have no names.
std::string NumberedName(size_t row, size_t count);

// Throws InputError if something other than an earlier result is at `path`.
void RequireReplaceable(const std::filesystem::path& path);
// Throws InputError if `count` numbered results would leave earlier ones lying among them.
void RequireNoLeftovers(const std::filesystem::path& folder, size_t count);

}  // namespace robam::io
