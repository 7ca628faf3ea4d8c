#include "kernels/threads/stop_scope.h"

#include "robam/error.h"

namespace robam::kernels {

StopScope::StopScope(std::function<bool()> stop_requested)
    : stop_requested_(std::move(stop_requested)) {
  current_ = stop_requested_ ? this : nullptr;
}

void StopScope::Poll() {
  constexpr std::chrono::milliseconds kInterval(50), kGrace(300);
  const Clock::time_point now = Clock::now();
  if (requested_) {
    stopped_ = now - *requested_ >= kGrace;
  } else if (now - last_poll_ >= kInterval) {
    last_poll_ = now;
    if (stop_requested_()) requested_ = now;
  }
}

bool StopScope::Stopped() noexcept {
  StopScope* const scope = current_;
  if (scope == nullptr) return false;
  try {
    if (!scope->stopped_ && scope->owner_ == std::this_thread::get_id()) scope->Poll();
  } catch (...) {
    // The caller may be waiting for helpers that use its stack, so it cannot unwind from here.
    scope->stopped_ = true;
  }
  return scope->stopped_;
}

void StopScope::ThrowIfStopped() {
  if (Stopped()) throw Interrupted();
}

}  // namespace robam::kernels
