#include "io/embedded_files.h"

#include <utility>

namespace robam::io {

std::string_view EmbeddedBytes(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "builtin_data.inc"
  };
  for (const auto& [file, bytes] : kFiles) {
    if (file == name) return bytes;
  }
  return {};
}

}  // namespace robam::io
