#include "kernels/passes/adam.h"

#include <cassert>
#include <cmath>

#include "kernels/threads/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/passes/adam.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void AdamOfFloats(std::span<float> weights, const float* gradient, float* mean, float* square,
                  float mean_decay, float square_decay, float rate, float epsilon) {
  const auto step = [&](auto d, size_t i) HWY_ATTR {
    // The tiny term keeps the means of a zero gradient from decaying into slow subnormals.
    const auto g = hn::Add(hn::LoadU(d, gradient + i), hn::Set(d, 1e-18F));
    const auto g2 = hn::Mul(g, g);
    const auto m = hn::MulAdd(hn::Set(d, mean_decay), hn::Sub(hn::LoadU(d, mean + i), g), g);
    const auto v = hn::MulAdd(hn::Set(d, square_decay), hn::Sub(hn::LoadU(d, square + i), g2), g2);
    hn::StoreU(m, d, mean + i);
    hn::StoreU(v, d, square + i);
    const auto direction = hn::Div(m, hn::Add(hn::Sqrt(v), hn::Set(d, epsilon)));
    float* const weight = weights.data() + i;
    hn::StoreU(hn::NegMulAdd(hn::Set(d, rate), direction, hn::LoadU(d, weight)), d, weight);
  };
  const hn::ScalableTag<float> d;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= weights.size(); i += hn::Lanes(d)) step(d, i);
  for (; i < weights.size(); ++i) step(hn::CappedTag<float, 1>(), i);
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(AdamOfFloats);

void Adam::Step(std::span<float> weights, std::span<const float> gradient, double rate) {
  assert(weights.size() == mean_.size() && gradient.size() == mean_.size());
  constexpr double kMeanDecay = 0.9, kEpsilon = 1e-8;
  ++steps_;
  // The bias corrections move out of the loop, into the rate and epsilon.
  const double root_share = std::sqrt(1 - std::pow(square_decay_, steps_));
  const double corrected_rate = rate * root_share / (1 - std::pow(kMeanDecay, steps_));
  ParallelFor(weights.size(), size_t{1} << 15, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(AdamOfFloats)
    (weights.subspan(begin, end - begin), &gradient[begin], &mean_[begin], &square_[begin],
     kMeanDecay, square_decay_, corrected_rate, kEpsilon * root_share);
  });
}

}  // namespace robam::kernels
#endif
