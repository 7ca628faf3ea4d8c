#pragma once

#include <cstddef>
#include <functional>

namespace robam::kernels {

// Calls work(true) here, and work(false) on up to `helpers` other threads, and returns when all of
// those calls have. Helpers that are late or cannot be started are left out, so the caller's own
// call must be able to do everything. `work` must not throw. Concurrent calls are safe, and so are
// calls in a forked child.
void RunWithHelpers(size_t helpers, const std::function<void(bool is_caller)>& work);

}  // namespace robam::kernels
