// The nearest patterns that a scan has met so far. Every kind of scan feeds one for each cue.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>

#include "robam/neighbour.h"

namespace robam::kernels {

inline constexpr uint32_t kNoGroup = UINT32_MAX;

// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector never allocates.
class Shortlist {
 public:
  struct Rules {
    size_t count = 1;                  // The most to keep.
    std::span<const uint32_t> groups;  // A number for each pattern, if either rule below is used.
    bool one_of_each_group = false;
    uint32_t hidden = kNoGroup;  // A group that is passed over.
  };

  explicit Shortlist(const Rules& rules, double within = HUGE_VAL) : rules_(rules) {
    Restart(within);
  }
  // Empties it. From now on it takes only patterns at a distance of at most `within`.
  void Restart(double within) {
    kept_.clear();
    bound_ = within == HUGE_VAL ? within : std::nextafter(within, HUGE_VAL);
  }

  // Only a pattern that is nearer than this can still join.
  double bound() const { return bound_; }
  // So many of the nearest patterns usually fill it.
  size_t likely_offers() const {
    return std::min(rules_.count, SIZE_MAX / 2) + (rules_.hidden != kNoGroup);
  }
  // Of equally near patterns the first is kept, so offer those in rising order.
  void Offer(size_t pattern, double distance);
  // Offers patterns `first`, `first` + 1 and so on. No distance is off by more than `error`, and
  // `exact` is asked for those that could join.
  void OfferRough(size_t first, std::span<const float> distances, double error,
                  const std::function<double(size_t pattern)>& exact);
  // Says that it has been offered all that could join, so that a scan may pass it over.
  void Close() { bound_ = -HUGE_VAL; }
  bool closed() const { return bound_ == -HUGE_VAL; }
  // Ends the scan.
  void Finish();

  // Nearest first, and of equally near ones the first.
  std::span<const Neighbour> kept() const { return {kept_.data(), kept_.size()}; }

  // No pattern lies much farther than this. A scan sets it only on request, and not for text,
  // which has no negative.
  double farthest = 0;

 private:
  void OfferAll(size_t first, std::span<const float> distances);

  Rules rules_;
  double bound_ = HUGE_VAL;
  boost::container::small_vector<Neighbour, 4> kept_;
};

}  // namespace robam::kernels
