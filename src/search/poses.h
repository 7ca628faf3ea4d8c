// Shifts and turns of pictures, and the search of patterns that may have taken any of them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "robam/cue_set.h"
#include "robam/pose.h"
#include "search/search.h"

namespace robam {

// By turns, and within each turn the shortest shifts first.
std::vector<Pose> PosesIn(PoseRange range);

// A picture in a pose, with `fill` coming in at the edges. Turns need a square shape. A pixel may
// be several values.
template <typename T>
std::vector<T> Posed(std::span<const T> picture, const Shape& shape, Pose pose, T fill);
// A stored pattern in a pose, on its paper: as bits, and as a cue in the pattern's own form.
std::vector<int8_t> PosedPattern(const Pairs& pairs, Side side, size_t pair, Pose pose);
CueSet PosedCues(const Pairs& pairs, Side side, size_t pair, std::span<const Pose> poses);
// The way back from each pose, for one cue. What the cue does not show is unknown.
CueSet MovedBack(const Pairs& pairs, Side side, const CueSet& cue, std::span<const Pose> poses);
// With paper wherever they are unknown.
CueSet OnPaper(const Pairs& pairs, Side side, const CueSet& cues);

// Each pattern counts in whichever of `poses` suits a cue best. No copies are made: the cue is
// moved back instead, and given to the search that `in_place` makes.
std::unique_ptr<Search> PosedSearch(const Pairs& pairs, Side side, CueSet cues,
                                    std::vector<Pose> poses,
                                    std::function<std::unique_ptr<Search>(CueSet)> in_place);

}  // namespace robam
