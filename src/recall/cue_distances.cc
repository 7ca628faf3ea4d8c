#include "recall/cue_distances.h"

#include <algorithm>
#include <limits>

#include "kernels/passes/row_passes.h"
#include "search/pattern_index.h"

namespace robam {

CueDistances::CueDistances(const Pairs& pairs, std::span<ScreenedCues> cues, size_t row)
    : pairs_(pairs), cues_(cues), row_(row), overlaps_(cues.front().overlaps.values.Row(row)) {
  for (const ScreenedCues& side : cues) {
    error_ += side.overlaps.errors[row] * side.worth;
    bits_ += side.values.cols() * side.worth;
    excess_ += side.excess[row] * side.worth;
  }
  if (cues.size() == 1 && cues.front().worth == 1) return;
  summed_.resize(pairs.size());
  for (const ScreenedCues& side : cues) {
    std::ranges::transform(side.overlaps.values.Row(row), summed_, summed_.begin(),
                           [worth = static_cast<float>(side.worth)](float overlap, float sum) {
                             return sum + overlap * worth;
                           });
  }
  overlaps_ = summed_;
  if (cues.size() > 1) error_ += bits_ * 0x1p-24;  // The sum's own rounding.
}

double CueDistances::PreciseOverlap(size_t pair) const {
  if (error_ == 0) return overlaps_[pair];
  double overlap = 0;
  for (const ScreenedCues& side : cues_) {
    overlap += side.patterns.BestFit(side.clamped.Row(row_), pair).overlap * side.worth;
  }
  return overlap;
}

bool CueDistances::IsWithin(size_t pair, int flips) const {
  return excess_ == 0 && overlaps_[pair] + error_ >= bits_ - 2.0 * flips && To(pair) <= flips;
}

std::vector<size_t> CueDistances::Tied() const {
  return Best(overlaps_, error_, [&](size_t pair) { return PreciseOverlap(pair); });
}

size_t CueDistances::Nearest() const { return Tied().front(); }

std::optional<size_t> CueDistances::NearestRival(size_t pair) {
  const std::vector<size_t> members = pairs_.Members(pair);
  std::vector<float> struck_out(members.size(), -std::numeric_limits<float>::infinity());
  const auto swap_members = [&] {
    for (size_t i = 0; i < members.size(); ++i) std::swap(overlaps_[members[i]], struck_out[i]);
  };
  swap_members();
  const std::vector<size_t> tied = Tied();
  swap_members();
  return tied.empty() ? std::nullopt : std::optional(tied.front());
}

std::vector<Neighbour> CueDistances::Neighbours(std::optional<size_t> top,
                                                std::optional<double> within) const {
  double level = within ? bits_ + excess_ - 2 * *within - error_ : -bits_ - error_;
  if (top && *top < overlaps_.size()) {
    std::vector<float> highest(*top);
    std::ranges::partial_sort_copy(overlaps_, highest, std::greater());
    level = std::max(level, highest.back() - 2 * error_);
  }
  std::vector<Neighbour> neighbours;
  // One lower, since a level that was computed from a distance has been rounded.
  for (const size_t pair : kernels::PlacesAtLeast(overlaps_, level - 1)) {
    const double distance = To(pair);
    if (!within || distance <= *within) neighbours.push_back({pair, distance});
  }
  std::ranges::stable_sort(neighbours, {}, &Neighbour::distance);
  if (top && *top < neighbours.size()) neighbours.resize(*top);
  neighbours.shrink_to_fit();
  return neighbours;
}

}  // namespace robam
