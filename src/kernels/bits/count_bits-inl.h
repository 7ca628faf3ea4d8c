// Counts the bits in which a few cues differ from a block of patterns. The layout of a block suits
// the target's way of counting. Included once for each target, hence the guard that toggles.
#if defined(ROBAM_KERNELS_COUNT_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ROBAM_KERNELS_COUNT_BITS_INL_H
#undef ROBAM_KERNELS_COUNT_BITS_INL_H
#else
#define ROBAM_KERNELS_COUNT_BITS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "robam/matrix.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBlockPatterns = 64;
using BitCount = int32_t;

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4

// These targets cannot count the bits of a vector, but can look up 16 bytes in one instruction. So
// four bits of a cue choose a table, which gives their distance from any four bits of a pattern.
constexpr size_t kCuesTogether = 4;  // They share each load of the patterns.
using BlockUnit = uint8_t;

// Entry 256 known + 16 cue + pattern, each of the three being four bits.
alignas(64) inline constexpr auto kNibbleDistances = [] {
  std::array<uint8_t, 4096> distances{};
  for (unsigned i = 0; i < distances.size(); ++i) {
    distances[i] = std::popcount((i >> 8) & ((i >> 4) ^ i));
  }
  return distances;
}();

class CueGroup {
 public:
  // `known` is empty if every bit is known.
  void Load(MatrixView<const uint64_t> cues, MatrixView<const uint64_t> known) {
    bytes_ = 8 * cues.cols();
    tables_.resize(2 * bytes_ * cues.rows());
    for (size_t cue = 0; cue < cues.rows(); ++cue) {
      const auto* HWY_RESTRICT values = reinterpret_cast<const uint8_t*>(&cues(cue, 0));
      const auto* HWY_RESTRICT masks =
          known.empty() ? nullptr : reinterpret_cast<const uint8_t*>(&known(cue, 0));
      uint16_t* HWY_RESTRICT to = &tables_[2 * bytes_ * cue];
      for (size_t i = 0, bytes = bytes_; i < bytes; ++i) {
        const uint8_t mask = masks != nullptr ? masks[i] : 0xff;
        to[2 * i] = 256 * (mask & 15) + 16 * (values[i] & 15);
        to[2 * i + 1] = 256 * (mask >> 4) + 16 * (values[i] >> 4);
      }
    }
  }

  // For kCues of the cues, from `cue` on, over the first `quads` runs of four bytes.
  template <size_t kCues>
  HWY_INLINE void Count(size_t cue, const BlockUnit* block, size_t quads,
                        BitCount (&counts)[kCues][kBlockPatterns]) const {
    constexpr size_t kRun = 255 / 8;  // The bytes whose count fits in a byte.
    std::fill_n(counts[0], kCues * kBlockPatterns, 0);
    for (size_t begin = 0; begin < 4 * quads; begin += kRun) {
      alignas(64) uint8_t run[kCues][kBlockPatterns];
      CountRun<kCues>(cue, block, begin, std::min(4 * quads, begin + kRun), run);
      const hn::ScalableTag<BitCount> d;
      const hn::Rebind<uint8_t, decltype(d)> narrow;
      for (size_t i = 0; i < kCues; ++i) {
#pragma GCC unroll 16
        for (size_t p = 0; p < kBlockPatterns; p += hn::Lanes(d)) {
          const auto more = hn::PromoteTo(d, hn::Load(narrow, &run[i][p]));
          hn::StoreU(hn::Add(hn::LoadU(d, &counts[i][p]), more), d, &counts[i][p]);
        }
      }
    }
  }

 private:
  template <size_t kCues>
  HWY_INLINE void CountRun(size_t cue, const BlockUnit* block, size_t begin, size_t end,
                           uint8_t (&counts)[kCues][kBlockPatterns]) const {
    const hn::CappedTag<uint8_t, kBlockPatterns / 2> d;
    const size_t lanes = hn::Lanes(d);
    const auto low_bits = hn::Set(d, 15);
    for (size_t first = 0; first < kBlockPatterns; first += 2 * lanes) {
      hn::Vec<decltype(d)> sums[2 * kCues];
#pragma GCC unroll 8
      for (auto& sum : sums) sum = hn::Zero(d);
      for (size_t byte = begin; byte < end; ++byte) {
        const BlockUnit* stored = block + byte * kBlockPatterns + first;
        const auto left = hn::LoadU(d, stored), right = hn::LoadU(d, stored + lanes);
        const auto add = [&](size_t half, auto left_nibbles, auto right_nibbles) HWY_ATTR {
#pragma GCC unroll 4
          for (size_t i = 0; i < kCues; ++i) {
            const size_t start = tables_[2 * (bytes_ * (cue + i) + byte) + half];
            const auto table = hn::LoadDup128(d, &kNibbleDistances[start]);
            sums[2 * i] = hn::Add(sums[2 * i], hn::TableLookupBytes(table, left_nibbles));
            sums[2 * i + 1] = hn::Add(sums[2 * i + 1], hn::TableLookupBytes(table, right_nibbles));
          }
        };
        add(0, hn::And(left, low_bits), hn::And(right, low_bits));
        add(1, hn::ShiftRight<4>(left), hn::ShiftRight<4>(right));
      }
#pragma GCC unroll 8
      for (size_t i = 0; i < 2 * kCues; ++i) {
        hn::Store(sums[i], d, &counts[i / 2][first + i % 2 * lanes]);
      }
    }
  }

