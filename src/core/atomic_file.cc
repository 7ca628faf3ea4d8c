#include "core/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/reject.h"

namespace robam {
namespace {

[[noreturn]] void ThrowWriteError(const std::filesystem::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

AtomicFile::AtomicFile(const std::filesystem::path& path) : path_(path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT && path.has_filename()) {
    if (exists) path_ = std::filesystem::canonical(path);
    static std::atomic<unsigned> serial = 0;
    do {
      temporary_ = path_.parent_path() / fmt::format(".robam-{}-{}.tmp", getpid(), serial++);
      const mode_t mode = exists ? old.st_mode & 0777 : 0666;
      descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor_ < 0 && errno == EEXIST);
    // The umask must not narrow what the old file allowed.
    if (descriptor_ >= 0 && exists) fchmod(descriptor_, old.st_mode & 0777);
  }
  if (descriptor_ < 0) {
    Reject("cannot write {}: {}. Name a file in a folder that exists and can be written",
           path.string(), std::generic_category().message(errno));
  }
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::Write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) ThrowWriteError(path_);
    if (written > 0) bytes = bytes.subspan(written);
  }
}

void AtomicFile::Commit() {
  const bool replacing = !temporary_.empty();
  if (replacing && fsync(descriptor_) != 0) ThrowWriteError(path_);
  if (close(std::exchange(descriptor_, -1)) != 0) ThrowWriteError(path_);
  if (replacing && rename(temporary_.c_str(), path_.c_str()) != 0) ThrowWriteError(path_);
  temporary_.clear();
}

}  // namespace robam
