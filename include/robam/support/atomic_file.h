#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace robam {

// A model replaces only a model or an empty file, and nothing else replaces a model.
enum class FileKind { kModel, kOther };

// Whether `path` is a model's file, whole or damaged.
bool HoldsModel(const std::filesystem::path& path);

// Throws InputError unless `folder` can be written or made. It makes nothing.
void RequireWritableFolder(const std::filesystem::path& folder);

// Writes a file so that its path holds either the old contents or all of the new, whatever happens.
// The bytes go to a temporary file beside it, which Commit() syncs and renames into place. That has
// the old file's permissions, and its owner and group where the system allows.
// A link is followed, and a device or pipe is written directly.
class AtomicFile {
 public:
  // Throws InputError if the path cannot be written or holds the other kind of file, so open it
  // before any long work.
  explicit AtomicFile(const std::filesystem::path& path, FileKind kind = FileKind::kOther);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();  // Without Commit(), discards what was written.

  // Both throw std::system_error, as on a full disk. Writes are not buffered, and those after a
  // commit are added to the file in place. Commit() also checks the kind again.
  void Write(std::span<const std::byte> bytes);
  void Write(std::string_view text) { Write(std::as_bytes(std::span(text))); }
  void Commit();

  int descriptor() const { return descriptor_; }

 private:
  std::filesystem::path path_, temporary_;
  FileKind kind_;
  int descriptor_ = -1;
  bool replacing_ = false;  // False for a device or pipe, and once committed.
};

}  // namespace robam
