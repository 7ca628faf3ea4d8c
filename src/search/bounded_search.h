// A search that has a cheap lower bound for every pair, and measures only those that it leaves.
#pragma once

#include <algorithm>
#include <boost/container/static_vector.hpp>

#include "kernels/passes/row_passes.h"
#include "search/search.h"

namespace robam {

class BoundedSearch : public Search {
 protected:
  BoundedSearch(const Pairs& pairs, size_t cue_count)
      : Search(pairs, cue_count), queues_(cue_count) {}

  static constexpr size_t kAtOnce = 16;

  // The greatest lower bound that a pair within that distance can have.
  virtual float LevelAt(double distance) const = 0;
  // Offers at most kAtOnce pairs in their order. It may pass over those that lie beyond `reach`.
  virtual void OfferEach(size_t cue, std::span<const size_t> chosen, double reach,
                         Shortlist& list) const = 0;

  // Offers the pairs from `first` on. The last few stay in the queue.
  void OfferBounded(size_t cue, size_t first, std::span<const float> lows, const Wanted& wanted,
                    Shortlist& list) const {
    double reach = Below(list.bound());
    float level = LevelAt(reach);
    std::vector<size_t> places = kernels::PlacesAtMost(lows, level, kAtOnce);
    if (places.empty()) return;
    std::optional<Shortlist> sample;
    if (places.size() >= kAtOnce && wanted.count < lows.size()) {
      reach = std::min(reach, sample.emplace(Sample(cue, first, lows, list)).bound());
      level = LevelAt(reach);
    }
    // Many a pair may come nearer than the last of the list, and still not be its group's nearest.
    closed_.clear();
    if (!wanted.hidden.empty()) closed_.emplace_back(wanted.hidden[cue], -HUGE_VALF);
    if (wanted.one_of_each_group && pairs().many_to_one()) {
      for (const auto& [pair, distance] : (sample ? *sample : list).kept())
        closed_.emplace_back(pairs().group(pair), LevelAt(distance));
    }
    for (size_t from = 0;; places = kernels::PlacesAtMost(lows.subspan(from), level, kAtOnce)) {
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
      if (places.size() < kAtOnce || (from += (places.back() | 63) + 1) >= lows.size()) break;
    }
    if (sample) Flush(cue, reach, list);
  }

  static double Below(double bound) { return std::nextafter(bound, -HUGE_VAL); }

  // Returns whether that filled the queue, so that it was offered.
  bool Queue(size_t cue, size_t pair, double reach, Shortlist& list) const {
    queues_[cue].push_back(pair);
    if (queues_[cue].size() < kAtOnce) return false;
    Flush(cue, reach, list);
    return true;
  }
  void Flush(size_t cue, double reach, Shortlist& list) const {
    auto& queue = queues_[cue];
    if (!queue.empty()) OfferEach(cue, {queue.data(), queue.size()}, reach, list);
    queue.clear();
  }

 private:
  // The pairs of the least bounds show how far the list can reach, and few others come so near.
  Shortlist Sample(size_t cue, size_t first, std::span<const float> lows, Shortlist& list) const {
    Flush(cue, list.bound(), list);
    Shortlist likely = list, sample = list;
    likely.Restart(LevelAt(list.bound()));
    likely.OfferRough(first, lows, 0, nullptr);
    likely.Finish();
    for (const Neighbour& one : likely.kept()) Queue(cue, one.index, list.bound(), sample);
    Flush(cue, list.bound(), sample);
    sample.Finish();
    return sample;
  }

  mutable std::vector<boost::container::static_vector<size_t, kAtOnce>> queues_;
  mutable std::vector<std::pair<uint32_t, float>> closed_;  // Groups, each past a level.
};

}  // namespace robam
