// An epoch of training makes dozens of parallel calls of a few hundred microseconds, and starting
// or waking a thread takes a good part of that. So helpers stay awake briefly between calls, then
// sleep, and end once they have been idle for a while.
#include "kernels/threads/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "kernels/threads/stop_scope.h"

namespace robam::kernels {
namespace {

constexpr std::chrono::microseconds kTimeAwake{200};
constexpr std::chrono::milliseconds kTimeAsleep{50};

template <typename Condition>
void StayAwakeUntil(const Condition& met) {
  const auto deadline = std::chrono::steady_clock::now() + kTimeAwake;
  while (!met() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

// Linux may queue a new thread behind its parent for milliseconds, while another core is idle. So
// it is pushed off this core, and may then run anywhere again.
void DetachElsewhere(std::thread thread) {
  cpu_set_t allowed;
  if (const int here = sched_getcpu();
      here >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    cpu_set_t others = allowed;
    CPU_CLR(here, &others);
    pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
    pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
  }
  thread.detach();
}

class HelperPool {
 public:
  void Run(size_t helpers, const std::function<void(bool)>& work) {
    Job job{work};
    Offer(job, helpers);
    work(true);
    std::unique_lock lock(mutex_);
    std::erase(places_, &job);
    any_place_ = !places_.empty();
    lock.unlock();
    StayAwakeUntil([&] { return job.running == 0; });
    lock.lock();
    while (!finished_.wait_for(lock, kTimeAsleep, [&] { return job.running == 0; })) {
      // Only this thread can learn of a request to stop, which the helpers then see.
      lock.unlock();
      StopScope::Stopped();
      lock.lock();
    }
  }

 private:
  struct Job {
    const std::function<void(bool)>& work;
    std::atomic<size_t> running = 0;
  };

  void Offer(Job& job, size_t helpers) {
    {
      const std::lock_guard lock(mutex_);
      places_.insert(places_.end(), helpers, &job);
      try {
        for (; idle_ < places_.size(); ++idle_)
          DetachElsewhere(std::thread(&HelperPool::Help, this));
      } catch (const std::exception&) {
        // The system has no more threads to give. Those that started share the work.
      }
    }
    any_place_ = true;
    offered_.notify_all();
  }

  void Help() {
    while (true) {
      StayAwakeUntil([&] { return any_place_.load(); });
      std::unique_lock lock(mutex_);
      const bool wanted = offered_.wait_for(lock, kTimeAsleep, [&] { return !places_.empty(); });
      --idle_;
      if (!wanted) return;
      Job& job = *places_.back();
      places_.pop_back();
      any_place_ = !places_.empty();
      ++job.running;
      lock.unlock();
      job.work(false);
      lock.lock();
      ++idle_;
      --job.running;
      lock.unlock();
      finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable offered_, finished_;
  std::vector<Job*> places_;  // A job stands here once for each helper that it still wants.
  std::atomic<bool> any_place_ = false;  // A hint that can be read without the lock.
  size_t idle_ = 0;
};

// Never destroyed, since helpers may outlive main(). A forked child has none of them and may have
// inherited a held lock, so it starts afresh.
HelperPool* helper_pool = nullptr;
void StartHelperPool() { helper_pool = new HelperPool; }

}  // namespace

void RunWithHelpers(size_t helpers, const std::function<void(bool)>& work) {
  static std::once_flag once;
  std::call_once(once, [] {
    StartHelperPool();
    pthread_atfork(nullptr, nullptr, StartHelperPool);
  });
  helper_pool->Run(helpers, work);
}

}  // namespace robam::kernels
