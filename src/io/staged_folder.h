#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace robam::io {

// Writes files into a hidden folder first, so that a failure replaces none of those in `path`.
class StagedFolder {
 public:
  explicit StagedFolder(std::filesystem::path path);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();  // Without Commit(), discards what was added.

  // Where to write a file by other means than Add().
  std::filesystem::path PathOf(const std::string& name) const { return staging_ / name; }
  bool Has(const std::string& name) const;
  // Both throw std::system_error, as on a full disk.
  void Add(const std::string& name, std::string_view bytes);
  void Commit();

 private:
  [[noreturn]] void Fail() const;

  std::filesystem::path path_, staging_;
  bool created_;
};

}  // namespace robam::io
