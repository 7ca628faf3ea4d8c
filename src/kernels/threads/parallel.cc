#include "kernels/threads/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <limits>
#include <mutex>
#include <utility>

#include "kernels/threads/control_groups.h"
#include "kernels/threads/stop_scope.h"
#include "kernels/threads/thread_pool.h"

namespace robam::kernels {
namespace {

std::atomic<int> requested_threads = 0;
thread_local bool inside_parallel_body = false;

int UsableCores() {
  cpu_set_t cores;
  const double allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  // Threads beyond a quota would spend it early in each period, and then all be held back.
  return static_cast<int>(std::min(allowed, std::ceil(ReadGroupLimits().cores)));
}

}  // namespace

void SetThreadCount(int count) { requested_threads = count; }

int ThreadCount() {
  static const int cores = UsableCores();
  const int requested = requested_threads;
  return requested > 0 ? requested : cores;
}

int AvailableThreads() { return inside_parallel_body ? 1 : ThreadCount(); }

void ParallelFor(size_t count, size_t chunk, const std::function<void(size_t, size_t)>& body,
                 const std::function<void(size_t)>& tick) {
  const size_t ranges = (count + chunk - 1) / chunk;
  const size_t threads = std::min<size_t>(AvailableThreads(), ranges);

  std::atomic<size_t> next_range = 0, items_done = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  size_t failed_range = std::numeric_limits<size_t>::max();

  StopScope* const scope = StopScope::Current();
  const auto work = [&](bool is_caller) {
    StopScope* const own_scope = std::exchange(StopScope::Current(), scope);
    const bool was_inside = inside_parallel_body;
    inside_parallel_body = was_inside || threads > 1;
    for (size_t range = next_range++; range < ranges; range = next_range++) {
      try {
        const size_t begin = range * chunk, end = std::min(count, begin + chunk);
        StopScope::ThrowIfStopped();
        body(begin, end);
        items_done += end - begin;
        if (is_caller && tick) tick(items_done);
      } catch (...) {
        next_range = ranges;
        const std::lock_guard lock(failure_mutex);
        if (range < failed_range) {
          failed_range = range;
          failure = std::current_exception();
        }
      }
    }
    inside_parallel_body = was_inside;
    StopScope::Current() = own_scope;
  };

  if (threads > 1) {
    RunWithHelpers(threads - 1, std::ref(work));
  } else {
    work(true);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace robam::kernels
