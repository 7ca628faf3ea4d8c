// Compares a batch of cues with the stored patterns. Every question about which patterns lie near a
// cue goes through here, and is answered exactly.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernels/shortlist.h"
#include "robam/pairs.h"
#include "robam/pose.h"

namespace robam {

using kernels::kNoGroup;
using kernels::Shortlist;

struct Wanted {
  size_t count = 1;          // The most pairs for each cue,
  double within = HUGE_VAL;  // and the farthest that they may lie.
  // Only the nearest pair of each group, so that those after the first are its rivals.
  bool one_of_each_group = false;
  std::span<const uint32_t> hidden;  // For each cue, a group to pass over; or empty.
  bool farthest = false;             // Whether to set Shortlist::farthest.
};

inline constexpr Wanted kWithRival{.count = 2, .one_of_each_group = true};

// From each cue to each pattern. No entry of a row is off by more than that row's error.
struct RoughDistances {
  Matrix<float> values;
  std::vector<double> errors;
};

// It keeps what it has worked out about its cues, so one thread uses it. A cue's answers do not
// depend on the others. Distances are in the side's own unit.
class Search {
 public:
  virtual ~Search() = default;

  size_t size() const { return size_; }

  std::vector<Shortlist> Nearest(const Wanted& wanted) const { return Nearest(wanted, 0, size_); }
  Shortlist NearestTo(size_t cue, const Wanted& wanted) const;
  // The same, from a finished search of the cue for at least as many. It searches again only if
  // those are of too few groups.
  Shortlist NearestAmong(const Shortlist& more, size_t cue, const Wanted& wanted) const;
  // For work that needs them all. It holds a float for each cue and pair.
  const RoughDistances& Table() const;

  virtual double Distance(size_t cue, size_t pair) const = 0;
  // The pose in which the pattern lies that near; of several, the first.
  virtual Pose PoseOf(size_t /*cue*/, size_t /*pair*/) const { return {}; }
  // The distance to a blank page, on a side that can have one.
  virtual double Ink(size_t /*cue*/) const { return NAN; }

 protected:
  // `pairs` must outlive it.
  Search(const Pairs& pairs, size_t cue_count) : pairs_(pairs), size_(cue_count) {}
  const Pairs& pairs() const { return pairs_; }

  virtual RoughDistances Measure() const = 0;
  // Offers patterns to the lists of the cues from `first` on. By default it reads Table().
  virtual void Scan(size_t first, std::span<Shortlist> lists, const Wanted& wanted) const;

 private:
  std::vector<Shortlist> Nearest(const Wanted& wanted, size_t first, size_t count) const;
  Shortlist::Rules RulesFor(const Wanted& wanted) const;

  const Pairs& pairs_;
  size_t size_;
  mutable std::optional<RoughDistances> table_;
};

// For cues on both sides, whose distances add up. `a` and `b` must outlive it.
std::unique_ptr<Search> JointSearch(const Pairs& pairs, const Search& a, const Search& b);

// The first of `nearest` that is a rival of `pair`.
std::optional<Neighbour> RivalAmong(const Pairs& pairs, std::span<const Neighbour> nearest,
                                    size_t pair);

// How many cues to handle at a time, so that their tables and fields take bounded memory.
size_t CuesPerBatch(const Pairs& pairs);
// A batch of at most `most`, such that `count` cues give every thread the same work. It depends on
// the number of threads, so use it only where batching cannot change a result.
size_t EvenShare(size_t count, size_t most);
// The same, and no more than CuesPerBatch().
size_t EvenBatch(const Pairs& pairs, size_t count, size_t most = SIZE_MAX);

}  // namespace robam
