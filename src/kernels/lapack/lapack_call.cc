#include "kernels/lapack/lapack_call.h"

#include <cblas.h>
#include <lapacke.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <mutex>
#include <new>
#include <system_error>

#include "kernels/threads/stop_scope.h"

namespace robam::kernels {
namespace {

std::atomic<int> running_calls = 0, buffers_mapped = 0;
// The thread that is ending the process, once it has waited for the running calls.
std::atomic<std::thread::id> exiting_thread;

// OpenBLAS unmaps its buffers at exit, which would crash a call that is still running.
void AwaitRunningCalls() {
  exiting_thread = std::this_thread::get_id();
  while (running_calls > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

// OpenBLAS maps a buffer for each call that runs at once, keeps it, and retries for ever if the
// mapping fails. So the room is tried first, and a tiny call takes it before any workspace can.
void MapBlasBuffer() {
  constexpr size_t kBufferBytes = size_t{129} << 20;
  void* room =
      mmap(nullptr, kBufferBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) throw std::bad_alloc();
  munmap(room, kBufferBytes);
  double one = 1;
  LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', 1, &one, 1);
  ++buffers_mapped;
}

void CallHere(const std::function<void()>& call) {
  struct Running {
    int count = ++running_calls;
    ~Running() { --running_calls; }
  } const running;
  if (const std::thread::id exiting = exiting_thread;
      exiting != std::thread::id() && exiting != std::this_thread::get_id()) {
    --running_calls;
    while (true) pause();
  }
  if (running.count > buffers_mapped) MapBlasBuffer();
  call();
}

}  // namespace

void CallLapack(double flops, std::function<void()> call) {
  static std::once_flag once;
  std::call_once(once, [] {
    openblas_set_num_threads(1);  // Its own threads would change its rounding.
    std::atexit(AwaitRunningCalls);
    pthread_atfork(nullptr, nullptr, [] { running_calls = 0; });
  });
  StopScope::ThrowIfStopped();
  constexpr double kLongCallFlops = 1e9;
  if (flops < kLongCallFlops || StopScope::Current() == nullptr) return CallHere(call);

  const auto task =
      std::make_shared<std::packaged_task<void()>>([call = std::move(call)] { CallHere(call); });
  std::future<void> done = task->get_future();
  try {
    std::thread([task] { (*task)(); }).detach();
  } catch (const std::system_error&) {
    (*task)();  // The system has no more threads to give.
  }
  while (done.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
    StopScope::ThrowIfStopped();
  }
  done.get();
}

}  // namespace robam::kernels
