#include "kernels/symbols/symbol_tables.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/symbols/symbol_tables.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kLevelBlock = 32;  // Patterns.
using SumTag = hn::CappedTag<uint64_t, 8>;
using Octets = hn::Vec<SumTag>;

// For each lane, the sum of the differences of its eight bytes.
HWY_INLINE Octets SumsOfDifferences(Octets x, Octets y) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return Octets{_mm512_sad_epu8(x.raw, y.raw)};
#elif HWY_TARGET == HWY_AVX2
  return Octets{_mm256_sad_epu8(x.raw, y.raw)};
#elif HWY_TARGET == HWY_SCALAR
  int sum = 0;
  for (int at = 0; at < 64; at += 8)
    sum += std::abs(static_cast<uint8_t>(x.raw >> at) - static_cast<uint8_t>(y.raw >> at));
  return Octets(sum);
#else
  const hn::Repartition<uint8_t, SumTag> bytes;
  const auto left = hn::BitCast(bytes, x), right = hn::BitCast(bytes, y);
  return hn::SumsOf8(hn::Or(hn::SaturatedSub(left, right), hn::SaturatedSub(right, left)));
#endif
}

template <size_t kCues, bool kMasked>
HWY_INLINE void SumBlock(const uint64_t* block, MatrixView<const uint8_t> cues,
                         MatrixView<const uint8_t> known, size_t cue,
                         uint64_t (*totals)[kLevelBlock]) {
  constexpr size_t kVectors = 4;
  const SumTag d;
  const size_t lanes = hn::Lanes(d);
  const auto octet_of = [&](MatrixView<const uint8_t> rows, size_t row, size_t octet) HWY_ATTR {
    uint64_t eight;
    std::memcpy(&eight, &rows(row, 8 * octet), 8);
    return hn::Set(d, eight);
  };
  for (size_t first = 0; first < kLevelBlock; first += kVectors * lanes) {
    Octets sums[kCues * kVectors];
#pragma GCC unroll 16
    for (Octets& sum : sums) sum = hn::Zero(d);
    for (size_t octet = 0; octet < cues.cols() / 8; ++octet) {
#pragma GCC unroll 16
      for (size_t i = 0; i < kCues * kVectors; ++i) {
        Octets stored = hn::Load(d, block + octet * kLevelBlock + first + i % kVectors * lanes);
        if (kMasked) stored = hn::And(stored, octet_of(known, cue + i / kVectors, octet));
        sums[i] =
            hn::Add(sums[i], SumsOfDifferences(stored, octet_of(cues, cue + i / kVectors, octet)));
      }
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kCues * kVectors; ++i)
      hn::StoreU(sums[i], d, totals[i / kVectors] + first + i % kVectors * lanes);
  }
}

void SumLevelTable(const uint8_t* blocks, int factor, MatrixView<const uint8_t> cues,
                   MatrixView<const uint8_t> known, const double* bases, MatrixView<float> out) {
  constexpr size_t kTogether = HWY_TARGET <= HWY_AVX3 ? 4 : 2;  // They share each load.
  uint64_t totals[kTogether][kLevelBlock];
  for (size_t first = 0; first < out.cols(); first += kLevelBlock) {
    const auto* block = reinterpret_cast<const uint64_t*>(blocks + first * cues.cols());
    for (size_t cue = 0, count = 0; cue < cues.rows(); cue += count) {
      count = cue + kTogether <= cues.rows() ? kTogether : 1;
      if (known.empty()) {
        count > 1 ? SumBlock<kTogether, false>(block, cues, known, cue, totals)
                  : SumBlock<1, false>(block, cues, known, cue, totals);
      } else {
        count > 1 ? SumBlock<kTogether, true>(block, cues, known, cue, totals)
                  : SumBlock<1, true>(block, cues, known, cue, totals);
      }
      for (size_t i = 0; i < count; ++i) {
        float* HWY_RESTRICT to = &out(cue + i, first);
        // Dividing, unlike multiplying by the inverse, keeps a whole number whole.
        for (size_t p = 0, end = std::min(kLevelBlock, out.cols() - first); p < end; ++p)
          to[p] = bases[cue + i] + static_cast<double>(totals[i][p]) / factor;
      }
    }
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(SumLevelTable);

// A block holds the first eight bytes of each of its patterns, then the second eight, and so on.
LevelTable::LevelTable(MatrixView<const uint8_t> patterns, int top)
    : octets_((patterns.cols() + 7) / 8), factor_(255 / top) {
  constexpr size_t kBlock = HWY_NAMESPACE::kLevelBlock;
  blocks_.resize((patterns.rows() + kBlock - 1) / kBlock * kBlock * row_bytes());
  for (size_t p = 0; p < patterns.rows(); ++p) {
    uint8_t* to = &blocks_[(p - p % kBlock) * row_bytes() + p % kBlock * 8];
    for (size_t k = 0; k < patterns.cols(); ++k)
      to[k / 8 * 8 * kBlock + k % 8] = patterns(p, k) * factor_;
  }
}

void LevelTable::Distances(MatrixView<const uint8_t> cues, MatrixView<const uint8_t> known,
                           std::span<const double> bases, MatrixView<float> distances) const {
  HWY_DYNAMIC_DISPATCH(SumLevelTable)
  (blocks_.data(), factor_, cues, known, bases.data(), distances);
}

}  // namespace robam::kernels
#endif
