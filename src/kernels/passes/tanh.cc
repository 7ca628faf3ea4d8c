#include "kernels/passes/tanh.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/passes/tanh.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h, once for each target.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void TanhOfFloats(float* values, size_t count) {
  const hn::ScalableTag<float> d;
  const size_t lanes = hn::Lanes(d), whole = count - count % lanes;
  for (size_t i = 0; i < whole; i += lanes) {
    hn::StoreU(hn::Tanh(d, hn::LoadU(d, values + i)), d, values + i);
  }
  if (whole == count) return;
  float last[hn::MaxLanes(d)] = {};
  std::copy(values + whole, values + count, last);
  hn::StoreU(hn::Tanh(d, hn::LoadU(d, last)), d, last);
  std::copy_n(last, count - whole, values + whole);
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(TanhOfFloats);

void Tanh(std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(TanhOfFloats)(values.data(), values.size());
}

void Tanh(std::span<double> values) {
  for (double& value : values) value = std::tanh(value);
}

}  // namespace robam::kernels
#endif
