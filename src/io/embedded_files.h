// The files that cmake/media.cmake compiles into the library.
#pragma once

#include <string_view>

namespace robam::io {

// By its name without the folder. Empty if there is no such file.
std::string_view EmbeddedBytes(std::string_view name);

}  // namespace robam::io
