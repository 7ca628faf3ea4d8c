#include "io/pictures/result_folder.h"

#include <fstream>

#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "io/pictures/picture.h"

namespace robam::io {
namespace {

bool IsEarlierResult(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return false;
  std::string start(64, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return IsPng(start) && IsOwnResult(start);
}

}  // namespace

std::string NumberedName(size_t row, size_t count) {
  return fmt::format("{:0{}}", row, std::to_string(count - 1).size());
}

void RequireReplaceable(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!exists(symlink_status(path, ignored)) || IsEarlierResult(path)) return;
  Reject("a result would replace {}, which robam did not write. Name another folder, or move it",
         Printable(path.string()));
}

void RequireNoLeftovers(const std::filesystem::path& folder, size_t count) {
  const std::string last = NumberedName(count - 1, count);
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    const std::string name = entry.path().stem();
    if (!OnlyOf(name, "0123456789") || (name.size() == last.size() && name <= last)) continue;
    if (!IsEarlierResult(entry.path())) continue;
    Reject("{} is from an earlier run and would pass for a new result. Empty {}, or name another",
           Printable(entry.path().string()), Printable(folder.string()));
  }
}

}  // namespace robam::io
