// One side's patterns in their own form, with all that depends on what they are: bits, grey levels,
// text or vectors. To add a kind, derive from Space and list it in spaces.cc.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/random.h"
#include "robam/cue_set.h"
#include "robam/runtime.h"
#include "search/scans.h"

namespace robam {

// Up to so many cells a side may be a textbook's, where even a perfect match is barely above
// chance.
inline constexpr size_t kTextbookCells = 40;

// How one cue stands to its nearest pattern, and to the rivals that come next.
struct Standing {
  struct Rival {
    double distance;  // From the cue.
    double between;   // From the nearest pattern, going by the cells that the cue knows.
  };

  const CueSet& cues;  // If the pattern has a pose, the cue has been moved back from it.
  size_t row;
  Neighbour nearest;
  std::span<const Rival> rivals;  // Nearest first, without any that tie with `nearest`.
  double ink;                     // As Search::Ink(), if rivals are few; otherwise NaN.
  double candidates;              // The patterns, times their poses.
  double known = 1;               // The share of the cue, as it was given.
  double beyond = 0;              // What values outside -1..+1 add to each distance from the cue.
};

// How badly a pattern explains a cue. Lower is better in both.
struct Misfit {
  double score = HUGE_VAL;  // To be judged by what strangers score.
  double floor = HUGE_VAL;  // Needs no strangers: from 1 up, chance explains the cue as well.
};

// By default a model keeps its limit on a score between these.
struct LimitBounds {
  double strictest, loosest;
};

// The way from a pattern towards another.
struct Steps {
  std::vector<size_t> flips;
  // The cell of each step, where the flips do not show it.
  std::optional<std::vector<size_t>> cells;
};

// Immutable, and safe to share between threads. The defaults are those of bits.
class Space {
 public:
  // `pairs` must outlive it, or not own their data.
  Space(const Pairs& pairs, Side side);
  virtual ~Space() = default;

  const Pairs& pairs() const { return pairs_; }
  Side side() const { return side_; }
  const Patterns& patterns() const { return pairs_.patterns(side_); }
  const Cells& cells() const { return cells_; }
  size_t cell_count() const { return pairs_.width(side_) / cells_.bits(); }
  // Whether it has as few cells as a textbook's exercise.
  virtual bool is_small() const { return cell_count() <= kTextbookCells; }
  // Whether it has rows and columns, and more cells than a textbook's.
  bool is_picture() const { return is_picture_; }
  // Whether its patterns are ink on paper, so that ink can be lost.
  virtual bool has_ink() const { return is_picture_; }

  // Searching.

  // Cues that are bits become symbols, if they all spell some.
  virtual CueSet InOwnForm(const CueSet& cues) const;
  // From a value for each bit, as CueSet::Floats() gives them.
  virtual CueSet CuesOf(MatrixView<const float> values) const { return values; }
  std::vector<float> ValuesOf(size_t pair) const;
  // Each bit as its sign, and each level as the nearest whole one.
  virtual CueSet Rounded(const CueSet& cues) const;
  // One cue, with its cells unknown wherever those of `like` are.
  CueSet KnownAs(const CueSet& cue, const CueSet& like) const;
  // Cues of the same side before an edit, in the terms of this one.
  virtual CueSet Translated(const CueSet& cues, const Space& before) const;
  CueSet AsCues(std::span<const size_t> chosen) const { return patterns().bits.Selected(chosen); }
  std::unique_ptr<Search> SearchOf(CueSet cues, Beyond beyond = Beyond::kCounted) const;
  // Each pattern counts in whichever of the poses suits a cue best.
  std::unique_ptr<Search> SearchOf(CueSet cues, std::vector<Pose> poses,
                                   Beyond beyond = Beyond::kCounted) const;
  std::unique_ptr<Search> SearchOf(CueSet cues, PoseRange poses,
                                   Beyond beyond = Beyond::kCounted) const;
  // How many such cues one search should take: some tenths of a second, in bounded memory.
  virtual size_t CuesPerSearch(const CueSet& cues, PoseRange poses = {}) const;

  // Distances.

