// A search that has a cheap lower bound for every pair, and measures only those that it leaves.
#pragma once

#include <algorithm>
#include <utility>

#include "kernels/passes/row_passes.h"
#include "search/search.h"

namespace robam {

class BoundedSearch : public Search {
 protected:
  using Search::Search;

  static constexpr size_t kAtOnce = 16;

  // The greatest lower bound that a pair within that distance can have.
  virtual float LevelAt(double distance) const = 0;
  // Offers at most kAtOnce pairs in their order. It may pass over those that lie beyond `reach`.
  virtual void OfferEach(size_t cue, std::span<const size_t> chosen, double reach,
                         Shortlist& list) const = 0;

  // Offers the pairs from `first` on. Those of the least bounds show how far the list can reach,
  // and few others come so near.
  void OfferBounded(size_t cue, size_t first, std::span<const float> lows, const Wanted& wanted,
                    Shortlist& list) const {
    double reach = Below(list.bound());
    float level = LevelAt(reach);
    sample_ = list;
    if (wanted.count < lows.size()) {
      likely_ = list;
      likely_.Restart(level);
      const double unfilled = likely_.bound();
      likely_.OfferRough(first, lows, 0, nullptr);
      likely_.Finish();
      if (likely_.kept().empty()) return;
      if (likely_.bound() < unfilled) {
        for (const Neighbour& one : likely_.kept()) Queue(cue, one.index, reach, sample_);
        Flush(cue, reach, sample_);
        sample_.Finish();
        reach = std::min(reach, sample_.bound());
        level = LevelAt(reach);
      }
    }
    // Many a pair may come nearer than the last of the list, and still not be its group's nearest.
    closed_.clear();
    if (!wanted.hidden.empty()) closed_.emplace_back(wanted.hidden[cue], -HUGE_VALF);
    if (wanted.one_of_each_group && pairs().many_to_one()) {
      for (const auto& [pair, distance] : sample_.kept())
        closed_.emplace_back(pairs().group(pair), LevelAt(distance));
    }
    for (size_t from = 0; from < lows.size();) {
      const std::vector<size_t> places = kernels::PlacesAtMost(lows.subspan(from), level, kAtOnce);
      for (const size_t place : places) {
        const size_t pair = first + from + place;
        const float low = lows[from + place];
        const auto shuts_out = [&](const auto& group) {
          return low > group.second && pairs().group(pair) == group.first;
        };
        if (low > level || std::ranges::any_of(closed_, shuts_out)) continue;
        if (!Queue(cue, pair, reach, list) || list.bound() > reach) continue;
        reach = Below(list.bound());
        level = LevelAt(reach);
      }
      from = places.size() < kAtOnce ? lows.size() : from + (places.back() | 63) + 1;
    }
    Flush(cue, reach, list);
  }

  static double Below(double bound) { return std::nextafter(bound, -HUGE_VAL); }

  // Returns whether that filled the queue, so that it was offered.
  bool Queue(size_t cue, size_t pair, double reach, Shortlist& list) const {
    queue_[queued_++] = pair;
    if (queued_ < kAtOnce) return false;
    Flush(cue, reach, list);
    return true;
  }
  void Flush(size_t cue, double reach, Shortlist& list) const {
    if (queued_ > 0) OfferEach(cue, {queue_, std::exchange(queued_, 0)}, reach, list);
  }

 private:
  mutable size_t queue_[kAtOnce] = {}, queued_ = 0;
  mutable Shortlist likely_{Shortlist::Rules()}, sample_{Shortlist::Rules()};
  mutable std::vector<std::pair<uint32_t, float>> closed_;  // Groups, each past a level.
};

}  // namespace robam
