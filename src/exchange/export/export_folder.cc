#include "exchange/export/export_folder.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/reject.h"
#include "robam/support/atomic_file.h"

namespace robam {
namespace {

constexpr const char* kExportManifestName = "manifest.json";

// The files of the export that is in `folder`, if there is one.
std::vector<std::string> FilesOfEarlierExport(const std::filesystem::path& folder,
                                              const std::vector<std::string>& extensions) {
  RequireWritableFolder(folder);
  if (!std::filesystem::is_regular_file(folder / kExportManifestName)) return {};
  std::ifstream stream(folder / kExportManifestName);
  const auto manifest = nlohmann::json::parse(stream, nullptr, /*allow_exceptions=*/false);
  if (!manifest.contains("robam_export") || !manifest.contains("files")) return {};
  std::vector<std::string> files = {kExportManifestName};
  for (const auto& entry : manifest["files"]) {
    // These get deleted, so a manifest must not reach outside the folder, or name a model.
    const std::filesystem::path file = entry.is_string() ? entry.get<std::string>() : "";
    if (file == file.filename() && std::ranges::count(extensions, file.extension().string()) > 0 &&
        !HoldsModel(folder / file)) {
      files.push_back(file.string());
    }
  }
  return files;
}

}  // namespace

ExportFolder::ExportFolder(const std::filesystem::path& folder,
                           const std::vector<std::string>& extensions)
    : folder_(folder), earlier_files_(FilesOfEarlierExport(folder, extensions)), staged_(folder) {
  RequireReplaceable(kExportManifestName);
}

void ExportFolder::RequireReplaceable(const std::string& file) const {
  if (std::filesystem::exists(folder_ / file) && std::ranges::count(earlier_files_, file) == 0) {
    Reject("{} is in the way, and is not from an earlier export. Move it, or name another folder",
           (folder_ / file).string());
  }
}

std::filesystem::path ExportFolder::Add(const std::string& name) {
  RequireReplaceable(files_.emplace_back(name));
  return staged_.PathOf(name);
}

void ExportFolder::Add(const std::string& name, std::string_view bytes) {
  Add(name);
  staged_.Add(name, bytes);
}

void ExportFolder::Commit(const std::string& manifest) {
  staged_.Add(kExportManifestName, manifest);
  staged_.Commit();
  for (const std::string& name : earlier_files_) {
    if (name != kExportManifestName && std::ranges::count(files_, name) == 0)
      remove(folder_ / name);
  }
}

}  // namespace robam
