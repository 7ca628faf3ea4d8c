#include "io/staged_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "core/printable.h"

namespace robam::io {

StagedFolder::StagedFolder(std::filesystem::path path)
    : path_(std::move(path)), created_(create_directories(path_)) {
  std::string staging = path_ / ".robam-XXXXXX";
  if (mkdtemp(staging.data()) == nullptr) Fail();
  staging_ = staging;
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  remove_all(staging_, ignored);
  if (created_) remove(path_, ignored);  // Only if it is still empty.
}

bool StagedFolder::Has(const std::string& name) const { return exists(staging_ / name); }

void StagedFolder::Add(const std::string& name, std::string_view bytes) {
  std::ofstream file(staging_ / name, std::ios::binary);
  if (!(file << bytes << std::flush)) Fail();
}

void StagedFolder::Commit() {
  // One wait for the disk, where one for each file would take seconds.
  const int descriptor = open(staging_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool synced = descriptor >= 0 && syncfs(descriptor) == 0;
  if (descriptor >= 0) close(descriptor);
  if (!synced) Fail();
  for (const auto& entry : std::filesystem::directory_iterator(staging_)) {
    rename(entry.path(), path_ / entry.path().filename());
  }
}

void StagedFolder::Fail() const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          "cannot write into " + Printable(path_.string()));
}

}  // namespace robam::io
