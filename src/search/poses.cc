#include "search/poses.h"

#include <algorithm>
#include <cmath>

#include "search/bit_grid.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

int64_t ValuesPerPixel(size_t values, const Shape& shape) { return values / (shape[0] * shape[1]); }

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

Matrix<uint64_t> TurnedWords(std::span<const uint64_t> words, size_t width, const Shape& shape,
                             int turns) {
  Matrix<uint64_t> turned(1, words.size(), {words.begin(), words.end()});
  if (turns % 4 == 0) return turned;
  std::vector<int8_t> signs(width);
  kernels::UnpackSigns(words, signs);
  kernels::PackSigns(TurnedPicture<int8_t>(signs, shape, turns), turned.values());
  return turned;
}

// Turning back first lets each turn be made once, and the shift is then turned too.
CueSet PackedMovedBack(const Pairs& pairs, Side side, const CueSet& cue,
                       std::span<const Pose> poses) {
  int reach = 0;
  for (const Pose pose : poses)
    reach = std::max({reach, std::abs(pose.down), std::abs(pose.right)});
  const BitGrid grid(pairs, side, reach);
  const Shape& shape = pairs.patterns(side).shape;
  Matrix<uint64_t> positive(poses.size(), grid.words()), known = positive;
  Matrix<uint64_t> turned, turned_known;
  for (size_t row = 0; row < poses.size(); ++row) {
    const int turns = poses[row].turns;
    if (row == 0 || turns != poses[row - 1].turns) {
      turned = TurnedWords(cue.positive().Row(0), cue.width(), shape, 4 - turns);
      turned_known = TurnedWords(cue.known().empty() ? grid.all() : cue.known().Row(0), cue.width(),
                                 shape, 4 - turns);
    }
    int down = -poses[row].down, right = -poses[row].right;
    for (int turn = 0; turn < turns; ++turn) down = std::exchange(right, -down);
    grid.Shift(turned.values(), down, right, positive.Row(row));
    grid.Shift(turned_known.values(), down, right, known.Row(row));
  }
  return {std::move(positive), cue.width(), std::move(known)};
}

float PaperIn(const CueSet& like, const Pairs& pairs, Side side) {
  const float paper = IndexOf(pairs, side).paper();
  return like.cells() ? (paper + 1) / 2 * like.cells()->bits() : paper;
}

CueSet InFormOf(const CueSet& like, Matrix<float> values) {
  return like.cells() ? CueSet(std::move(values), *like.cells()) : CueSet(values);
}

}  // namespace

bool HasRowsAndColumns(const Pairs& pairs, Side side) {
  const Shape& shape = pairs.patterns(side).shape;
  return shape.size() == 2 && shape[0] > 1 && shape[1] > 1 && Cells(pairs, side).has_bits();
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
  std::vector<int8_t> pattern = pairs.patterns(side).bits.Signs(pair);
  if (pose == Pose{}) return pattern;
  return Posed<int8_t>(pattern, pairs.patterns(side).shape, pose, IndexOf(pairs, side).paper());
}

CueSet OnPaper(const Pairs& pairs, Side side, const CueSet& cues) {
  const float paper = PaperIn(cues, pairs, side);
  if (!cues.packed()) {
    auto values = Matrix<float>::From(cues.values());
    for (float& value : values.values())
      value = (cues.cells() ? std::isnan(value) : value == 0) ? paper : value;
    return InFormOf(cues, std::move(values));
  }
  auto positive = Matrix<uint64_t>::From(cues.positive());
  for (size_t row = 0; paper > 0 && row < cues.known().rows(); ++row) {
    for (size_t word = 0; word < positive.cols(); ++word)
      positive(row, word) |= ~cues.known()(row, word);
    positive(row, positive.cols() - 1) &= ~uint64_t{0} >> (-cues.width() % 64);
  }
  return {std::move(positive), cues.width()};
}

CueSet PosedCues(const Pairs& pairs, Side side, size_t pair, std::span<const Pose> poses) {
  const Patterns& patterns = pairs.patterns(side);
  const Cells cells(patterns.coding);
  CueSet own(patterns.bits.Selected({&pair, 1}));
  if (poses.size() == 1 && poses.front() == Pose{}) return own;
  const Matrix<float> picture = own.CellValues(cells);
  const float fill = PaperIn(own, pairs, side);
  Matrix<float> posed(poses.size(), picture.cols());
  for (size_t row = 0; row < poses.size(); ++row)
    std::ranges::copy(Posed(picture.values(), patterns.shape, poses[row], fill), &posed(row, 0));
  return InFormOf(own, std::move(posed));
}

CueSet MovedBack(const Pairs& pairs, Side side, const CueSet& cue, std::span<const Pose> poses) {
  if (cue.packed()) return PackedMovedBack(pairs, side, cue, poses);
  const Shape& shape = pairs.patterns(side).shape;
  Matrix<float> back(poses.size(), cue.values().cols());
  for (size_t row = 0; row < poses.size(); ++row) {
    const auto [down, right, turns] = poses[row];
    ShiftPicture<float>(cue.values().Row(0), shape, -down, -right, cue.cells() ? NAN : 0,
                        back.Row(row));
    if (turns != 0)
      std::ranges::copy(TurnedPicture<float>(back.Row(row), shape, 4 - turns), &back(row, 0));
  }
  return InFormOf(cue, std::move(back));
}

}  // namespace robam
