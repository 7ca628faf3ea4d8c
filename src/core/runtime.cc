#include "robam/runtime.h"

#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "kernels/threads/stop_scope.h"

namespace robam {

std::string_view Version() { return ROBAM_VERSION; }

void SetThreads(int count) {
  constexpr int kMaxThreads = 1024;
  if (count < 0 || count > kMaxThreads) {
    Reject("threads is {}, but must be from 1 to {}, or 0 for one per core", count, kMaxThreads);
  }
  kernels::SetThreadCount(count);
}

int Threads() { return kernels::ThreadCount(); }

void RunStoppable(const std::function<bool()>& stop_requested, const std::function<void()>& work) {
  const kernels::StopScope scope(stop_requested);
  work();
}

}  // namespace robam
