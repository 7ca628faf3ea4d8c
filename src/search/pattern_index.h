// One side's patterns as bits, in the forms that the kernels want.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "kernels/bits/bit_table.h"
#include "kernels/bits/hamming.h"
#include "kernels/bits/substring_index.h"
#include "kernels/products/byte_product.h"
#include "kernels/products/row_product.h"
#include "robam/pairs.h"

namespace robam {

// Each table is built on first need. Concurrent calls are safe.
class PatternIndex {
 public:
  explicit PatternIndex(PatternBits patterns, int paper = 0)
      : patterns_(std::move(patterns)), paper_(paper) {}
  PatternIndex(const Pairs& pairs, Side side)
      : PatternIndex(pairs.patterns(side).bits, pairs.patterns(side).coding.paper) {}

  // Both give cues x patterns^T, so pass few enough cues to hold the result.
  // Quickly, with a bound on each cue's error that is 0 for a -1/0/+1 cue.
  kernels::RoughProduct Screen(MatrixView<const float> cues) const;
  // To a float's precision.
  Matrix<float> Overlaps(MatrixView<const float> cues) const;
  // mixtures x patterns: each row of the result is a weighted sum of the patterns.
  Matrix<float> Mix(MatrixView<const float> mixtures) const;

  // The Hamming distances from patterns [first, first + count) to every pattern.
  Matrix<int32_t> Distances(size_t first, size_t count) const;

  std::span<const uint64_t> Packed(size_t pattern) const { return patterns_.words().Row(pattern); }
  const kernels::BitTable& table() const;
  // For so many more cues. Null if it does not suit the patterns, and until there have been enough
  // cues to repay the making of it.
  const kernels::SubstringIndex* SubstringsFor(size_t cues) const;

  // The value of the background, as robam/pose.h defines it, and each pattern's other bits.
  int8_t paper() const;
  std::span<const int32_t> inks() const;

 private:
  PatternBits patterns_;
  mutable std::once_flag table_once_, substrings_once_, ink_once_;
  mutable std::unique_ptr<const kernels::BitTable> table_;
  mutable std::atomic<size_t> cues_met_ = 0;
  mutable std::optional<kernels::SubstringIndex> substrings_;
  mutable std::vector<int32_t> inks_;
  mutable int8_t paper_;  // 0 until it is known.
  // Only real-valued cues and gradients need these.
  mutable std::once_flag screen_once_, overlap_once_, mix_once_;
  mutable kernels::PackedBytes for_screening_;
  mutable kernels::PackedMatrix<int8_t> for_overlaps_, for_mixing_;
};

const PatternIndex& IndexOf(const Pairs& pairs, Side side);

}  // namespace robam
