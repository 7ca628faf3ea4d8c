#include "search/pattern_index.h"

#include <numeric>

#include "kernels/passes/cue_passes.h"
#include "patterns/derived.h"

namespace robam {

const PatternIndex& IndexOf(const Pairs& pairs, Side side) {
  return DerivedFrom<PatternIndex>(pairs, side, Derived::kIndex);
}

const kernels::BitTable& PatternIndex::table() const {
  const Matrix<uint64_t>& words = patterns_.words();
  std::call_once(table_once_, [&] { table_ = kernels::BitTable::Of(words); });
  return *table_;
}

const kernels::SubstringIndex* PatternIndex::SubstringsFor(size_t cues) const {
  constexpr size_t kScansThatItCosts = 1000;
  if (!kernels::SubstringIndex::Suits(patterns_.rows(), patterns_.cols()) ||
      (cues_met_ += cues) < kScansThatItCosts) {
    return nullptr;
  }
  const Matrix<uint64_t>& words = patterns_.words();
  std::call_once(substrings_once_, [&] { substrings_.emplace(words, patterns_.cols()); });
  return &*substrings_;
}

kernels::RoughProduct PatternIndex::Screen(MatrixView<const float> cues) const {
  const Matrix<int8_t>& signs = patterns_.signs();
  std::call_once(screen_once_, [&] { for_screening_ = {signs, true}; });
  kernels::RoughProduct rough = kernels::RoundedProduct(cues, for_screening_);
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    if (kernels::AllTernary(cues.Row(cue))) rough.errors[cue] = 0;
  }
  return rough;
}

Matrix<float> PatternIndex::Overlaps(MatrixView<const float> cues) const {
  const Matrix<int8_t>& signs = patterns_.signs();
  std::call_once(overlap_once_, [&] { for_overlaps_ = {signs, true}; });
  return kernels::RowProduct(cues, for_overlaps_);
}

Matrix<float> PatternIndex::Mix(MatrixView<const float> mixtures) const {
  const Matrix<int8_t>& signs = patterns_.signs();
  std::call_once(mix_once_, [&] { for_mixing_ = {signs, false}; });
  return kernels::RowProduct(mixtures, for_mixing_);
}

Matrix<int32_t> PatternIndex::Distances(size_t first, size_t count) const {
  return table().Distances(patterns_.words().Rows(first, count));
}

std::span<const int32_t> PatternIndex::inks() const {
  std::call_once(ink_once_, [&] {
    inks_.resize(patterns_.rows());
    for (size_t i = 0; i < inks_.size(); ++i) inks_[i] = patterns_.Ones(i);
    if (paper_ == 0)
      paper_ =
          3 * std::accumulate(inks_.begin(), inks_.end(), 0.0) > 2.0 * patterns_.size() ? 1 : -1;
    if (paper_ < 0) return;
    for (int32_t& ink : inks_) ink = patterns_.cols() - ink;
  });
  return inks_;
}

int8_t PatternIndex::paper() const {
  inks();
  return paper_;
}

}  // namespace robam
