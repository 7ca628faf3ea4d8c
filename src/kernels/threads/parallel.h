#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

#include "robam/matrix.h"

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
// So may a StopScope.
void ParallelFor(size_t count, size_t chunk, const std::function<void(size_t, size_t)>& body,
                 const std::function<void(size_t)>& tick = {});

// Calls pass(row) for each row, on several threads.
template <typename Pass>
void ForEachRow(size_t rows, const Pass& pass) {
  ParallelFor(rows, 16, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) pass(row);
  });
}

// Likewise, and adds up what the calls return in the order of the rows.
template <typename Term>
double SumOverRows(size_t rows, const Term& term) {
  std::vector<double> terms(rows);
  ForEachRow(rows, [&](size_t row) { terms[row] = term(row); });
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

// Copies a Matrix or MatrixView into one of its shape, on several threads, converting each value.
template <typename Source, typename T>
void CopyRows(const Source& source, MatrixView<T> to) {
  ForEachRow(to.rows(),
             [&](size_t row) { std::ranges::copy(source.Row(row), to.Row(row).begin()); });
}

}  // namespace robam::kernels
