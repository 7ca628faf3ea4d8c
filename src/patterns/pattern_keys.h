// Finds stored patterns by equality.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "patterns/key_table.h"
#include "robam/pairs.h"

namespace robam {

// Concurrent calls are safe.
class PatternKeys {
 public:
  explicit PatternKeys(PatternBits patterns);

  size_t FirstEqual(size_t pattern) const { return firsts_.empty() ? pattern : firsts_[pattern]; }
  // The first pattern that has these bits, if any.
  std::optional<size_t> Find(std::span<const int8_t> bits) const;
  std::optional<size_t> Find(std::span<const float> bits) const;

 private:
  // Calls found(pattern, the first that equals it) for each, unless the keys are there already.
  template <typename Found>
  void MakeKeys(const Found& found) const;

  PatternBits patterns_;
  std::vector<uint32_t> firsts_;  // Empty if all patterns differ.
  mutable std::once_flag once_;
  mutable KeyTable keys_;
};

const PatternKeys& KeysOf(const Pairs& pairs, Side side);

}  // namespace robam
