#include "patterns/pattern_keys.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/bits/hamming.h"
#include "kernels/passes/cue_passes.h"
#include "kernels/passes/row_passes.h"
#include "robam/cells.h"

namespace robam {

template <typename Found>
void PatternKeys::MakeKeys(const Found& found) const {
  std::call_once(once_, [&] {
    keys_ = KeyTable(patterns_.rows());
    keys_.AddAll(
        patterns_.rows(), [&](size_t row) { return patterns_.Key(row); }, found);
  });
}

PatternKeys::PatternKeys(PatternBits patterns) : patterns_(std::move(patterns)) {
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

std::optional<size_t> PatternKeys::Find(std::span<const int8_t> bits) const {
  if (std::memchr(bits.data(), 0, bits.size()) != nullptr) return std::nullopt;
  MakeKeys([](size_t /*pattern*/, size_t /*first*/) {});
  const auto find = [&](const Numbers& key) {
    return keys_.Find(key.bytes(), [&](size_t row) { return patterns_.Key(row); });
  };
  if (const Cells* cells = patterns_.cells()) {
    SymbolTable one(1, patterns_.symbols().cols(), patterns_.symbols().type());
    return cells->ReadExactly(bits, one, 0) ? std::nullopt : find(one.Row(0));
  }
  std::vector<uint64_t> words(kernels::WordsFor(bits.size()));
  kernels::PackSigns(bits, words);
  return find(Numbers::In(words));
}

std::optional<size_t> PatternKeys::Find(std::span<const float> bits) const {
  if (!kernels::AllTernary(bits)) return std::nullopt;
  std::vector<int8_t> signs(bits.size());
  kernels::Signs(bits, signs);
  return Find(std::span<const int8_t>(signs));
}

}  // namespace robam
