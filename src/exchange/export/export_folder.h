#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "robam/matrix.h"

namespace robam {

// Gathers an export's files in a hidden folder and moves them into place together, so that a
// failure leaves the last export whole and a success leaves nothing of it behind.
class ExportFolder {
 public:
  // Throws InputError if `folder` cannot be made or written.
  explicit ExportFolder(std::filesystem::path folder);
  ExportFolder(const ExportFolder&) = delete;
  ExportFolder& operator=(const ExportFolder&) = delete;
  ~ExportFolder();

  // Writes name.npy, in the smallest type that loses nothing, and name.csv.
  // Throws InputError if that would replace a file that no export wrote.
  void Add(const std::string& name, const Matrix<double>& values);
  const std::vector<std::string>& files() const { return files_; }

  // `manifest` is a JSON object with a key "robam_export", and files() under "files".
  void Commit(const std::string& manifest);

 private:
  void RequireReplaceable(const std::string& file) const;

  std::filesystem::path folder_, staging_;
  std::vector<std::string> files_, earlier_files_;
};

}  // namespace robam
