// Pictures for tests, and moves written pixel by pixel.
#pragma once

#include <random>
#include <vector>

#include "robam/pose.h"
#include "support/pairs.h"

namespace robam::test {

// Each has `strokes` bars, 3 pixels wide and running across, down or diagonally.
inline Matrix<int8_t> StrokePictures(size_t count, int rows, int columns, int strokes,
                                     uint64_t seed) {
  std::mt19937_64 random(seed);
  Matrix<int8_t> bits(count, rows * columns, -1);
  for (size_t picture = 0; picture < count; ++picture) {
    for (int stroke = 0; stroke < strokes; ++stroke) {
      constexpr int kWays[4][2] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
      const auto [down, right] = kWays[random() % 4];
      const int top = 1 + random() % (rows - 4), left = 1 + random() % (columns - 4);
      for (int step = -6; step <= 6; ++step) {
        const int row = top + step * down, column = left + step * right;
        if (row < 1 || row > rows - 4 || column < 1 || column > columns - 4) continue;
        for (int k = 0; k < 9; ++k) bits(picture, (row + k / 3) * columns + column + k % 3) = 1;
      }
    }
  }
  return bits;
}

inline std::vector<float> Moved(std::span<const int8_t> picture, const Shape& shape, Pose pose,
                                float paper = -1) {
  const int rows = shape[0], columns = shape[1];
  std::vector<float> moved(picture.size(), paper);
  for (int k = 0; k < rows * columns; ++k) {
    int row = k / columns, column = k % columns;
    // Anticlockwise, the top right corner goes to the top left.
    for (int turn = 0; turn < pose.turns; ++turn) column = std::exchange(row, columns - 1 - column);
    row += pose.down;
    column += pose.right;
    if (row >= 0 && row < rows && column >= 0 && column < columns) {
      moved[row * columns + column] = picture[k];
    }
  }
  return moved;
}

// Levels from 0 for paper. About a third are an earlier picture that was moved and then damaged.
inline Matrix<int8_t> RelatedPictures(size_t count, const Shape& shape, int levels, uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](size_t end) { return static_cast<int>(random() % end); };
  Matrix<int8_t> pictures(count, shape[0] * shape[1]);
  for (size_t row = 0; row < count; ++row) {
    const bool related = row > 0 && below(3) == 0;
    if (related) {
      const Pose pose{below(9) - 4, below(9) - 4, shape[0] == shape[1] ? below(2) * below(4) : 0};
      std::ranges::copy(Moved(pictures.Row(below(row)), shape, pose, 0), &pictures(row, 0));
    }
    for (int dabs = related ? 3 + below(6) : pictures.cols() / 4; dabs > 0; --dabs)
      pictures(row, below(pictures.cols())) = 1 + below(levels - 1);
  }
  return pictures;
}

// As a side with so many levels, on paper of the lowest or of the highest.
inline Patterns InLevels(const Matrix<int8_t>& pictures, const Shape& shape, int levels,
                         bool inverted = false) {
  const size_t bits = levels - 1;
  Matrix<int8_t> spelled(pictures.rows(), pictures.cols() * bits);
  for (size_t k = 0; k < spelled.size(); ++k) {
    const size_t level = static_cast<uint8_t>(pictures.values()[k / bits]);
    spelled.values()[k] = k % bits < (inverted ? bits - level : level) ? 1 : -1;
  }
  return {std::move(spelled), shape, {.grey_levels = levels}};
}

inline std::vector<Pose> EveryPose(int shifts, bool turns) {
  std::vector<Pose> poses;
  const int span = 2 * shifts + 1;
  const int count = span * span * (turns ? 4 : 1);
  poses.reserve(count);
  for (int k = 0; k < count; ++k) {
    poses.push_back({k % span - shifts, k / span % span - shifts, k / span / span});
  }
  return poses;
}

inline Matrix<float> Stacked(const std::vector<std::vector<float>>& rows) {
  Matrix<float> matrix(rows.size(), rows.front().size());
  for (size_t row = 0; row < rows.size(); ++row) std::ranges::copy(rows[row], &matrix(row, 0));
  return matrix;
}

}  // namespace robam::test
