#include "kernels/shortlist.h"

#include <algorithm>

#include "kernels/passes/row_passes.h"

namespace robam::kernels {
namespace {

// A longer list is sorted only now and then, unless it must know its groups.
constexpr size_t kLongestKeptSorted = 64;

bool Precedes(const Neighbour& one, const Neighbour& other) {
  return one.distance < other.distance ||
         (one.distance == other.distance && one.index < other.index);
}

}  // namespace

void Shortlist::Offer(size_t pattern, double distance) {
  if (distance >= bound_) return;
  if (rules_.hidden != kNoGroup && rules_.groups[pattern] == rules_.hidden) return;
  const Neighbour offered{pattern, distance};
  size_t place = kept_.size();
  if (rules_.one_of_each_group) {
    const auto group_of = [&](const Neighbour& kept) { return rules_.groups[kept.index]; };
    place = std::ranges::find(kept_, rules_.groups[pattern], group_of) - kept_.begin();
    if (place < kept_.size() && !Precedes(offered, kept_[place])) return;
  } else if (rules_.count > kLongestKeptSorted) {
    kept_.push_back(offered);
    if (kept_.size() / 2 >= rules_.count) Finish();
    return;
  }
  if (place == rules_.count) --place;
  if (kept_.empty()) kept_.reserve(std::min(rules_.count, kLongestKeptSorted));
  if (place == kept_.size()) kept_.emplace_back();
  for (; place > 0 && Precedes(offered, kept_[place - 1]); --place) kept_[place] = kept_[place - 1];
  kept_[place] = offered;
  if (kept_.size() == rules_.count) bound_ = kept_.back().distance;
}

void Shortlist::Finish() {
  if (rules_.count <= kLongestKeptSorted) return;
  std::ranges::sort(kept_, Precedes);
  if (kept_.size() < rules_.count) return;
  kept_.resize(rules_.count);
  bound_ = kept_.back().distance;
}

void Shortlist::OfferAll(size_t first, std::span<const float> distances) {
  // The bound falls quickly, and soon leaves few places of a stretch to look at.
  for (size_t begin = 0, size = 32; begin < distances.size(); begin += size, size *= 2) {
    const auto stretch = distances.subspan(begin, std::min(size, distances.size() - begin));
    for (const size_t place : PlacesAtMost(stretch, bound_))
      Offer(first + begin + place, stretch[place]);
  }
}

// The last of a list that is made from rough distances is within `error` of the true one's last.
void Shortlist::OfferRough(size_t first, std::span<const float> distances, double error,
                           const std::function<double(size_t)>& exact) {
  if (error == 0) return OfferAll(first, distances);
  Shortlist rough = *this;
  rough.OfferAll(first, distances);
  rough.Finish();
  for (const size_t place : PlacesAtMost(distances, rough.bound() + 2 * error)) {
    const size_t pattern = first + place;
    const bool hidden = rules_.hidden != kNoGroup && rules_.groups[pattern] == rules_.hidden;
    if (!hidden && distances[place] - error <= bound_) Offer(pattern, exact(pattern));
  }
}

}  // namespace robam::kernels
