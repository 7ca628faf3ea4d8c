#pragma once

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "robam/matrix.h"

namespace robam::kernels {

// A matrix of zeros on huge pages, where the system offers them. Faulting in a large result 4 kB at
// a time takes longer than looking up its contents.
template <typename T>
Matrix<T> LargeMatrix(size_t rows, size_t cols) {
  constexpr size_t kHugePage = size_t{1} << 21;
  std::vector<T> values;
  values.reserve(rows * cols);
  if (const size_t size = rows * cols * sizeof(T); size >= 2 * kHugePage) {
    char* const bytes = reinterpret_cast<char*>(values.data());
    const size_t skip = kHugePage - reinterpret_cast<uintptr_t>(bytes) % kHugePage;
    madvise(bytes + skip, (size - skip) / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  values.resize(rows * cols);
  return {rows, cols, std::move(values)};
}

// glibc hands freed memory back to the system above twice the largest block that it has seen freed,
// so every batch would fault its few megabytes in again. Freeing one untouched block raises that
// mark, as any large array would.
inline void KeepBatchMemory() {
  [[maybe_unused]] static const bool kRaised = [] {
    void* volatile block = std::malloc(size_t{8} << 20);
    std::free(block);
    return true;
  }();
}

// Between two stages of a job, so that the holes which one leaves do not add to the next one's
// peak.
inline void ReturnFreedMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace robam::kernels
