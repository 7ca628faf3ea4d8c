#include "robam/support/atomic_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>
#include <tuple>

#include "core/printable.h"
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

void RequireSameKind(const std::filesystem::path& path, FileKind kind) {
  std::error_code not_a_file;
  if (file_size(path, not_a_file) == 0 || not_a_file) return;
  if (HoldsModel(path) == (kind == FileKind::kModel)) return;
  Reject("{} {}, so it is not replaced. Choose another name, or delete it first", path.string(),
         kind == FileKind::kModel ? "exists and is not a robam model" : "is a robam model");
}

// Each step may be denied. Only root can give a file away, but any member can keep its group.
void CopyAccess(const std::filesystem::path& path, const struct stat& old, int descriptor) {
  mode_t mode = old.st_mode & 0777;
  // A group that is new to the file gets what everyone had.
  if (fchown(descriptor, -1, old.st_gid) != 0) mode = (mode & 0707) | (mode & 07) << 3;
  constexpr const char* kAccessList = "system.posix_acl_access";
  fremovexattr(descriptor, kAccessList);  // The folder's default.
  fchmod(descriptor, mode);
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(path.c_str(), kAccessList, list.data(), list.size());
  if (size > 0) fsetxattr(descriptor, kAccessList, list.data(), size, 0);
  std::ignore = fchown(descriptor, old.st_uid, -1);
}

}  // namespace

bool HoldsModel(const std::filesystem::path& path) {
  std::error_code not_a_file;
  const uintmax_t size = file_size(path, not_a_file);
  if (not_a_file) return false;
  // The header is searched and not parsed, so that a damaged model can be trained again.
  constexpr uintmax_t kLongestHeader = 100'000'000;
  std::ifstream file(path, std::ios::binary);
  uint64_t length = 0;
  file.read(reinterpret_cast<char*>(&length), sizeof length);
  std::string header(file.peek() == '{' ? std::min({length, size, kLongestHeader}) : 0, ' ');
  file.read(header.data(), std::ssize(header));
  return header.find("\"robam_format\"") != std::string::npos;
}

void RequireWritableFolder(const std::filesystem::path& folder) {
  if (folder.empty()) Reject("the name of the folder to write is empty. For this one, give a dot");
  std::filesystem::path nearest = absolute(folder);
  std::error_code ignored;
  while (!exists(symlink_status(nearest, ignored)) && nearest.has_relative_path()) {
    nearest = nearest.parent_path();
  }
  if (is_directory(nearest, ignored) && access(nearest.c_str(), W_OK | X_OK) == 0) return;
  Reject("cannot write into {}: {} is not a writable folder. Choose another place",
         Printable(folder.string()), Printable(nearest.string()));
}

AtomicFile::AtomicFile(const std::filesystem::path& path, FileKind kind)
    : path_(path), kind_(kind) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (exists ? access(path.c_str(), R_OK | W_OK) == 0
                    : errno == ENOENT && path.has_filename()) {
    RequireSameKind(path, kind);
    if (exists) path_ = std::filesystem::canonical(path);
    replacing_ = true;
    const mode_t mode = exists ? 0600 : 0666;
    // A file with no name vanishes even if we are killed. Some file systems, NFS among them, cannot
    // make one.
    descriptor_ = open((path_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    if (descriptor_ < 0) {
      temporary_ = UnusedNameBeside(path_);
      descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (descriptor_ >= 0 && exists) CopyAccess(path_, old, descriptor_);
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
  if (!replacing_) return;
  if (fsync(descriptor_) != 0) ThrowWriteError(path_);
  RequireSameKind(path_, kind_);
  if (temporary_.empty()) {
    temporary_ = UnusedNameBeside(path_);
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      ThrowWriteError(path_);
    }
  }
  if (rename(temporary_.c_str(), path_.c_str()) != 0) ThrowWriteError(path_);
  temporary_.clear();
  replacing_ = false;
}

}  // namespace robam
