// The views of a cue. Each names the pattern that explains it best, and says how badly that does.
//
//   nearest   by the side's own distance, and for pictures at the best shift: flips, noise, masks
//   kept ink  by the share of the cue's ink that lies outside a pattern: lost ink, blots
//   outlines  by the directions of edges, wherever they lie: size, turns, boldness, fonts
#pragma once

#include <array>
#include <optional>

#include "space/space.h"

namespace robam {

enum View { kNearestView, kKeptInkView, kOutlineView, kViewCount };

struct Opinion {
  Neighbour nearest;
  Pose pose;
  Misfit misfit;
  bool tied = false;              // A rival lies just as near.
  double scale = 1, degrees = 0;  // As in RecallResult.
};

// It depends on no limit, so the same steps serve to judge a cue and to calibrate.
struct Evidence {
  std::array<std::optional<Opinion>, kViewCount> opinions;
  bool noisy = false;  // As in Texture; or as rough as noise, or far rougher than what it is like.
  bool only_intricate = false;  // It is rough by its strokes: noise would reach every edge.
  bool is_part = false;  // It lies wholly inside a pattern, or under a blot wholly around one.
};

class Examiner {
 public:
  // `own` are the memory's poses. Unless `weighs_rivals`, only the floors of misfits will count.
  Examiner(const Space& space, PoseRange own, int max_shift, bool weighs_rivals = true);

  // What Examine() must be given of the search in the memory's own poses.
  Wanted wanted() const { return {.count = 1 + rival_count_, .one_of_each_group = true}; }
  // A blank cue gets no opinion.
  Evidence Examine(const CueSet& cues, size_t row, const Search& search,
                   std::span<const Neighbour> nearest, uint32_t hidden = kNoGroup) const;

 private:
  Evidence InFrame(const CueSet& cues, size_t row, const Search& search,
                   std::span<const Neighbour> nearest, uint32_t hidden) const;
  Opinion OfNearest(const CueSet& cues, size_t row, const Search& search,
                    std::span<const Neighbour> nearest, size_t poses) const;
  // It may also overrule the opinions that `evidence` has.
  void AddKeptInk(const CueSet& cue, const Search& posed, uint32_t hidden,
                  Evidence& evidence) const;
  std::optional<Opinion> OfOutlines(const Matrix<float>& ink, const Search& search, size_t row,
                                    uint32_t hidden) const;
  CueSet InPlace(const CueSet& cue, Pose pose) const;

  const Space& space_;
  size_t own_poses_, rival_count_;
  bool weighs_rivals_;
  std::vector<Pose> poses_;  // That a picture is tried in.
};

// The bounds of each view's default limit, and the share of strangers that it may pass.
struct ViewBudget {
  LimitBounds bounds;
  double share;
  bool wary_of_few = false;
};
std::vector<ViewBudget> BudgetsOf(const Space& space);

}  // namespace robam
