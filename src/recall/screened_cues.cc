#include "recall/screened_cues.h"

#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "kernels/passes/row_passes.h"
#include "robam/cells.h"
#include "robam/limits.h"
#include "search/pattern_index.h"

namespace robam {

double CleanCue(Side side, size_t number, std::span<const float> cue, std::span<float> cleaned,
                std::span<float> clamped) {
  const double excess = kernels::CleanCue(cue, kMaxCueValue, cleaned, clamped);
  if (std::isfinite(excess)) return excess;
  const auto bad = std::ranges::find_if(cue, [](float x) { return std::abs(x) > kMaxCueValue; });
  Reject(
      "value {} of cue {} for side {} is {}, but cues must lie within +-{:g}. Use 0 or NaN for "
      "an unknown bit",
      bad - cue.begin(), number, SideName(side), *bad, kMaxCueValue);
}

ScreenedCues::ScreenedCues(PosedPatterns compared_with, MatrixView<const float> cues,
                           size_t first_number)
    : patterns(std::move(compared_with)),
      side(patterns.side()),
      worth(1.0 / Cells(patterns.pairs(), side).flips_per_unit()),
      values(cues),
      clamped(cues),
      excess(cues.rows()) {
  if (auto exact = patterns.moves() ? std::nullopt : patterns.index().TernaryOverlaps(cues)) {
    overlaps = {std::move(*exact), std::vector<double>(cues.rows())};
    return;
  }
  cleaned_copy_ = {cues.rows(), cues.cols()};
  clamped_copy_ = {cues.rows(), cues.cols()};
  for (size_t row = 0; row < cues.rows(); ++row) {
    excess[row] = CleanCue(side, first_number + row, cues.Row(row), cleaned_copy_.Row(row),
                           clamped_copy_.Row(row));
  }
  values = cleaned_copy_.View();
  clamped = clamped_copy_.View();
  overlaps = patterns.Screen(clamped);
}

std::vector<std::vector<size_t>> ScreenedCues::LookedUp() const {
  // Lookup weighs each value as it is, while they were screened clamped.
  kernels::RoughProduct unclamped;
  if (std::ranges::max(excess) > 0) unclamped = patterns.Screen(values);
  const auto& [rough, errors] = unclamped.errors.empty() ? overlaps : unclamped;
  std::vector<std::vector<size_t>> found(values.rows());
  for (size_t row = 0; row < found.size(); ++row)
    found[row] = patterns.Nearest(values.Row(row), rough.Row(row), errors[row]);
  return found;
}

}  // namespace robam
