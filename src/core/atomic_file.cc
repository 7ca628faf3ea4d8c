#include "robam/support/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "core/reject.h"

namespace robam {
namespace {

[[noreturn]] void ThrowWriteError(const std::filesystem::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

std::filesystem::path UnusedNameBeside(const std::filesystem::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".robam-{:08x}{:08x}.tmp", random(), random());
}

}  // namespace

AtomicFile::AtomicFile(const std::filesystem::path& path) : path_(path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT && path.has_filename()) {
    if (exists) path_ = std::filesystem::canonical(path);
    replacing_ = true;
    const mode_t mode = exists ? old.st_mode & 0777 : 0666;
    // A file with no name vanishes even if we are killed. Some file systems, NFS among them, cannot
    // make one.
    descriptor_ = open((path_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    if (descriptor_ < 0) {
      temporary_ = UnusedNameBeside(path_);
      descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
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
  if (replacing_ && fsync(descriptor_) != 0) ThrowWriteError(path_);
  if (replacing_ && temporary_.empty()) {
    temporary_ = UnusedNameBeside(path_);
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      ThrowWriteError(path_);
    }
  }
  if (close(std::exchange(descriptor_, -1)) != 0) ThrowWriteError(path_);
  if (replacing_ && rename(temporary_.c_str(), path_.c_str()) != 0) ThrowWriteError(path_);
  temporary_.clear();
}

}  // namespace robam
