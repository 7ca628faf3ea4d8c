// Threads, progress and cancellation.
#pragma once

#include <functional>
#include <string_view>

#include "robam/error.h"

namespace robam {

std::string_view Version();

// Sets the number of threads for the whole process; 0, the default, means one per usable core,
// within any CPU quota. No result depends on it.
void SetThreads(int count);
int Threads();

// How long work talks to its caller. Callbacks may be empty, and run on the calling thread.
struct Progress {
  // `done` of at most `total` steps of the named stage are finished.
  std::function<void(std::string_view stage, double done, double total)> on_step;
  std::function<bool()> stop_requested;

  // For work that can return its best result so far: false once it should.
  [[nodiscard]] bool Continue(std::string_view stage, double done, double total) const {
    if (on_step) on_step(stage, done, total);
    return !(stop_requested && stop_requested());
  }
  // For work that has no partial result: throws Interrupted instead.
  void Step(std::string_view stage, double done, double total) const {
    if (!Continue(stage, done, total)) throw Interrupted();
  }
};

// Lets `stop_requested` also reach into the products and factorisations of `work`, which then throw
// Interrupted. An empty one shields `work` from that of an outer call.
void RunStoppable(const std::function<bool()>& stop_requested, const std::function<void()>& work);

}  // namespace robam
