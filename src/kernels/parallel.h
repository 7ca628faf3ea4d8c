#pragma once

#include <cstddef>
#include <functional>

namespace robam::kernels {

// 0 means one thread per usable core.
void SetThreadCount(int count);
int ThreadCount();
// How many a ParallelFor from here could use: 1 inside the body of another.
int AvailableThreads();

// Calls body(begin, end) on consecutive ranges of `chunk` items that cover [0, count).
//
// The ranges do not depend on the number of threads, so neither does a result that is built per
// range and combined in order. A call from inside a body runs on that body's thread. If bodies
// throw, the exception of the earliest range is rethrown.
//
// `tick(items done)`, if given, runs on the calling thread between ranges; it may throw to stop.
void ParallelFor(size_t count, size_t chunk, const std::function<void(size_t, size_t)>& body,
                 const std::function<void(size_t)>& tick = {});

}  // namespace robam::kernels
