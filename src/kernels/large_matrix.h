#pragma once

#include <sys/mman.h>

#include <cstdint>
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

}  // namespace robam::kernels
