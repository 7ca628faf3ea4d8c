#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace robam::io {

// Bytes that can be read again in any order without being held in memory: a file, or what was
// appended, which moves to a nameless temporary file once it grows.
class ByteStore {
 public:
  explicit ByteStore(std::string name, std::string bytes = {});
  // A file or pipe, or standard input for "-". Gzip is unpacked.
  static ByteStore Open(const std::filesystem::path& path);

  const std::string& name() const { return name_; }  // For messages.
  uint64_t size() const { return size_; }

  // Throws InputError if the range passes the end.
  void Read(uint64_t offset, std::span<char> out) const;
  // At most `most` bytes from `offset` on.
  std::string Slice(uint64_t offset, size_t most) const;
  std::string All() const;
  std::FILE* Reopened() const;  // For the caller to close. Null if the bytes are in memory.

  void Append(std::string_view bytes);

 private:
  std::string name_, bytes_;
  std::shared_ptr<std::FILE> file_;
  uint64_t size_ = 0;
};

// Throws InputError if `bytes` passes `limit`.
void RequireUnpackedSize(uint64_t bytes, uint64_t limit, std::string_view name);

}  // namespace robam::io
