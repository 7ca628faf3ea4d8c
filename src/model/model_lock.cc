#include "robam/model_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>
#include <string>
#include <thread>

#include "core/reject.h"

namespace robam {
namespace {

// A thread that saves the model which it has locked must not wait for itself.
thread_local std::set<std::pair<uint64_t, uint64_t>> files_locked_here;

std::pair<uint64_t, uint64_t> FileIdentity(const struct stat& status) {
  return {status.st_dev, status.st_ino};
}

}  // namespace

void RequireReplaceableByModel(const std::filesystem::path& path) {
  std::error_code not_a_file;
  const uintmax_t size = std::filesystem::file_size(path, not_a_file);
  if (not_a_file || size == 0) return;
  // The header is searched and not parsed, so that a damaged model can be trained again.
  constexpr uintmax_t kLongestHeader = 100'000'000;
  std::ifstream file(path, std::ios::binary);
  uint64_t length = 0;
  file.read(reinterpret_cast<char*>(&length), sizeof length);
  std::string header(file.peek() == '{' ? std::min({length, size, kLongestHeader}) : 0, ' ');
  file.read(header.data(), std::ssize(header));
  if (header.find("\"robam_format\"") == std::string::npos) {
    Reject(
        "{} exists and is not a robam model, so it is not replaced. Choose another name, or delete "
        "it first",
        path.string());
  }
}

ModelLock::ModelLock(const std::filesystem::path& path, const Progress& progress) {
  RequireReplaceableByModel(path);
  while (!TryLock(path)) {
    progress.Step(fmt::format("waiting for another edit of {}", path.string()), 0, 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

bool ModelLock::TryLock(const std::filesystem::path& path) {
  struct stat named {
  }, opened{};
  if (stat(path.c_str(), &named) != 0 || !S_ISREG(named.st_mode) ||
      files_locked_here.contains(FileIdentity(named))) {
    return true;
  }
  // NFS locks only what is open for writing. A file that cannot be is refused when it is saved.
  descriptor_ = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor_ < 0) return true;
  // Other errors come from a file system without locks, where a model must still be saved.
  const bool busy = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  // The last holder has put a new file under the name, if it saved.
  if (busy || fstat(descriptor_, &opened) != 0 || stat(path.c_str(), &named) != 0 ||
      FileIdentity(opened) != FileIdentity(named)) {
    close(std::exchange(descriptor_, -1));
    return false;
  }
  file_ = FileIdentity(opened);
  files_locked_here.insert(file_);
  return true;
}

void ModelLock::Release() {
  if (descriptor_ < 0) return;
  files_locked_here.erase(file_);
  flock(descriptor_, LOCK_UN);  // Closing is not enough if a forked child shares the descriptor.
  close(std::exchange(descriptor_, -1));
}

}  // namespace robam