  // Whether a distance is that between the bits, which are all that a memory of weights sees.
  virtual bool is_spelled() const { return true; }
  // Throws InputError if it is not.
  virtual void RequireSpelled() const {}
  // Whether different patterns lie apart, and the triangle inequality holds.
  virtual bool is_metric() const { return true; }
  virtual double Between(size_t pair, size_t other) const;
  // What a distance within so large a share of the cells would come to over all of them.
  virtual double OverWhole(double distance, double share) const { return distance / share; }
  // 1 at no distance, 0 for what is unrelated, and -1 for a negative.
  virtual double Overlap(double distance) const { return 1 - 2 * distance / diameter_; }
  // For each chosen pair, the first of the nearest patterns in another group. It is searched for
  // once.
  std::vector<std::optional<Neighbour>> Rivals(std::span<const size_t> chosen,
                                               const Progress& progress = {}) const;
  // The greatest distance at which every cue is nearer to its own pattern than to a rival that lies
  // so far from that.
  virtual double Radius(size_t pair, double rival_distance) const;
  double Radius(size_t pair, const std::optional<Neighbour>& rival) const {
    return Radius(pair, rival ? rival->distance : HUGE_VAL);
  }
  // How far a rounded answer may lie from a pattern, and still be that pattern.
  virtual double Tolerance(size_t /*pair*/) const { return 0; }
  // Whether a radius says anything of this cue.
  virtual bool IsInReach(const CueSet& cues, size_t row) const { return cues.excess(row) == 0; }
  // What beta multiplies: minus half the squared Euclidean distance between the two.
  virtual double Similarity(double distance) const {
    return -2 * distance * cells_.flips_per_unit();
  }
  // The cue that lies that share of the shortest way from one pattern to another.
  virtual std::vector<float> Towards(size_t pair, size_t other, double share) const;
  // Takes a pattern so many units nearer to the other, or all the way.
  virtual Steps StepsTowards(size_t pair, size_t other, size_t units) const;
  // Whether what equally near patterns share is itself an answer. A text with gaps is none.
  virtual bool has_blends() const { return true; }

  // Evidence that a cue is a damaged copy of a pattern.

  // Whether the cue says nothing, though it may lie near the pattern, as an empty page does.
  virtual bool IsBlank(const CueSet& cues, size_t row, size_t pair) const;
  // Whether its parts speak for different pairs, so that it is refused however near it lies. The
  // `hidden` group has no say.
  virtual bool IsSpliced(const CueSet& /*cues*/, size_t /*row*/, size_t /*pair*/,
                         uint32_t /*hidden*/) const {
    return false;
  }
  virtual bool has_parts() const { return false; }
  // The shortest way from a pattern to such a cue.
  virtual std::optional<Steps> StepsToSplice(size_t /*pair*/) const { return std::nullopt; }
  // The correlation over the cue's known cells, in standard deviations of a shuffled cue's.
  virtual double Likeness(const CueSet& cues, size_t row, size_t pair) const;
  // The test of plain recall: whether the best of so many random patterns would seldom be as like.
  virtual bool BeatsChance(const CueSet& cues, size_t row, size_t pair, double candidates) const;
  virtual Misfit MisfitOf(const Standing& standing) const;
  // The most that it looks at. Among many patterns the nearest few decide, and more cost time.
  virtual size_t rivals_weighed() const { return pairs_.size() > 200 ? 3 : SIZE_MAX; }
  virtual LimitBounds misfit_bounds() const;
  // A cue as a picture with 1 for ink and 0 for paper or unknown. It needs rows and columns.
  virtual Matrix<float> InkOf(const CueSet& cues, size_t row) const;
  // By how much that changes from each pixel to the next, in the order of the rows.
  double Roughness(const CueSet& cues, size_t row) const;
  // A picture that has only moved does not: paper came in along some edge.
  bool TouchesEveryEdge(const CueSet& cues, size_t row) const;

  // Random damage to one cue, given as a value for each bit.

  virtual double ValueScale() const { return 1; }  // The size of a typical value.
  // How many of the first cells can be damaged.
  virtual size_t CellsIn(std::span<const float> /*cue*/) const { return cell_count(); }
  virtual void AddNoise(double sigma, Random& random, std::span<float> cue) const;
  // A cell that is covered with a value on the scale of -1..+1, where 0 is unknown.
  virtual std::vector<float> Cover(float fill) const { return std::vector(cells_.bits(), fill); }
  // Gives `count` cells their opposite level, or another character.
  virtual void ChangeCells(size_t count, Random& random, std::span<float> cue) const;
  // Moves it by `count` units of distance, or by as many as it allows.
  virtual void TakeSteps(size_t count, Random& random, std::span<float> cue) const {
    ChangeCells(count, random, cue);
  }
  virtual double MeanSquaredDifference(std::span<const float> x, std::span<const float> y) const;

 protected:
  virtual std::unique_ptr<Search> SearchOfSymbols(CueSet cues) const;

 private:
  Pairs pairs_;
  Side side_;
  Cells cells_;
  double diameter_;
  bool is_picture_;
  mutable std::once_flag rivals_once_;
  mutable std::vector<std::atomic<uint32_t>> rivals_;  // One more than each one's; 0 until known.
};

const Space& SpaceOf(const Pairs& pairs, Side side);

}  // namespace robam
