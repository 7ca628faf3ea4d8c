// Included once for each of Highway's targets, hence the guard that toggles.
#if defined(ROBAM_KERNELS_MASK_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ROBAM_KERNELS_MASK_BITS_INL_H
#undef ROBAM_KERNELS_MASK_BITS_INL_H
#else
#define ROBAM_KERNELS_MASK_BITS_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {

// One bit for each lane, the first lane lowest.
template <typename D, typename Mask>
HWY_INLINE uint64_t MaskBits(D d, Mask mask) {
  uint8_t bytes[8] = {};
  hwy::HWY_NAMESPACE::StoreMaskBits(d, mask, bytes);
  uint64_t bits;
  std::memcpy(&bits, bytes, sizeof bits);
  return bits;
}

// The same, from bit `first` of a word that is zero there. A store is cheaper than a shift and an
// or.
template <typename D, typename Mask>
HWY_INLINE void PutMaskBits(D d, Mask mask, size_t first, uint64_t* word) {
  constexpr size_t kLanes = hwy::HWY_NAMESPACE::MaxLanes(D());
  const uint64_t bits = MaskBits(d, mask);
  if constexpr (kLanes % 8 == 0) {
    std::memcpy(reinterpret_cast<uint8_t*>(word) + first / 8, &bits, kLanes / 8);
  } else {
    *word |= bits << first;
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
