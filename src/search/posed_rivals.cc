// Turning two pictures alike keeps their distance, so the rival need only be shifted. Shifting both
// alike nearly does: only their margins can fall off. So the pattern's inner part, which no shift
// loses, gives one lower bound for all the shifts that have the same difference, and that rules out
// most rivals.
#include "search/posed_rivals.h"

#include <algorithm>

#include "kernels/bits/bit_counts.h"
#include "robam/cells.h"
#include "search/bit_grid.h"
#include "search/pattern_index.h"
#include "search/poses.h"

namespace robam {
namespace {

PackedBits TurnedInk(const Pairs& pairs, Side side, const BitGrid& grid, size_t pair, int turns) {
  PackedBits ink(grid.words());
  kernels::PackSigns(PosedPattern(pairs, side, pair, {.turns = turns}), ink);
  grid.SwapInk(ink);
  return ink;
}

class PosedRivalSearch {
 public:
  PosedRivalSearch(const Pairs& pairs, Side side, int shifts, size_t pair)
      : pairs_(pairs),
        side_(side),
        shifts_(shifts),
        pair_(pair),
        grid_(pairs, side, 2 * shifts),
        own_shifts_(PosesIn({shifts})),
        differences_(PosesIn({2 * shifts})),
        inner_(
            grid_.Shifted(grid_.Shifted(grid_.all(), 2 * shifts, 2 * shifts), -shifts, -shifts)) {}

  void TryTurn(int turns) {
    const PackedBits ink = TurnedInk(pairs_, side_, grid_, pair_, turns);
    const size_t together = std::min<size_t>(16, CuesPerBatch(pairs_));
    Matrix<uint64_t> cues(together, grid_.words()), known(together, grid_.words());
    for (size_t first = 0; first < differences_.size(); first += together) {
      const size_t count = std::min(together, differences_.size() - first);
      for (size_t i = 0; i < count; ++i) {
        const Pose difference = differences_[first + i];
        grid_.Shift(ink, -difference.down, -difference.right, cues.Row(i));
        grid_.SwapInk(cues.Row(i));
        grid_.Shift(inner_, -difference.down, -difference.right, known.Row(i));
      }
      const Matrix<int32_t> bounds =
          IndexOf(pairs_, side_).table().Distances(cues.Rows(0, count), known.Rows(0, count));
      for (size_t i = 0; i < count; ++i) {
        const std::vector<size_t> close = RivalsBelowBest(bounds.Row(i));
        if (!close.empty()) Measure(ink, turns, differences_[first + i], close);
      }
    }
  }

  std::optional<PosedRival> best() const {
    return best_.distance == INT32_MAX ? std::nullopt : std::optional(best_);
  }

 private:
  std::vector<size_t> RivalsBelowBest(std::span<const int32_t> bounds) const {
    std::vector<size_t> close;
    for (size_t other = 0; other < bounds.size(); ++other) {
      if (bounds[other] < best_.distance && pairs_.group(other) != pairs_.group(pair_)) {
        close.push_back(other);
      }
    }
    return close;
  }

  // Every pair of shifts in which the rival's exceeds the pattern's by `difference`. The comparison
  // is made in the rival's frame, and ink that falls outside it meets paper.
  void Measure(const PackedBits& ink, int turns, Pose difference,
               const std::vector<size_t>& close) {
    const size_t together = std::min<size_t>(16, CuesPerBatch(pairs_));
    const auto table = kernels::BitTable::Of(
        Matrix<uint64_t>::FromRows(pairs_.patterns(side_).bits.words(), close));
    std::vector<PosedRival> tried;  // With the ink outside as their distance.
    Matrix<uint64_t> cues(together, grid_.words()), known(together, grid_.words());
    const auto compare = [&] {
      const Matrix<int32_t> distances =
          table->Distances(cues.Rows(0, tried.size()), known.Rows(0, tried.size()));
      for (size_t i = 0; i < tried.size(); ++i) {
        const auto row = distances.Row(i);
        const auto least = std::ranges::min_element(row);
        tried[i].pair = close[least - row.begin()];
        tried[i].distance += *least;
        if (tried[i].distance < best_.distance) best_ = tried[i];
      }
      tried.clear();
    };
    PackedBits posed(grid_.words());
    for (const Pose own : own_shifts_) {
      const Pose rival{own.down + difference.down, own.right + difference.right};
      if (std::max(std::abs(rival.down), std::abs(rival.right)) > shifts_) continue;
      const auto cue = cues.Row(tried.size());
      grid_.Shift(ink, own.down, own.right, posed);
      grid_.Shift(posed, -rival.down, -rival.right, cue);
      grid_.Shift(grid_.all(), -rival.down, -rival.right, known.Row(tried.size()));
      const int outside = kernels::CountOnes(posed) - kernels::CountOnes(cue);
      grid_.SwapInk(cue);
      tried.push_back({{.distance = outside}, {own.down, own.right, turns}, rival});
      if (tried.size() == together) compare();
    }
    if (!tried.empty()) compare();
  }

  const Pairs& pairs_;
  Side side_;
  int shifts_;
  size_t pair_;
  BitGrid grid_;
  std::vector<Pose> own_shifts_, differences_;
  PackedBits inner_;
  PosedRival best_{{.distance = INT32_MAX}};
};

}  // namespace

std::optional<PosedRival> NearestPosedRival(const Pairs& pairs, Side side, PoseRange range,
                                            size_t pair) {
  PosedRivalSearch search(pairs, side, range.shifts, pair);
  for (int turns = 0; turns < (range.turns ? 4 : 1); ++turns) search.TryTurn(turns);
  return search.best();
}

std::vector<size_t> FlipsTowardsPosedRival(const Pairs& pairs, Side side, size_t pair,
                                           const PosedRival& rival) {
  const std::vector<int8_t> own = PosedPattern(pairs, side, pair, rival.own_pose);
  const std::vector<int8_t> other = PosedPattern(pairs, side, rival.pair, rival.pose);
  return Cells(pairs, side).FlipsTowards(own, other, (rival.distance + 1) / 2);
}

bool IsNearItsOwnTurn(const Pairs& pairs, Side side, PoseRange range, size_t pair) {
  const BitGrid grid(pairs, side, range.shifts);
  const PackedBits ink = TurnedInk(pairs, side, grid, pair, 0);
  const int64_t ones = kernels::CountOnes(ink);
  const int64_t least_colour = std::min<int64_t>(ones, pairs.width(side) - ones);
  for (int turns = 1; turns < 4; ++turns) {
    const PackedBits turned = TurnedInk(pairs, side, grid, pair, turns);
    for (const Pose shift : PosesIn({range.shifts})) {
      const PackedBits posed = grid.Shifted(turned, shift.down, shift.right);
      if (4 * kernels::CountDiffering(ink, posed) <= least_colour) return true;
    }
  }
  return false;
}

}  // namespace robam
