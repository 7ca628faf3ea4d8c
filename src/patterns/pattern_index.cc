#include "patterns/pattern_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>

#include "kernels/bits/bit_counts.h"
#include "kernels/passes/row_passes.h"
#include "kernels/threads/parallel.h"

namespace robam {
namespace {

constexpr uint32_t kEmptySlot = std::numeric_limits<uint32_t>::max();

Matrix<uint64_t> PackRows(MatrixView<const int8_t> patterns) {
  Matrix<uint64_t> words(patterns.rows(), kernels::WordsFor(patterns.cols()));
  for (size_t i = 0; i < patterns.rows(); ++i) kernels::PackSigns(patterns.Row(i), words.Row(i));
  return words;
}

}  // namespace

PatternIndex::PatternIndex(MatrixView<const int8_t> patterns)
    : patterns_(patterns),
      words_(PackRows(patterns)),
      table_(words_),
      slots_(std::bit_ceil(2 * patterns.rows()), kEmptySlot) {
  for (size_t i = 0; i < patterns.rows(); ++i) {
    uint32_t& slot = slots_[Slot(words_.Row(i))];
    if (slot == kEmptySlot) slot = i;
  }
}

size_t PatternIndex::Slot(std::span<const uint64_t> words) const {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  for (size_t probe = std::hash<std::string_view>{}(bytes);; ++probe) {
    const size_t slot = probe & (slots_.size() - 1);
    if (slots_[slot] == kEmptySlot ||
        std::equal(words.begin(), words.end(), &words_(slots_[slot], 0))) {
      return slot;
    }
  }
}

std::optional<size_t> PatternIndex::Find(std::span<const float> values) const {
  Matrix<uint64_t> packed(2, words_.cols());
  const auto known = packed.Row(1);
  if (!kernels::PackTernary(values, packed.Row(0), known)) return std::nullopt;
  const size_t unused_bits = 64 * known.size() - values.size();
  if (unused_bits > 0) known.back() |= ~uint64_t{0} << (64 - unused_bits);
  if (std::ranges::any_of(known, [](uint64_t word) { return ~word != 0; })) return std::nullopt;
  return FindPacked(packed.Row(0));
}

std::optional<size_t> PatternIndex::Find(std::span<const int8_t> bits) const {
  if (std::memchr(bits.data(), 0, bits.size()) != nullptr) return std::nullopt;
  std::vector<uint64_t> words(words_.cols());
  kernels::PackSigns(bits, words);
  return FindPacked(words);
}

std::optional<size_t> PatternIndex::FindPacked(std::span<const uint64_t> words) const {
  const uint32_t pattern = slots_[Slot(words)];
  return pattern == kEmptySlot ? std::nullopt : std::optional<size_t>(pattern);
}

size_t PatternIndex::FirstEqual(size_t pattern) const { return slots_[Slot(words_.Row(pattern))]; }

std::optional<Matrix<float>> PatternIndex::TernaryOverlaps(MatrixView<const float> cues) const {
  return table_.Overlaps(cues);
}

// Here and in Overlaps() both routes are exact for a -1/0/+1 cue, so it does not matter which one
// its batch takes.
kernels::RoughProduct PatternIndex::Screen(MatrixView<const float> cues) const {
  if (auto exact = TernaryOverlaps(cues))
    return {std::move(*exact), std::vector<double>(cues.rows())};
  std::call_once(screen_once_, [&] { for_screening_ = {patterns_, true}; });
  kernels::RoughProduct rough = kernels::RoundedProduct(cues, for_screening_);
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    if (kernels::AllTernary(cues.Row(cue))) rough.errors[cue] = 0;
  }
  return rough;
}

Matrix<float> PatternIndex::Overlaps(MatrixView<const float> cues) const {
  if (auto exact = TernaryOverlaps(cues)) return std::move(*exact);
  std::call_once(overlap_once_, [&] { for_overlaps_ = {patterns_, true}; });
  return kernels::RowProduct(cues, for_overlaps_);
}

Matrix<int32_t> PatternIndex::Distances(size_t first, size_t count) const {
  return table_.Distances(words_.Rows(first, count));
}

kernels::BitTable PatternIndex::TableOf(std::span<const size_t> patterns) const {
  Matrix<uint64_t> words(patterns.size(), words_.cols());
  for (size_t i = 0; i < patterns.size(); ++i) std::ranges::copy(Packed(patterns[i]), &words(i, 0));
  return kernels::BitTable(words);
}

std::span<const int32_t> PatternIndex::inks() const {
  std::call_once(ink_once_, [&] {
    const size_t count = words_.rows(), width = patterns_.cols();
    if (width > kTextbookBits && 3.0 * kernels::CountOnes(words_.values()) > 2.0 * count * width) {
      paper_ = 1;
    }
    inks_.resize(count);
    for (size_t i = 0; i < count; ++i) {
      const int64_t ones = kernels::CountOnes(Packed(i));
      inks_[i] = paper_ > 0 ? width - ones : ones;
    }
  });
  return inks_;
}

int8_t PatternIndex::paper() const {
  inks();
  return paper_;
}

Matrix<float> PatternIndex::Mix(MatrixView<const float> mixtures) const {
  std::call_once(mix_once_, [&] { for_mixing_ = {patterns_, false}; });
  return kernels::RowProduct(mixtures, for_mixing_);
}

size_t CuesPerBatch(const Pairs& pairs) {
  constexpr size_t kValuesPerBatch = size_t{1} << 22;
  const size_t longest = std::max({pairs.size(), pairs.width(Side::kA), pairs.width(Side::kB)});
  return std::clamp<size_t>(kValuesPerBatch / longest, 1, 96);
}

size_t EvenBatch(const Pairs& pairs, size_t count, size_t most) {
  const size_t threads = kernels::ThreadCount();
  const size_t per_turn = threads * std::min(most, CuesPerBatch(pairs));
  const size_t batches = std::max<size_t>(1, (count + per_turn - 1) / per_turn) * threads;
  return std::max<size_t>(1, (count + batches - 1) / batches);
}

std::vector<size_t> Best(std::span<const float> rough, double error,
                         const std::function<double(size_t)>& precise) {
  const float top = kernels::RangeOf(rough).highest;
  if (std::isinf(top)) return {};
  // Rounding the level is safe: a float that reaches the true level reaches the rounded one.
  std::vector<size_t> best = kernels::PlacesAtLeast(rough, top - 2 * error);
  if (best.size() == 1 || error == 0) return best;

  std::vector<size_t> close = std::exchange(best, {});
  double best_score = -std::numeric_limits<double>::infinity();
  for (const size_t i : close) {
    const double score = precise(i);
    if (score > best_score) best.clear();
    if (score >= best_score) best.push_back(i);
    best_score = std::max(best_score, score);
  }
  return best;
}

}  // namespace robam
