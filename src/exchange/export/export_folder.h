#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/staged_folder.h"

namespace robam {

// Stages an export's files, so that a failure leaves the last export whole and a success leaves
// nothing of it behind.
class ExportFolder {
 public:
  // Only files with one of the `extensions` count as those of an earlier export. Throws InputError
  // if `folder` cannot be made or written.
  ExportFolder(const std::filesystem::path& folder, const std::vector<std::string>& extensions);

  // Where to write the file of that name. Throws InputError if it would replace a file that no
  // export wrote.
  std::filesystem::path Add(const std::string& name);
  void Add(const std::string& name, std::string_view bytes);
  const std::vector<std::string>& files() const { return files_; }

  // `manifest` is a JSON object with a key "robam_export", and files() under "files".
  void Commit(const std::string& manifest);

 private:
  void RequireReplaceable(const std::string& file) const;

  std::filesystem::path folder_;
  std::vector<std::string> files_, earlier_files_;
  io::StagedFolder staged_;
};

}  // namespace robam
