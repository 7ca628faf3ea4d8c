// Lets a request to stop reach into products and factorisations, which report no progress.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <thread>

namespace robam::kernels {

// While one lives, ParallelFor and the factorisations that its thread calls throw Interrupted once
// a request to stop has stood for a moment. Short steps so finish, and their caller can still stop
// at a point of its own choice.
class StopScope {
 public:
  // `stop_requested` may be empty, and is called on this thread alone.
  explicit StopScope(std::function<bool()> stop_requested);
  StopScope(const StopScope&) = delete;
  ~StopScope() { current_ = outer_; }

  // The innermost of this thread. ParallelFor lends it to its helpers.
  static StopScope*& Current() { return current_; }
  // Whether the work of the current scope must end.
  static bool Stopped() noexcept;
  static void ThrowIfStopped();

 private:
  using Clock = std::chrono::steady_clock;
  void Poll();

  static inline thread_local StopScope* current_ = nullptr;
  StopScope* outer_ = current_;
  std::function<bool()> stop_requested_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point last_poll_ = Clock::now();
  std::optional<Clock::time_point> requested_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace robam::kernels
