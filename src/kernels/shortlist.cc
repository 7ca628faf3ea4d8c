#include "kernels/shortlist.h"

#include <algorithm>

#include "kernels/passes/row_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/shortlist.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/select-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {

void OfferFloats(size_t first, std::span<const float> distances, Shortlist& list) {
  for (size_t begin = 0; begin < distances.size(); begin += kLongestRow) {
    std::span<const float> row =
        distances.subspan(begin, std::min(kLongestRow, distances.size() - begin));
    alignas(64) float room[kLongestRow];
    if (row.size() % 64 != 0) row = Padded(room, std::copy_n(row.data(), row.size(), room) - room);
    OfferRow(row, first + begin, {}, list);
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {
namespace {

HWY_EXPORT(OfferFloats);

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
  HWY_DYNAMIC_DISPATCH(OfferFloats)(first, distances, *this);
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
#endif
