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

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
