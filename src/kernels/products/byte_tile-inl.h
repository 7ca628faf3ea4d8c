// The inner loop of every product of bytes.
// Included once for each of Highway's targets, hence the guard that toggles.
#if defined(ROBAM_KERNELS_BYTE_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ROBAM_KERNELS_BYTE_TILE_INL_H
#undef ROBAM_KERNELS_BYTE_TILE_INL_H
#else
#define ROBAM_KERNELS_BYTE_TILE_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "kernels/products/byte_product.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::ScalableTag<int32_t>;
using WordVector = hn::Vec<Words>;

// What keeps the 16-bit sums of processors without VNNI from overflowing.
enum class ByteRange {
  kTiny,      // No product of two bytes exceeds 255 in size.
  kSevenBit,  // No unsigned byte exceeds 127.
};

// AddQuadProducts adds to each lane of `sum` the four products of the bytes in that lane; Highway
// 1.0 has no such operation. After at most kInputsPerRun inputs, Total() must finish the sum.
// Newer targets have lower numbers, and all the instructions of the older ones.
#if HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3_DL && HWY_TARGET <= HWY_SSE4
inline constexpr bool kHasByteInstructions = true;

// With tiny products a lane holds two sums of 16 bits, and a step adds at most 510 to each.
template <ByteRange kRange>
constexpr size_t kInputsPerRun = kRange == ByteRange::kTiny ? 4 * (INT16_MAX / 510) : 1 << 30;

#if HWY_TARGET <= HWY_AVX3
#define ROBAM_X86(name) _mm512_##name
#elif HWY_TARGET <= HWY_AVX2
#define ROBAM_X86(name) _mm256_##name
#else
#define ROBAM_X86(name) _mm_##name
#endif
HWY_INLINE WordVector AddHalves(WordVector sum) {
  return {ROBAM_X86(madd_epi16)(sum.raw, ROBAM_X86(set1_epi16)(1))};
}

template <ByteRange kRange>
HWY_INLINE void AddQuadProducts(WordVector unsigned_bytes, WordVector signed_bytes,
                                WordVector& sum) {
  const auto halves = ROBAM_X86(maddubs_epi16)(unsigned_bytes.raw, signed_bytes.raw);
  if constexpr (kRange == ByteRange::kTiny) {
    sum.raw = ROBAM_X86(add_epi16)(sum.raw, halves);
  } else {
    sum = hn::Add(sum, AddHalves({halves}));
  }
}
#undef ROBAM_X86

template <ByteRange kRange>
HWY_INLINE WordVector Total(WordVector sum) {
  return kRange == ByteRange::kTiny ? AddHalves(sum) : sum;
}
#else
inline constexpr bool kHasByteInstructions = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL;

template <ByteRange kRange>
constexpr size_t kInputsPerRun = 1 << 30;

template <ByteRange kRange>
HWY_INLINE void AddQuadProducts(WordVector unsigned_bytes, WordVector signed_bytes,
                                WordVector& sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(unsigned_bytes.raw), "v"(signed_bytes.raw));
#else
  for (int shift = 0; shift < 32; shift += 8) {
    const auto left = hn::And(hn::ShiftRightSame(unsigned_bytes, shift), hn::Set(Words(), 255));
    const auto right = hn::ShiftRight<24>(hn::ShiftLeftSame(signed_bytes, 24 - shift));
    sum = hn::Add(sum, hn::Mul(left, right));
  }
#endif
}

template <ByteRange kRange>
HWY_INLINE WordVector Total(WordVector sum) {
  return sum;
}
#endif

inline constexpr size_t kByteTileVectors = HWY_TARGET <= HWY_AVX3 ? 4 : 2;

// tile += rows[0, kRows) x panel, each of them kPanelWidth wide, for one run of inputs.
template <ByteRange kRange, size_t kRows>
void AddByteTile(MatrixView<const uint8_t> rows, const int8_t* HWY_RESTRICT panel,
                 int32_t* HWY_RESTRICT tile) {
  if constexpr (kRows > 1) {
    if (rows.rows() < kRows) return AddByteTile<kRange, kRows - 1>(rows, panel, tile);
  }
  const Words d;
  const size_t lanes = hn::Lanes(d);
  for (size_t first = 0; first < kPanelWidth; first += kByteTileVectors * lanes) {
    WordVector sums[kRows * kByteTileVectors];
#pragma GCC unroll 24
    for (auto& sum : sums) sum = hn::Zero(d);
    for (size_t in = 0; in < rows.cols(); in += 4) {
      const auto* quads = reinterpret_cast<const int32_t*>(panel + in * kPanelWidth) + first;
      WordVector weights[kByteTileVectors];
#pragma GCC unroll 4
      for (size_t v = 0; v < kByteTileVectors; ++v) weights[v] = hn::LoadU(d, quads + v * lanes);
#pragma GCC unroll 6
      for (size_t row = 0; row < kRows; ++row) {
        int32_t quad;
        std::memcpy(&quad, &rows(row, in), sizeof quad);
        const WordVector values = hn::Set(d, quad);
#pragma GCC unroll 4
        for (size_t v = 0; v < kByteTileVectors; ++v) {
          AddQuadProducts<kRange>(values, weights[v], sums[row * kByteTileVectors + v]);
        }
      }
    }
#pragma GCC unroll 24
    for (size_t i = 0; i < kRows * kByteTileVectors; ++i) {
      int32_t* to =
          tile + i / kByteTileVectors * kPanelWidth + first + i % kByteTileVectors * lanes;
      hn::StoreU(hn::Add(hn::LoadU(d, to), Total<kRange>(sums[i])), d, to);
    }
  }
}

// Calls take(row, column, sums) with the kPanelWidth values of bytes x weights that start there,
// for every row and panel. The rows must be padded to a multiple of four. Sums may wrap round.
template <ByteRange kRange, typename Take>
HWY_INLINE void VisitByteProduct(MatrixView<const uint8_t> bytes, const PackedBytes& weights,
                                 const Take& take) {
  constexpr size_t kRun = kInputsPerRun<kRange>;
  const size_t lanes = hn::Lanes(Words());
  for (size_t panel = 0; panel < weights.panels(); ++panel) {
    for (size_t first = 0; first < bytes.rows(); first += kTileRows) {
      const size_t count = std::min(kTileRows, bytes.rows() - first);
      HWY_ALIGN int32_t tile[kTileRows * kPanelWidth];
#pragma GCC unroll 24
      for (size_t i = 0; i < kTileRows * kPanelWidth; i += lanes) {
        hn::Store(hn::Zero(Words()), Words(), tile + i);
      }
      for (size_t in = 0; in < bytes.cols(); in += kRun) {
        AddByteTile<kRange, kTileRows>(
            bytes.Rows(first, count).Columns(in, std::min(kRun, bytes.cols() - in)),
            weights.Panel(panel) + in * kPanelWidth, tile);
      }
      for (size_t row = 0; row < count; ++row) {
        take(first + row, panel * kPanelWidth, tile + row * kPanelWidth);
      }
    }
  }
}

inline Matrix<uint8_t> BytesFor(MatrixView<const float> rows) {
  return {rows.rows(), (rows.cols() + 3) / 4 * 4};
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
