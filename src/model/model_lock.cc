#include "robam/model_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "robam/support/atomic_file.h"

namespace robam {
namespace {

bool IsOpenAs(const std::filesystem::path& path, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

void UnlockAndClose(int descriptor) {
  if (descriptor < 0) return;
  flock(descriptor, LOCK_UN);  // Closing is not enough while a copy of the descriptor is open.
  close(descriptor);
}

}  // namespace

// The locks of this process, oldest first. The mutex also guards their descriptors.
struct ModelLock::Registry {
  std::mutex mutex;
  std::vector<ModelLock*> locks;
};

ModelLock::Registry& ModelLock::AllLocks() {
  static Registry* const registry = [] {
    // A child's copies would let it end its parent's locks, or keep them after the parent's death.
    const auto disown = [] {
      for (ModelLock* lock : AllLocks().locks) close(std::exchange(lock->descriptor_, -1));
      AllLocks().locks.clear();
      AllLocks().mutex.unlock();
    };
    pthread_atfork([] { AllLocks().mutex.lock(); }, [] { AllLocks().mutex.unlock(); }, disown);
    return new Registry;  // Never destroyed, as a thread may still hold a lock at exit.
  }();
  return *registry;
}

ModelLock::ModelLock(const std::filesystem::path& path, const Progress& progress) {
  std::error_code unwritable;  // Saving says why.
  path_ = weakly_canonical(absolute(path, unwritable), unwritable);
  while (!TryLock()) {
    progress.Step(fmt::format("waiting for another edit of {}", path.string()), 0, 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

bool ModelLock::TryLock() {
  auto& [mutex, locks] = AllLocks();
  const std::lock_guard guard(mutex);
  // A thread that saves the model which it has locked must not wait for itself.
  const bool held = std::ranges::any_of(locks, [&](const ModelLock* lock) {
    return lock->thread_ == thread_ && IsOpenAs(path_, lock->descriptor_);
  });
  // NFS locks only what is open for writing. A file that cannot be is refused when it is saved.
  if (std::error_code absent; !held && is_regular_file(path_, absent)) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CLOEXEC);
  }
  if (descriptor_ >= 0) {
    // Other errors come from a file system without locks, where a model must still be saved.
    const bool busy = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // The last holder has put a new file under the name, if it saved.
    if (busy || !IsOpenAs(path_, descriptor_)) {
      close(std::exchange(descriptor_, -1));
      return false;
    }
  }
  locks.push_back(this);
  return true;
}

void ModelLock::Commit(AtomicFile& successor) {
  flock(successor.descriptor(), LOCK_EX | LOCK_NB);  // Before anyone can find it by its name.
  successor.Commit();
  if (std::error_code absent; !is_regular_file(path_, absent)) return;  // A pipe must be closed.

  auto& [mutex, locks] = AllLocks();
  const std::lock_guard guard(mutex);
  const auto outermost = std::ranges::find_if(locks, [&](const ModelLock* lock) {
    return lock->thread_ == thread_ && lock->path_ == path_;
  });
  if (outermost == locks.end()) return;
  const int copy = fcntl(successor.descriptor(), F_DUPFD_CLOEXEC, 0);
  if (copy < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot lock " + path_.string());
  }
  UnlockAndClose(std::exchange((*outermost)->descriptor_, copy));
}

void ModelLock::Release() {
  auto& [mutex, locks] = AllLocks();
  const std::lock_guard guard(mutex);
  std::erase(locks, this);
  UnlockAndClose(std::exchange(descriptor_, -1));
}

}  // namespace robam
