#include "exchange/export/export_folder.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/atomic_file.h"
#include "core/reject.h"
#include "robam/media/matrix_files.h"

namespace robam {
namespace {

constexpr const char* kExportManifestName = "manifest.json";

std::string_view SmallestExactDtype(const Matrix<double>& matrix) {
  double largest = 0;
  bool whole = true, single = true;
  for (const double value : matrix.values()) {
    largest = std::max(largest, std::abs(value));
    whole = whole && value == std::trunc(value);
    single = single && value == static_cast<float>(value);
  }
  if (!whole || largest >= 0x1p63) return single ? "float32" : "float64";
  return largest < 0x1p7    ? "int8"
         : largest < 0x1p15 ? "int16"
         : largest < 0x1p31 ? "int32"
                            : "int64";
}

// The files of the export that is in `folder`, if there is one.
std::vector<std::string> FilesOfEarlierExport(const std::filesystem::path& folder) {
  if (!std::filesystem::is_regular_file(folder / kExportManifestName)) return {};
  std::ifstream stream(folder / kExportManifestName);
  const auto manifest = nlohmann::json::parse(stream, nullptr, /*allow_exceptions=*/false);
  if (!manifest.contains("robam_export") || !manifest.contains("files")) return {};
  std::vector<std::string> files = {kExportManifestName};
  for (const auto& entry : manifest["files"]) {
    // These get deleted, so an edited manifest must not reach outside the folder.
    const std::filesystem::path file = entry.is_string() ? entry.get<std::string>() : "";
    if (file == file.filename() && (file.extension() == ".npy" || file.extension() == ".csv")) {
      files.push_back(file.string());
    }
  }
  return files;
}

}  // namespace

ExportFolder::ExportFolder(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (!error) {
    earlier_files_ = FilesOfEarlierExport(folder_);
    RequireReplaceable(kExportManifestName);
    std::string staging = (folder_ / ".export-XXXXXX").string();
    if (mkdtemp(staging.data()) == nullptr) error.assign(errno, std::generic_category());
    staging_ = staging;
  }
  if (error) {
    Reject("cannot export into {}: {}. Name a folder that you can write to", folder_.string(),
           error.message());
  }
}

ExportFolder::~ExportFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(staging_, ignored);
}

void ExportFolder::RequireReplaceable(const std::string& file) const {
  if (std::filesystem::exists(folder_ / file) && std::ranges::count(earlier_files_, file) == 0) {
    Reject("{} is in the way, and is not from an earlier export. Move it, or name another folder",
           (folder_ / file).string());
  }
}

void ExportFolder::Add(const std::string& name, const Matrix<double>& values) {
  for (const char* extension : {".npy", ".csv"}) {
    RequireReplaceable(files_.emplace_back(name + extension));
  }
  WriteNpy(staging_ / (name + ".npy"), values, SmallestExactDtype(values));
  WriteCsv(staging_ / (name + ".csv"), values);
}

void ExportFolder::Commit(const std::string& manifest) {
  AtomicFile file(staging_ / kExportManifestName);
  file.Write(manifest);
  file.Commit();
  for (const std::string& name : earlier_files_) std::filesystem::remove(folder_ / name);
  for (const std::string& name : files_) std::filesystem::rename(staging_ / name, folder_ / name);
  std::filesystem::rename(staging_ / kExportManifestName, folder_ / kExportManifestName);
}

}  // namespace robam
