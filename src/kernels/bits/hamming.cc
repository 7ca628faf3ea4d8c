#include "kernels/bits/hamming.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>

#include "kernels/passes/row_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bits/hamming.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/bits/count_bits-inl.h"
#include "kernels/bits/mask_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Without `known`, only the signs.
bool PackByteWords(std::span<const int8_t> values, uint64_t* positive, uint64_t* known) {
  const hn::CappedTag<int8_t, 64> d;
  const auto zero = hn::Zero(d), one = hn::Set(d, 1), minus_one = hn::Set(d, -1);
  auto beyond = hn::Gt(zero, zero);
  int8_t last[64] = {};
  for (size_t word = 0; word < WordsFor(values.size()); ++word) {
    const int8_t* from = &values[64 * word];
    if (values.size() - 64 * word < 64) {
      std::copy(from, values.data() + values.size(), last);
      from = last;
    }
    uint64_t above = 0, below = 0;
    for (size_t bit = 0; bit < 64; bit += hn::Lanes(d)) {
      const auto v = hn::LoadU(d, from + bit);
      beyond = hn::Or(beyond, hn::Or(hn::Gt(v, one), hn::Lt(v, minus_one)));
      above |= MaskBits(d, hn::Gt(v, zero)) << bit;
      below |= MaskBits(d, hn::Lt(v, zero)) << bit;
    }
    positive[word] = above;
    if (known != nullptr) known[word] = above | below;
  }
  return hn::AllFalse(d, beyond);
}

bool PackTernaryWords(const float* values, size_t count, uint64_t* positive, uint64_t* known) {
  const hn::CappedTag<float, 16> d;
  const auto zero = hn::Zero(d), one = hn::Set(d, 1.0f);
  auto ternary = hn::Eq(zero, zero);
  float last[64] = {};
  for (size_t word = 0; word < WordsFor(count); ++word) {
    const float* from = values + 64 * word;
    if (count - 64 * word < 64) {
      std::copy(from, values + count, last);
      from = last;
    }
    positive[word] = known[word] = 0;
#pragma GCC unroll 4
    for (size_t bit = 0; bit < 64; bit += hn::Lanes(d)) {
      const auto v = hn::LoadU(d, from + bit);
      const auto sure = hn::Eq(hn::Abs(v), one);
      ternary = hn::And(ternary, hn::Or(sure, hn::Eq(v, zero)));
      PutMaskBits(d, hn::Gt(v, zero), bit, &positive[word]);
      PutMaskBits(d, sure, bit, &known[word]);
    }
    if (!hn::AllTrue(d, ternary)) return false;
  }
  return true;
}

AlignedVector<uint64_t> Interleave(MatrixView<const uint64_t> patterns) {
  const size_t blocks = (patterns.rows() + kBlockPatterns - 1) / kBlockPatterns;
  AlignedVector<uint64_t> table(blocks * kBlockPatterns * patterns.cols());
  // The last pattern fills up its block, so that no extreme of a block is made up.
  for (size_t p = 0; p < blocks * kBlockPatterns; ++p) {
    PutInBlock(patterns.Row(std::min(p, patterns.rows() - 1)), p % kBlockPatterns,
               table.data() + (p - p % kBlockPatterns) * patterns.cols());
  }
  return table;
}

// out(c, p) = bases[c] + factor * the distance from cue c to pattern p.
template <typename T>
struct Comparison {
  const uint64_t* table;
  size_t words;
  const int32_t* bases;
  int factor;
  MatrixView<T> out;
};

// For kCues cues from `cue` on, which are in `group`, and the block of patterns from `pattern` on.
template <size_t kCues, typename T>
HWY_INLINE void CompareBlock(const Comparison<T>& job, const CueGroup& group, size_t cue,
                             size_t pattern) {
  BitCount counts[kCues][kBlockPatterns];
  group.Count(cue % kCuesTogether,
              reinterpret_cast<const BlockUnit*>(job.table + pattern * job.words), 2 * job.words,
              counts);
  const size_t left = job.out.cols() - pattern;
  for (size_t i = 0; i < kCues; ++i) {
    T* HWY_RESTRICT to = &job.out(cue + i, pattern);
    const auto write = [&, base = job.bases[cue + i], factor = job.factor](size_t count) HWY_ATTR {
      for (size_t p = 0; p < count; ++p) to[p] = base + factor * counts[i][p];
    };
    // A constant count becomes a few vector instructions.
    left >= kBlockPatterns ? write(kBlockPatterns) : write(left);
  }
}

// The group of cues from `cue` on, with the patterns [begin, end). Meanwhile it fetches `upcoming`,
// so that waiting for memory and counting overlap.
template <typename T>
void CompareSpan(const Comparison<T> job, const CueGroup& group, size_t cue, size_t begin,
                 size_t end, std::span<const float> upcoming) {
  constexpr size_t kLine = 64 / sizeof(float);
  const size_t share = upcoming.size() * kBlockPatterns / (end - begin) + kLine;
  for (size_t first = begin, fetched = 0; first < end; first += kBlockPatterns) {
    for (const size_t stop = std::min(upcoming.size(), fetched + share); fetched < stop;
         fetched += kLine) {
      hwy::Prefetch(&upcoming[fetched]);
    }
    if (cue + kCuesTogether <= job.out.rows()) {
      CompareBlock<kCuesTogether>(job, group, cue, first);
      continue;
    }
    for (size_t row = cue; row < job.out.rows(); ++row) CompareBlock<1>(job, group, row, first);
  }
}

