#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace robam {

// Writes a file so that its path holds either the old contents or all of the new, whatever happens.
// The bytes go to a temporary file beside it, which Commit() syncs and renames into place.
// A link is followed, and a device or pipe is written directly.
class AtomicFile {
 public:
  // Throws InputError if the path cannot be written, so open it before any long work.
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();  // Without Commit(), discards what was written.

  // Both throw std::system_error, as on a full disk. Writes are not buffered.
  void Write(std::span<const std::byte> bytes);
  void Write(std::string_view text) { Write(std::as_bytes(std::span(text))); }
  void Commit();

 private:
  std::filesystem::path path_, temporary_;
  int descriptor_ = -1;
  bool replacing_ = false;  // False for a device or pipe.
};

}  // namespace robam
