// What the caller has settled about reading one side.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "robam/options.h"
#include "robam/pairs.h"
#include "robam/runtime.h"

namespace robam::formats {

// The values that stand for -1 and +1.
struct Levels {
  double minus = -1, plus = 1;
  bool operator==(const Levels&) const = default;
};
inline constexpr Levels kBipolar = {-1, 1}, kUnitLevels = {0, 1}, kByteLevels = {0, 255};

// Starts a comment, in a table or an .npy header, that states the levels.
inline constexpr std::string_view kCodingComment = "# coding ";

std::string LevelsText(Levels levels);  // As --coding takes it: "0..255".
std::optional<Levels> ParseLevels(std::string_view text);

enum class LabelColumn { kDetect, kFirst, kLast, kNone };

struct Reading {
  Side side = Side::kA;
  size_t most_rows = std::numeric_limits<size_t>::max();  // Later rows need not be looked at.

  std::optional<Levels> levels;
  bool levels_shared = false;  // It was given once for both sides.
  bool labels = false;         // Text and integer vectors are labels, whatever they look like.
  std::optional<double> threshold;
  bool threshold_shared = false;
  std::optional<bool> by_name;  // Whether two tables pair by their labels.

  std::optional<bool> light_ink;
  Shape size;  // Pictures are resized to it, unless it is empty.

  std::optional<bool> header;
  LabelColumn label_column = LabelColumn::kDetect;
  std::optional<bool> decimal_comma;

  size_t partner_rows = 0;     // For side B, the number of rows that side A has.
  Shape expected;              // For cues, the shape of the model's patterns.
  bool plain_numbers = false;  // Not patterns: no row or column is taken for a numbering.

  bool keep_empty = false;  // Rows and columns of empty cells are part of the table.

  const Progress* progress = nullptr;  // Used only while a source is being opened.
  std::optional<Coding> known;         // For pairs that join a model, its coding.
};

// `options` follow PairReadingOptions() or CueReadingOptions().
Reading ReadingOf(const Options& options, Side side);

}  // namespace robam::formats
