// Keeps two writers of one model file from losing each other's work.
#pragma once

#include <filesystem>
#include <thread>

#include "robam/runtime.h"

namespace robam {

class AtomicFile;

// Makes other threads and processes wait to lock or save the model at `path`, until this thread
// lets go, however often it saves meanwhile. Readers never wait.
//
//   const ModelLock lock(path);
//   SaveModel(AddPairs(LoadModel(path), more), path);
//
// The lock is flock(2) on the file itself, so it ends with the process and leaves nothing behind.
// A forked child has no share in it, and waits like any other process.
class ModelLock {
 public:
  // Waits its turn. Throws Interrupted.
  explicit ModelLock(const std::filesystem::path& path, const Progress& progress = {});
  ModelLock(const ModelLock&) = delete;
  ModelLock& operator=(const ModelLock&) = delete;
  ~ModelLock() { Release(); }

  // Commits the file that replaces the model, and moves the lock to it with no gap.
  void Commit(AtomicFile& successor);
  void Release();

 private:
  struct Registry;
  static Registry& AllLocks();
  bool TryLock();

  std::filesystem::path path_;  // With links followed.
  std::thread::id thread_ = std::this_thread::get_id();
  int descriptor_ = -1;  // None if there is no file yet, or an outer lock of this thread holds it.
};

}  // namespace robam
