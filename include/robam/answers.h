// Where each cue of a batch ended on one side, without a byte for each bit of each.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "robam/cue_set.h"

namespace robam {

struct Answers {
  Pairs pairs;
  Side side = Side::kB;
  // For each cue, the pair whose pattern it ended on.
  std::vector<std::optional<size_t>> stored;
  // Or else its bits, with 0 for unknown. Empty where all are unknown, and may be so as a whole.
  std::vector<std::vector<int8_t>> others;

  size_t size() const { return stored.size(); }
  std::vector<int8_t> Bits(size_t cue) const;
  Matrix<int8_t> Bits() const;
  // As CueSet::Floats(): the bits, or a vector's values.
  std::vector<float> Values(size_t cue) const;
  // For a side of grey levels, text or vectors, with NaN for unknown.
  std::vector<float> Symbols(size_t cue) const;
  Matrix<float> Symbols() const;
};

// For each answer, whether it is its row of `truths`: every bit's sign, or the nearest level of
// every pixel. On side A any pattern with the same partner will do. A truth with anything unknown
// is never met. Throws InputError if the counts differ.
std::vector<bool> RightAnswers(const Answers& answers, const CueSet& truths);
// Likewise for a side of labels.
std::vector<bool> RightAnswers(const Answers& answers, const std::vector<std::string>& labels);

}  // namespace robam