void TableDistances(const uint64_t* table, MatrixView<const uint64_t> cues,
                    MatrixView<const uint64_t> known, MatrixView<int32_t> out) {
  const std::vector<int32_t> zeros(cues.rows());
  const Comparison<int32_t> job{table, cues.cols(), zeros.data(), 1, out};
  CueGroup group;
  for (size_t begin = 0, span = PatternsPerSpan(cues.cols()); begin < out.cols(); begin += span) {
    for (size_t cue = 0; cue < cues.rows(); cue += kCuesTogether) {
      const size_t count = std::min(kCuesTogether, cues.rows() - cue);
      group.Load(cues.Rows(cue, count), known.empty() ? known : known.Rows(cue, count));
      CompareSpan(job, group, cue, begin, std::min(out.cols(), begin + span), {});
    }
  }
}

// Cues are packed as they meet the first span.
bool TableOverlaps(const uint64_t* table, MatrixView<const float> cues, MatrixView<float> out) {
  const size_t count = cues.rows(), words = WordsFor(cues.cols());
  Matrix<uint64_t> positive(count, words), known(count, words);
  std::vector<int32_t> known_bits(count);
  const Comparison<float> job{table, words, known_bits.data(), -2, out};
  CueGroup group;
  for (size_t begin = 0, span = PatternsPerSpan(words); begin < out.cols(); begin += span) {
    for (size_t cue = 0; cue < count; cue += kCuesTogether) {
      const size_t next = std::min(count, cue + kCuesTogether);
      std::span<const float> upcoming;
      for (size_t row = cue; begin == 0 && row < next; ++row) {
        if (!PackTernaryWords(&cues(row, 0), cues.cols(), &positive(row, 0), &known(row, 0))) {
          return false;
        }
        for (const uint64_t word : known.Row(row)) known_bits[row] += hwy::PopCount(word);
      }
      if (begin == 0 && next < count && cues.stride() == cues.cols()) {
        upcoming = {&cues(next, 0), std::min(kCuesTogether, count - next) * cues.cols()};
      }
      const bool masked = *std::min_element(known_bits.begin() + cue, known_bits.begin() + next) <
                          static_cast<int32_t>(cues.cols());
      group.Load(positive.Rows(cue, next - cue), known.Rows(cue, masked ? next - cue : 0));
      CompareSpan(job, group, cue, begin, std::min(out.cols(), begin + span), upcoming);
    }
  }
  return true;
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(PackByteWords);
HWY_EXPORT(PackTernaryWords);
HWY_EXPORT(Interleave);
HWY_EXPORT(TableDistances);
HWY_EXPORT(TableOverlaps);

void PackSigns(std::span<const int8_t> values, std::span<uint64_t> positive) {
  HWY_DYNAMIC_DISPATCH(PackByteWords)(values, positive.data(), nullptr);
}

void UnpackSigns(std::span<const uint64_t> positive, std::span<int8_t> values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(positive.data());
  int8_t* to = values.data();
  const size_t whole = values.size() / 8;
  for (size_t k = 0; k < whole; ++k) std::memcpy(to + 8 * k, &kSignsOfByte[bytes[k]], 8);
  if (values.size() % 8 > 0)
    std::memcpy(to + 8 * whole, &kSignsOfByte[bytes[whole]], values.size() % 8);
}

bool PackTernary(std::span<const int8_t> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known) {
  return HWY_DYNAMIC_DISPATCH(PackByteWords)(values, positive.data(), known.data());
}

bool PackTernary(std::span<const float> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known) {
  return HWY_DYNAMIC_DISPATCH(PackTernaryWords)(values.data(), values.size(), positive.data(),
                                                known.data());
}

std::vector<uint64_t> AllKnown(size_t bits) {
  std::vector<uint64_t> known(WordsFor(bits), ~uint64_t{0});
  if (bits % 64 != 0) known.back() >>= 64 - bits % 64;
  return known;
}

BitTable::BitTable(MatrixView<const uint64_t> patterns)
    : count_(patterns.rows()), words_(HWY_DYNAMIC_DISPATCH(Interleave)(patterns)) {}

Matrix<int32_t> BitTable::Distances(MatrixView<const uint64_t> cues,
                                    MatrixView<const uint64_t> known) const {
  Matrix<int32_t> distances(cues.rows(), count_);
  HWY_DYNAMIC_DISPATCH(TableDistances)(words_.data(), cues, known, distances);
  return distances;
}

std::optional<Matrix<float>> BitTable::Overlaps(MatrixView<const float> cues) const {
  // Real-valued cues nearly always show it at once, before the result is allocated.
  if (!cues.empty() && !AllTernary(cues.Row(0).first(std::min<size_t>(64, cues.cols())))) {
    return std::nullopt;
  }
  Matrix<float> overlaps(cues.rows(), count_);
  if (!HWY_DYNAMIC_DISPATCH(TableOverlaps)(words_.data(), cues, overlaps)) return std::nullopt;
  return overlaps;
}

}  // namespace robam::kernels
#endif
