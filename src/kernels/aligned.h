#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "robam/matrix.h"

namespace robam::kernels {

// Starts each array on a cache line. A vector load that straddles two lines costs as much as two.
template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  CacheLineAllocator() = default;
  template <typename U>
  CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(operator new(count * sizeof(T), kLine)); }
  void deallocate(T* values, size_t /*count*/) { operator delete(values, kLine); }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <typename T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

// Room for one matrix after another, which spares allocating and clearing each.
template <typename T>
class MatrixRoom {
 public:
  // Its values are arbitrary, and the matrix taken before is no longer valid.
  MatrixView<T> Take(size_t rows, size_t cols) {
    if (values_.size() < rows * cols) values_ = AlignedVector<T>(rows * cols);
    return {values_.data(), rows, cols};
  }

 private:
  AlignedVector<T> values_;
};

}  // namespace robam::kernels
