// Keeps two writers of one model file from losing each other's work.
#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>

#include "robam/runtime.h"

namespace robam {

// Throws InputError if `path` is a file that holds anything but a model, whole or damaged.
void RequireReplaceableByModel(const std::filesystem::path& path);

// Makes other threads and processes wait to lock or save the model at `path`, until this thread has
// saved it or let go. Readers never wait.
//
//   const ModelLock lock(path);
//   SaveModel(AddPairs(LoadModel(path), more), path);
//
// The lock is flock(2) on the file itself, so it ends with the process and leaves nothing behind.
class ModelLock {
 public:
  // Waits its turn. Throws as RequireReplaceableByModel does, and Interrupted.
  explicit ModelLock(const std::filesystem::path& path, const Progress& progress = {});
  ModelLock(const ModelLock&) = delete;
  ModelLock& operator=(const ModelLock&) = delete;
  ~ModelLock() { Release(); }

  // Call it on the thread that took the lock.
  void Release();

 private:
  bool TryLock(const std::filesystem::path& path);

  int descriptor_ = -1;
  std::pair<uint64_t, uint64_t> file_;  // Device and inode.
};

}  // namespace robam
