// With the part of a cue that falls off as it is moved back compared with paper,
//
//   distance(cue, posed pattern) = distance(cue moved back, pattern) + ink(cue) - ink(moved back).
#include <algorithm>

#include "kernels/passes/row_passes.h"
#include "search/poses.h"

namespace robam {
namespace {

class SearchOfPoses final : public Search {
 public:
  SearchOfPoses(const Pairs& pairs, Side side, CueSet cues, std::vector<Pose> poses,
                std::function<std::unique_ptr<Search>(CueSet)> in_place)
      : Search(pairs, cues.size()),
        side_(side),
        cues_(std::move(cues)),
        poses_(std::move(poses)),
        in_place_(std::move(in_place)),
        unmoved_(in_place_(cues_)) {}

  double Distance(size_t cue, size_t pair) const override { return BestPose(cue, pair).distance; }
  Pose PoseOf(size_t cue, size_t pair) const override {
    return poses_[IsSure(cue, pair) ? best_(cue, pair) : BestPose(cue, pair).index];
  }
  double Ink(size_t cue) const override { return unmoved_->Ink(cue); }

 private:
  static constexpr int32_t kUnsure = -1;

  bool IsSure(size_t cue, size_t pair) const {
    return !best_.empty() && best_(cue, pair) != kUnsure;
  }

  // Calls visit(search, its row, the pose's place, the ink that fell off) for each pose of a run.
  template <typename Visit>
  void ForEachPose(size_t cue, size_t first, size_t end, const Visit& visit) const {
    const size_t together = std::min<size_t>(49, CuesPerBatch(pairs()));
    const double ink = Ink(cue);
    for (; first < end; first += together) {
      const auto some = std::span(poses_).subspan(first, std::min(together, end - first));
      const auto search = in_place_(MovedBack(pairs(), side_, cues_.Rows(cue, 1), some));
      for (size_t row = 0; row < some.size(); ++row)
        visit(*search, row, first + row, ink - search->Ink(row));
    }
  }

  // The pose's place, and the distance in it.
  Neighbour BestPose(size_t cue, size_t pair) const {
    const bool sure = IsSure(cue, pair);
    const size_t first = sure ? best_(cue, pair) : 0;
    if (sure && Table().errors[cue] == 0) return {first, Table().values(cue, pair)};
    Neighbour best{0, HUGE_VAL};
    ForEachPose(cue, first, sure ? first + 1 : poses_.size(),
                [&](const Search& search, size_t row, size_t place, double lost) {
                  const double distance = search.Distance(row, pair) + lost;
                  if (distance < best.distance) best = {place, distance};
                });
    return best;
  }

  RoughDistances Measure() const override {
    const size_t count = pairs().size();
    RoughDistances rough{{size(), count, HUGE_VALF}, std::vector<double>(size())};
    Matrix<int32_t> best(size(), count);
    for (size_t cue = 0; cue < size(); ++cue) {
      float* least = &rough.values(cue, 0);
      int32_t* places = &best(cue, 0);
      std::vector<float> next(count, HUGE_VALF);  // In the second best pose.
      double& error = rough.errors[cue];
      ForEachPose(cue, 0, poses_.size(),
                  [&](const Search& search, size_t row, size_t place, double lost) {
                    const auto& [values, errors] = search.Table();
                    kernels::TakeLeast(values.Row(row), lost, place, least, next.data(), places);
                    // Whatever is not a whole number of halves has been rounded again.
                    if (errors[row] == 0 && 2 * lost == std::floor(2 * lost)) return;
                    const double size = cues_.width() + cues_.excess(cue);
                    error = std::max(error, errors[row] + 0x1p-22 * size);
                  });
      for (size_t pair = 0; error > 0 && pair < count; ++pair) {
        if (next[pair] - least[pair] <= 2 * error) places[pair] = kUnsure;
      }
    }
    best_ = std::move(best);
    return rough;
  }

  Side side_;
  CueSet cues_;
  std::vector<Pose> poses_;
  std::function<std::unique_ptr<Search>(CueSet)> in_place_;
  std::unique_ptr<Search> unmoved_;
  mutable Matrix<int32_t> best_;  // Once measured: for each cue and pair, the best pose's place.
};

}  // namespace

std::unique_ptr<Search> PosedSearch(const Pairs& pairs, Side side, CueSet cues,
                                    std::vector<Pose> poses,
                                    std::function<std::unique_ptr<Search>(CueSet)> in_place) {
  return std::make_unique<SearchOfPoses>(pairs, side, std::move(cues), std::move(poses),
                                         std::move(in_place));
}

}  // namespace robam
