#include "search/search.h"

#include <algorithm>

#include "kernels/passes/row_passes.h"
#include "kernels/threads/parallel.h"

namespace robam {
namespace {

class SumOfSearches final : public Search {
 public:
  SumOfSearches(const Pairs& pairs, const Search& a, const Search& b)
      : Search(pairs, a.size()), a_(a), b_(b) {}

  double Distance(size_t cue, size_t pair) const override {
    return a_.Distance(cue, pair) + b_.Distance(cue, pair);
  }
  Pose PoseOf(size_t cue, size_t pair) const override {
    const Pose pose = a_.PoseOf(cue, pair);
    return pose != Pose{} ? pose : b_.PoseOf(cue, pair);
  }

 private:
  RoughDistances Measure() const override {
    RoughDistances sum = a_.Table();
    const RoughDistances& other = b_.Table();
    for (size_t cue = 0; cue < size(); ++cue) {
      const auto row = sum.values.Row(cue);
      std::ranges::transform(row, other.values.Row(cue), row.begin(), std::plus());
      sum.errors[cue] += other.errors[cue] + 0x1p-23 * kernels::RangeOf(row).highest;
    }
    return sum;
  }

  const Search &a_, &b_;
};

}  // namespace

const RoughDistances& Search::Table() const {
  if (!table_) table_ = Measure();
  return *table_;
}

void Search::Scan(size_t first, std::span<Shortlist> lists, const Wanted& wanted) const {
  const auto& [values, errors] = Table();
  for (size_t cue = first; Shortlist & list : lists) {
    list.OfferRough(0, values.Row(cue), errors[cue],
                    [&](size_t pair) { return Distance(cue, pair); });
    if (wanted.farthest) list.farthest = kernels::RangeOf(values.Row(cue)).highest;
    ++cue;
  }
}

Shortlist::Rules Search::RulesFor(const Wanted& wanted) const {
  const bool by_groups = wanted.one_of_each_group && pairs_.group_count() < pairs_.size();
  const size_t there = by_groups ? pairs_.group_count() : pairs_.size();
  return {std::min(wanted.count, there), pairs_.groups(), by_groups};
}

std::vector<Shortlist> Search::Nearest(const Wanted& wanted, size_t first, size_t count) const {
  Shortlist::Rules rules = RulesFor(wanted);
  std::vector<Shortlist> lists;
  lists.reserve(count);
  for (size_t cue = first; cue < first + count; ++cue) {
    if (!wanted.hidden.empty()) rules.hidden = wanted.hidden[cue];
    lists.emplace_back(rules, wanted.within);
  }
  Scan(first, lists, wanted);
  for (Shortlist& list : lists) list.Finish();
  return lists;
}

Shortlist Search::NearestTo(size_t cue, const Wanted& wanted) const {
  return std::move(Nearest(wanted, cue, 1).front());
}

Shortlist Search::NearestAmong(const Shortlist& more, size_t cue, const Wanted& wanted) const {
  const Shortlist::Rules rules = RulesFor(wanted);
  Shortlist list(rules);
  list.farthest = more.farthest;
  for (const auto& [pair, distance] : more.kept()) {
    list.Offer(pair, distance);
    if (list.kept().size() == rules.count) return list;
  }
  return NearestTo(cue, wanted);
}

std::unique_ptr<Search> JointSearch(const Pairs& pairs, const Search& a, const Search& b) {
  return std::make_unique<SumOfSearches>(pairs, a, b);
}

std::optional<Neighbour> RivalAmong(const Pairs& pairs, std::span<const Neighbour> nearest,
                                    size_t pair) {
  for (const Neighbour& other : nearest) {
    if (other.index != pair && pairs.group(other.index) != pairs.group(pair)) return other;
  }
  return std::nullopt;
}

size_t CuesPerBatch(const Pairs& pairs) {
  constexpr size_t kValuesPerBatch = size_t{1} << 22;
  const size_t longest = std::max({pairs.size(), pairs.width(Side::kA), pairs.width(Side::kB)});
  return std::clamp<size_t>(kValuesPerBatch / longest, 1, 96);
}

size_t EvenShare(size_t count, size_t most) {
  const size_t threads = kernels::ThreadCount(), per_turn = threads * most;
  const size_t batches = std::max<size_t>(1, (count + per_turn - 1) / per_turn) * threads;
  return std::max<size_t>(1, (count + batches - 1) / batches);
}

size_t EvenBatch(const Pairs& pairs, size_t count, size_t most) {
  return EvenShare(count, std::min(most, CuesPerBatch(pairs)));
}

}  // namespace robam
