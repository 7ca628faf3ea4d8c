#include "kernels/bits/bit_counts.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bits/bit_counts.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {

int64_t CountWordOnes(std::span<const uint64_t> bits) {
  int64_t count = 0;
  for (const uint64_t word : bits) count += hwy::PopCount(word);
  return count;
}

int64_t CountWordsDiffering(std::span<const uint64_t> bits, const uint64_t* others,
                            const uint64_t* known) {
  int64_t count = 0;
  // As one loop this becomes a masked load from address 0, which takes ten times as long.
  if (known == nullptr) {
    for (size_t i = 0; i < bits.size(); ++i) count += hwy::PopCount(bits[i] ^ others[i]);
  } else {
    for (size_t i = 0; i < bits.size(); ++i)
      count += hwy::PopCount((bits[i] ^ others[i]) & known[i]);
  }
  return count;
}

void CountRowsDiffering(std::span<const uint64_t> bits, MatrixView<const uint64_t> others,
                        std::span<const uint32_t> rows, uint32_t* counts) {
  for (const uint32_t row : rows) hwy::Prefetch(&others(row, 0));
  for (const uint32_t row : rows) *counts++ = CountWordsDiffering(bits, &others(row, 0), nullptr);
}

int64_t CountWordChanges(std::span<const uint64_t> bits) {
  int64_t count = 0;
  for (uint64_t before = 0; const uint64_t word : bits) {
    count += hwy::PopCount(word ^ (word << 1 | before >> 63));
    before = word;
  }
  return count;
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(CountWordOnes);
HWY_EXPORT(CountWordsDiffering);
HWY_EXPORT(CountRowsDiffering);
HWY_EXPORT(CountWordChanges);

int64_t CountOnes(std::span<const uint64_t> bits) {
  return HWY_DYNAMIC_DISPATCH(CountWordOnes)(bits);
}

int64_t CountDiffering(std::span<const uint64_t> bits, std::span<const uint64_t> others,
                       std::span<const uint64_t> known) {
  return HWY_DYNAMIC_DISPATCH(CountWordsDiffering)(bits, others.data(),
                                                   known.empty() ? nullptr : known.data());
}

void CountDiffering(std::span<const uint64_t> bits, MatrixView<const uint64_t> others,
                    std::span<const uint32_t> rows, uint32_t* counts) {
  HWY_DYNAMIC_DISPATCH(CountRowsDiffering)(bits, others, rows, counts);
}

int64_t CountChanges(std::span<const uint64_t> bits) {
  return HWY_DYNAMIC_DISPATCH(CountWordChanges)(bits);
}

}  // namespace robam::kernels
#endif
