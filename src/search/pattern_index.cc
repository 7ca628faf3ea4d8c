#include "search/pattern_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "kernels/bits/bit_counts.h"
#include "kernels/passes/row_passes.h"
#include "kernels/threads/parallel.h"
#include "robam/elements.h"

namespace robam {

template <typename Found>
void PatternIndex::MakeKeys(const Found& found) const {
  std::call_once(keys_once_, [&] {
    const Matrix<uint64_t>& words = patterns_.words();
    keys_ = KeyTable(words.rows());
    for (size_t i = 0; i < words.rows(); ++i)
      found(i, keys_.Add(i, [&](size_t row) { return Numbers::In(words.Row(row)).bytes(); }));
  });
}

PatternIndex::PatternIndex(PatternBits patterns) : patterns_(std::move(patterns)) {
  const auto found = [&](size_t pattern, size_t first) {
    if (first == pattern) return;
    if (firsts_.empty()) {
      firsts_.resize(patterns_.rows());
      std::iota(firsts_.begin(), firsts_.end(), 0);
    }
    firsts_[pattern] = first;
  };
  // The codes of labels need not be dealt to tell them apart.
  const std::span<const uint32_t> numbers = patterns_.code_numbers();
  if (numbers.empty()) {
    MakeKeys(found);
    return;
  }
  std::vector<uint32_t> first_with(std::ranges::max(numbers) + 1, UINT32_MAX);
  for (uint32_t i = 0; i < numbers.size(); ++i)
    found(i, first_with[numbers[i]] = std::min(first_with[numbers[i]], i));
}

const kernels::BitTable& PatternIndex::table() const {
  std::call_once(table_once_, [&] { table_.emplace(patterns_.words()); });
  return *table_;
}

std::optional<size_t> PatternIndex::Find(std::span<const float> values) const {
  Matrix<uint64_t> packed(2, patterns_.words().cols());
  const auto known = packed.Row(1);
  if (!kernels::PackTernary(values, packed.Row(0), known)) return std::nullopt;
  if (kernels::CountOnes(known) < std::ssize(values)) return std::nullopt;
  return FindPacked(packed.Row(0));
}

std::optional<size_t> PatternIndex::Find(std::span<const int8_t> bits) const {
  if (std::memchr(bits.data(), 0, bits.size()) != nullptr) return std::nullopt;
  std::vector<uint64_t> words(patterns_.words().cols());
  kernels::PackSigns(bits, words);
  return FindPacked(words);
}

std::optional<size_t> PatternIndex::FindPacked(std::span<const uint64_t> words) const {
  MakeKeys([](size_t /*pattern*/, size_t /*first*/) {});
  return keys_.Find(Numbers::In(words).bytes(),
                    [&](size_t row) { return Numbers::In(Packed(row)).bytes(); });
}

std::optional<Matrix<float>> PatternIndex::TernaryOverlaps(MatrixView<const float> cues) const {
  return table().Overlaps(cues);
}

// Here and in Overlaps() both routes are exact for a -1/0/+1 cue, so it does not matter which one
// its batch takes.
kernels::RoughProduct PatternIndex::Screen(MatrixView<const float> cues) const {
  if (auto exact = TernaryOverlaps(cues))
    return {std::move(*exact), std::vector<double>(cues.rows())};
  std::call_once(screen_once_, [&] { for_screening_ = {patterns_.signs(), true}; });
  kernels::RoughProduct rough = kernels::RoundedProduct(cues, for_screening_);
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    if (kernels::AllTernary(cues.Row(cue))) rough.errors[cue] = 0;
  }
  return rough;
}

Matrix<float> PatternIndex::Overlaps(MatrixView<const float> cues) const {
  if (auto exact = TernaryOverlaps(cues)) return std::move(*exact);
  std::call_once(overlap_once_, [&] { for_overlaps_ = {patterns_.signs(), true}; });
  return kernels::RowProduct(cues, for_overlaps_);
}

Matrix<int32_t> PatternIndex::Distances(size_t first, size_t count) const {
  return table().Distances(patterns_.words().Rows(first, count));
}

std::vector<kernels::Found> PatternIndex::Rivals(std::span<const size_t> chosen,
                                                 std::span<const uint32_t> groups) const {
  std::call_once(rivals_once_, [&] { rivals_ = decltype(rivals_)(patterns_.rows()); });
  std::vector<size_t> missing;
  std::ranges::copy_if(chosen, std::back_inserter(missing),
                       [&](size_t pattern) { return rivals_[pattern] == 0; });
  const Matrix<uint64_t> cues = Matrix<uint64_t>::FromRows(patterns_.words(), missing);
  for (size_t k = 0; const kernels::Standing& standing : table().Standings(cues, {}, groups))
    rivals_[missing[k++]] = std::bit_cast<uint64_t>(standing.rival);

  std::vector<kernels::Found> rivals(chosen.size());
  std::ranges::transform(chosen, rivals.begin(), [&](size_t pattern) {
    return std::bit_cast<kernels::Found>(rivals_[pattern].load());
  });
  return rivals;
}

kernels::BitTable PatternIndex::TableOf(std::span<const size_t> patterns) const {
  return kernels::BitTable(Matrix<uint64_t>::FromRows(patterns_.words(), patterns));
}

std::span<const int32_t> PatternIndex::inks() const {
  std::call_once(ink_once_, [&] {
    const size_t count = patterns_.rows(), width = patterns_.cols();
    if (width > kTextbookBits &&
        3.0 * kernels::CountOnes(patterns_.words().values()) > 2.0 * count * width) {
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
  std::call_once(mix_once_, [&] { for_mixing_ = {patterns_.signs(), false}; });
  return kernels::RowProduct(mixtures, for_mixing_);
}

size_t CuesPerBatch(const Pairs& pairs) {
  constexpr size_t kValuesPerBatch = size_t{1} << 22;
  const size_t longest = std::max({pairs.size(), pairs.width(Side::kA), pairs.width(Side::kB)});
  return std::clamp<size_t>(kValuesPerBatch / longest, 1, 96);
}

// Some tenths of a second, after which a request to stop is answered.
size_t CuesPerSearch(const Pairs& pairs, Side side) {
  constexpr size_t kBitsPerSearch = size_t{1} << 36;
  return std::clamp<size_t>(kBitsPerSearch / (pairs.size() * pairs.width(side)), 4, 256);
}

size_t EvenShare(size_t count, size_t most) {
  const size_t threads = kernels::ThreadCount(), per_turn = threads * most;
  const size_t batches = std::max<size_t>(1, (count + per_turn - 1) / per_turn) * threads;
  return std::max<size_t>(1, (count + batches - 1) / batches);
}

size_t EvenBatch(const Pairs& pairs, size_t count, size_t most) {
  return EvenShare(count, std::min(most, CuesPerBatch(pairs)));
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
