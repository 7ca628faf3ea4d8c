#pragma once

#include <mutex>

#include "kernels/products/row_product.h"
#include "robam/limits.h"

namespace robam {

// Weights that are packed when first used, since most runs need only some directions and types.
template <typename T, typename Packed = kernels::PackedMatrix<T>>
class LazyPacked {
 public:
  // Every call must pass the same arguments.
  template <typename Source>
  const Packed& Get(const Source& weights, bool transposed) {
    const std::lock_guard lock(mutex_);
    if (packed_.inputs() == 0) {
      RequireMemory(1.0 * weights.rows() * weights.cols() * sizeof(T), "a copy of the weights");
      packed_ = {weights, transposed};
    }
    return packed_;
  }

 private:
  std::mutex mutex_;
  Packed packed_;
};

}  // namespace robam
