// Searches one side's stored patterns.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "kernels/bits/hamming.h"
#include "kernels/products/byte_product.h"
#include "kernels/products/row_product.h"
#include "patterns/key_table.h"
#include "robam/pairs.h"

namespace robam {

// Up to here a side is a textbook's: even a perfect match is barely above chance, and the patterns
// say nothing about their family.
inline constexpr size_t kTextbookBits = 40;

// Each table is built on first need. Concurrent calls are safe.
class PatternIndex {
 public:
  explicit PatternIndex(PatternBits patterns);

  // The first pattern equal to the values, if any.
  std::optional<size_t> Find(std::span<const float> values) const;
  std::optional<size_t> Find(std::span<const int8_t> bits) const;
  size_t FirstEqual(size_t pattern) const { return firsts_.empty() ? pattern : firsts_[pattern]; }

  // Each of these three gives cues x patterns^T, so pass few enough cues to hold the result.
  // Exactly, if every value is -1, 0 or +1.
  std::optional<Matrix<float>> TernaryOverlaps(MatrixView<const float> cues) const;
  // Quickly, with a bound on each cue's error that is 0 for a -1/0/+1 cue.
  kernels::RoughProduct Screen(MatrixView<const float> cues) const;
  // To a float's precision.
  Matrix<float> Overlaps(MatrixView<const float> cues) const;

  // The Hamming distances from patterns [first, first + count) to every pattern.
  Matrix<int32_t> Distances(size_t first, size_t count) const;
  // For each chosen pattern, the nearest in another group. It is searched for once, on the calling
  // thread, so `groups` must be the same in every call.
  std::vector<kernels::Found> Rivals(std::span<const size_t> chosen,
                                     std::span<const uint32_t> groups) const;

  // For searches on packed bits: one pattern, all of them, and some.
  std::span<const uint64_t> Packed(size_t pattern) const { return patterns_.words().Row(pattern); }
  const kernels::BitTable& table() const;
  kernels::BitTable TableOf(std::span<const size_t> patterns) const;

  // The value of the background, as robam/pose.h defines it, and each pattern's other bits.
  int8_t paper() const;
  std::span<const int32_t> inks() const;

  // mixtures x patterns: each row of the result is a weighted sum of the patterns.
  Matrix<float> Mix(MatrixView<const float> mixtures) const;

 private:
  // Calls found(pattern, the first that equals it) for each, unless the keys are there already.
  template <typename Found>
  void MakeKeys(const Found& found) const;
  std::optional<size_t> FindPacked(std::span<const uint64_t> words) const;

  PatternBits patterns_;
  std::vector<uint32_t> firsts_;  // Empty if all patterns differ.
  mutable std::once_flag keys_once_, table_once_, rivals_once_, ink_once_;
  mutable KeyTable keys_;
  mutable std::optional<kernels::BitTable> table_;
  mutable std::vector<std::atomic<uint64_t>> rivals_;  // The bits of a Found; 0 until then.
  mutable std::vector<int32_t> inks_;
  mutable int8_t paper_ = -1;
  // Only real-valued cues and gradients need these.
  mutable std::once_flag screen_once_, overlap_once_, mix_once_;
  mutable kernels::PackedBytes for_screening_;
  mutable kernels::PackedMatrix<int8_t> for_overlaps_, for_mixing_;
};

// How many cues to handle at a time, so that their overlaps and fields take bounded memory.
size_t CuesPerBatch(const Pairs& pairs);
// Likewise for a search of one side's table, which holds nothing for each pair.
size_t CuesPerSearch(const Pairs& pairs, Side side);
// A batch of at most `most`, such that `count` cues give every thread the same work. It depends on
// the number of threads, so use it only where batching cannot change a result.
size_t EvenShare(size_t count, size_t most);
// The same, and no more than CuesPerBatch().
size_t EvenBatch(const Pairs& pairs, size_t count, size_t most = SIZE_MAX);

// The candidates with the highest score, in rising order. `rough` holds every score to within
// `error`, and `precise` settles those that are too close to call. A score of minus infinity rules
// its candidate out.
std::vector<size_t> Best(std::span<const float> rough, double error,
                         const std::function<double(size_t)>& precise);

const PatternIndex& IndexOf(const Pairs& pairs, Side side);

}  // namespace robam
