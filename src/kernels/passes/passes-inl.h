// What the passes share. Included once for each of Highway's targets, hence the guard that toggles.
#if defined(ROBAM_KERNELS_PASSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ROBAM_KERNELS_PASSES_INL_H
#undef ROBAM_KERNELS_PASSES_INL_H
#else
#define ROBAM_KERNELS_PASSES_INL_H
#endif

#include <hwy/highway.h>

#include <limits>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Calls step(tag, place) for whole vectors of T, and then for the rest one lane at a time.
template <typename T, typename Step>
HWY_INLINE void ForEachVector(size_t count, const Step& step) {
  const hn::ScalableTag<T> d;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) step(d, i);
  for (; i < count; ++i) step(hn::CappedTag<T, 1>(), i);
}

// A sum in double precision that takes whole vectors and single lanes.
class Sum {
 public:
  // Written out, because a generated one would not be compiled for the target.
  HWY_INLINE Sum() : lanes_(hn::Zero(Whole())) {}

  template <typename D>
  HWY_INLINE void Add(D /*tag*/, hn::Vec<D> terms) {
    if constexpr (std::is_same_v<D, Whole>) {
      lanes_ = hn::Add(lanes_, terms);
    } else {
      rest_ += hn::GetLane(terms);
    }
  }
  HWY_INLINE double Total() const { return hn::GetLane(hn::SumOfLanes(Whole(), lanes_)) + rest_; }

 private:
  using Whole = hn::ScalableTag<double>;
  hn::Vec<Whole> lanes_;
  double rest_ = 0;
};

template <typename D>
HWY_INLINE hn::Vec<D> LoadAsDouble(D d, const float* from) {
  return hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>(), from));
}

template <typename D>
HWY_INLINE auto LoadAsInt32(D /*tag*/, const int8_t* from) {
  return hn::PromoteTo(hn::Rebind<int32_t, D>(), hn::LoadU(hn::Rebind<int8_t, D>(), from));
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