  size_t bytes_ = 0;
  std::vector<uint16_t> tables_;  // For each four bits of each cue, where their table starts.
};

#else

// They share each load of the patterns. AVX-512 has the registers for their sums.
constexpr size_t kCuesTogether = HWY_TARGET <= HWY_AVX3 ? 4 : 1;
using BlockUnit = uint32_t;

// The same interface, by counting the bits of whole quads.
class CueGroup {
 public:
  void Load(MatrixView<const uint64_t> cues, MatrixView<const uint64_t> known) {
    cues_ = cues;
    known_ = known;
  }

  template <size_t kCues>
  HWY_INLINE void Count(size_t cue, const BlockUnit* block, size_t quads,
                        BitCount (&counts)[kCues][kBlockPatterns]) const {
    constexpr size_t kVectors = 4;
    const hn::CappedTag<BlockUnit, kBlockPatterns / kVectors> d;
    const hn::RebindToSigned<decltype(d)> signed_d;
    const size_t lanes = hn::Lanes(d);
    const auto quad_of = [&](MatrixView<const uint64_t> rows, size_t row, size_t quad) HWY_ATTR {
      BlockUnit unit;
      std::memcpy(&unit, reinterpret_cast<const char*>(&rows(row, 0)) + 4 * quad, 4);
      return hn::Set(d, unit);
    };
    for (size_t first = 0; first < kBlockPatterns; first += kVectors * lanes) {
      hn::Vec<decltype(d)> sums[kCues * kVectors];
#pragma GCC unroll 16
      for (auto& sum : sums) sum = hn::Zero(d);
      const auto add_all = [&](auto masked) HWY_ATTR __attribute__((always_inline)) {
        for (size_t quad = 0; quad < quads; ++quad) {
          const BlockUnit* stored = block + quad * kBlockPatterns + first;
#pragma GCC unroll 16
          for (size_t i = 0; i < kCues * kVectors; ++i) {
            const size_t row = cue + i / kVectors;
            auto differ =
                hn::Xor(hn::LoadU(d, stored + i % kVectors * lanes), quad_of(cues_, row, quad));
            if constexpr (masked) differ = hn::And(differ, quad_of(known_, row, quad));
            sums[i] = hn::Add(sums[i], hn::PopulationCount(differ));
          }
        }
      };
      known_.empty() ? add_all(std::false_type()) : add_all(std::true_type());
#pragma GCC unroll 16
      for (size_t i = 0; i < kCues * kVectors; ++i) {
        hn::StoreU(hn::BitCast(signed_d, sums[i]), signed_d,
                   counts[i / kVectors] + first + i % kVectors * lanes);
      }
    }
  }

 private:
  MatrixView<const uint64_t> cues_, known_;
};

#endif

// A block holds the first unit of each of its patterns, then the second, and so on.
inline void PutInBlock(std::span<const uint64_t> pattern, size_t place, uint64_t* block) {
  constexpr size_t kUnit = sizeof(BlockUnit);
  for (size_t i = 0; i < pattern.size_bytes() / kUnit; ++i) {
    std::memcpy(reinterpret_cast<char*>(block) + (i * kBlockPatterns + place) * kUnit,
                reinterpret_cast<const char*>(pattern.data()) + i * kUnit, kUnit);
  }
}

// Patterns are taken in spans that stay in the second-level cache while every cue passes.
inline size_t PatternsPerSpan(size_t words) {
  constexpr size_t kWordsPerSpan = 40'000;
  return (1 + kWordsPerSpan / (words * kBlockPatterns)) * kBlockPatterns;
}

// Calls scan(group, cues in it as a constant, its first row, its first cue, begin, end) so that
// every cue meets every span of patterns.
template <typename Scan>
HWY_INLINE void ForEachSpan(size_t patterns, MatrixView<const uint64_t> cues,
                            MatrixView<const uint64_t> known, const Scan& scan) {
  CueGroup group;
  for (size_t begin = 0, span = PatternsPerSpan(cues.cols()); begin < patterns; begin += span) {
    const size_t end = std::min(patterns, begin + span);
    for (size_t cue = 0; cue < cues.rows(); cue += kCuesTogether) {
      const size_t count = std::min(kCuesTogether, cues.rows() - cue);
      group.Load(cues.Rows(cue, count), known.empty() ? known : known.Rows(cue, count));
      if (count == kCuesTogether) {
        scan(group, std::integral_constant<size_t, kCuesTogether>(), 0, cue, begin, end);
        continue;
      }
      for (size_t row = 0; row < count; ++row)
        scan(group, std::integral_constant<size_t, 1>(), row, cue + row, begin, end);
    }
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
