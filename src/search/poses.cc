#include "search/poses.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "coding/sources.h"
#include "kernels/passes/lane_sum.h"
#include "kernels/passes/row_passes.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

int64_t ValuesPerPixel(size_t values, const Shape& shape) { return values / CappedSize(shape); }

template <typename T>
void ShiftPicture(std::span<const T> picture, const Shape& shape, int down, int right, T fill,
                  std::span<T> out) {
  const int64_t depth = ValuesPerPixel(picture.size(), shape), columns = shape.back() * depth;
  right *= static_cast<int>(depth);
  std::ranges::fill(out, fill);
  const int64_t rows = std::ssize(picture) / columns, kept = columns - std::abs(right);
  for (int64_t row = std::max(0, down); kept > 0 && row < rows + std::min(0, down); ++row) {
    std::copy_n(&picture[(row - down) * columns + std::max(0, -right)], kept,
                &out[row * columns + std::max(0, right)]);
  }
}

template <typename T>
std::vector<T> TurnedPicture(std::span<const T> picture, const Shape& shape, int turns) {
  const int64_t size = shape.back(), depth = ValuesPerPixel(picture.size(), shape);
  std::vector<T> turned(picture.begin(), picture.end());
  // For each number of turns: where the top left comes from, and the steps down and to the right.
  const int64_t walks[4][3] = {{0, size, 1},
                               {size - 1, -1, size},
                               {size * size - 1, -size, -1},
                               {size * (size - 1), 1, -size}};
  const auto [corner, down, right] = walks[turns % 4];
  for (int64_t row = 0; turns % 4 != 0 && row < size; ++row) {
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t column = 0; column < size; ++column) {
        turned[(row * size + column) * depth + k] =
            picture[(corner + row * down + column * right) * depth + k];
      }
    }
  }
  return turned;
}

double SumOfValues(std::span<const float> values) {
  return kernels::LaneSum(values.size(), [&](size_t k) { return values.data()[k]; });
}

}  // namespace

bool HasRowsAndColumns(const Pairs& pairs, Side side) {
  const Shape& shape = pairs.patterns(side).shape;
  return shape.size() == 2 && shape[0] > 1 && shape[1] > 1;
}

PoseRange RangeOnSide(const Pairs& pairs, Side side, PoseRange range) {
  if (!HasRowsAndColumns(pairs, side)) return {};
  const Shape& shape = pairs.patterns(side).shape;
  return {range.shifts, range.turns && shape[0] == shape[1]};
}

std::vector<Pose> PosesIn(PoseRange range) {
  std::vector<Pose> poses;
  for (int turns = 0; turns < (range.turns ? 4 : 1); ++turns) {
    for (int down = -range.shifts; down <= range.shifts; ++down) {
      for (int right = -range.shifts; right <= range.shifts; ++right) {
        poses.push_back({down, right, turns});
      }
    }
  }
  std::ranges::stable_sort(poses, {}, [](Pose pose) {
    return std::pair(pose.turns, pose.down * pose.down + pose.right * pose.right);
  });
  return poses;
}

template <typename T>
std::vector<T> Posed(std::span<const T> picture, const Shape& shape, Pose pose, T fill) {
  std::vector<T> posed(picture.size());
  ShiftPicture<T>(TurnedPicture(picture, shape, pose.turns), shape, pose.down, pose.right, fill,
                  posed);
  return posed;
}
template std::vector<float> Posed(std::span<const float>, const Shape&, Pose, float);

std::vector<int8_t> PosedPattern(const Pairs& pairs, Side side, size_t pair, Pose pose) {
  const auto pattern = pairs.bits(side).Row(pair);
  if (pose == Pose{}) return {pattern.begin(), pattern.end()};
  return Posed(pattern, pairs.patterns(side).shape, pose, IndexOf(pairs, side).paper());
}

std::vector<float> Unposed(std::span<const float> cue, const Shape& shape, Pose pose) {
  std::vector<float> back(cue.size());
  ShiftPicture<float>(cue, shape, -pose.down, -pose.right, 0, back);
  return pose.turns == 0 ? back : TurnedPicture<float>(back, shape, 4 - pose.turns);
}

PosedPatterns::PosedPatterns(const Pairs& pairs, Side side, PoseRange range)
    : pairs_(pairs), side_(side) {
  range = RangeOnSide(pairs, side, range);
  if (range.moves()) poses_ = PosesIn(range);
}

PosedPatterns::PosedPatterns(const Pairs& pairs, Side side, Pose only)
    : pairs_(pairs), side_(side) {
  if (only != Pose{}) poses_ = {only};
}

// cue . posed pattern = unposed cue . pattern + paper * (the sum of the cue's values that fell
// off).
kernels::RoughProduct PosedPatterns::Screen(MatrixView<const float> cues) const {
  if (!moves()) return index().Screen(cues);
  kernels::RoughProduct best{{cues.rows(), pairs_.size(), -std::numeric_limits<float>::infinity()},
                             std::vector<double>(cues.rows())};
  const size_t together = std::min<size_t>(16, CuesPerBatch(pairs_));
  Matrix<float> unposed(together, cues.cols());
  for (size_t row = 0; row < cues.rows(); ++row) {
    const auto cue = cues.Row(row);
    const double sum = SumOfValues(cue);
    for (size_t first = 0; first < poses_.size(); first += together) {
      const size_t count = std::min(together, poses_.size() - first);
      for (size_t i = 0; i < count; ++i) {
        std::ranges::copy(Unposed(cue, pairs_.patterns(side_).shape, poses_[first + i]),
                          &unposed(i, 0));
      }
      const auto [overlaps, errors] = index().Screen(unposed.Rows(0, count));
      for (size_t i = 0; i < count; ++i) {
        const float edge = index().paper() * (sum - SumOfValues(unposed.Row(i)));
        std::ranges::transform(
            overlaps.Row(i), best.values.Row(row), &best.values(row, 0),
            [=](float overlap, float most) { return std::max(most, overlap + edge); });
        best.errors[row] = std::max(best.errors[row], errors[i]);
      }
    }
    if (kernels::AllTernary(cue)) continue;
    // The rounding of `edge`, and of adding it.
    best.errors[row] +=
        0x1p-22 * kernels::LaneSum(cue.size(), [&](size_t k) { return std::abs(cue[k]); });
  }
  return best;
}

PosedPatterns::Fit PosedPatterns::BestFit(std::span<const float> cue, size_t pair) const {
  const auto pattern = pairs_.bits(side_).Row(pair);
  if (!moves()) return {kernels::Overlap(cue, pattern)};
  const Shape& shape = pairs_.patterns(side_).shape;
  std::vector<int8_t> turned, posed(pattern.size());
  Fit best{-std::numeric_limits<double>::infinity()};
  for (int turns = -1; const Pose pose : poses_) {
    if (std::exchange(turns, pose.turns) != pose.turns) {
      turned = TurnedPicture(pattern, shape, turns);
    }
    ShiftPicture<int8_t>(turned, shape, pose.down, pose.right, index().paper(), posed);
    const double overlap = kernels::Overlap(cue, posed);
    if (overlap > best.overlap) best = {overlap, pose};
  }
  return best;
}

std::vector<size_t> PosedPatterns::Nearest(std::span<const float> cue,
                                           std::span<const float> overlaps, double error) const {
  return Best(overlaps, error, [&](size_t pair) { return BestFit(cue, pair).overlap; });
}

}  // namespace robam
