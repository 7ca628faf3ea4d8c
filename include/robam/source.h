// Rows of values as the user wrote them, from a file or an array. An Encoder gives them a meaning.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "robam/elements.h"
#include "robam/pairs.h"

namespace robam {

// The values that stand for -1 and +1.
struct Levels {
  double minus = -1, plus = 1;
  bool operator==(const Levels&) const = default;
};

// A cue as it came, where that was a picture of another size than its side's.
struct Original {
  Matrix<uint8_t> ink;  // From 0 for paper to 255.
  double pixel = 1;     // The side of one of those in the picture's own, if that was very large.
  double scale = 1;     // How many times larger the picture was than it is in the side's frame.
};

// Rows may be asked for in any order, but only rising order is quick. They are read on demand, so
// memory does not grow with their number. Copies share their file, so one thread uses them all.
struct Source {
  std::string name;  // For messages.
  size_t rows = 0;
  Shape shape;  // Of one row. Empty for a vector, whose rows are single values.
  std::string dtype = "float64";

  // A source has one of these, or both if it is a column of numbers in a text file.
  std::function<Numbers(size_t row)> numbers;  // NaN is unknown. Valid until the next call.
  std::function<std::string(size_t row)> text;

  // Pictures also have this, which unlike `numbers` lets each row have a height and width of its
  // own.
  struct Picture {
    Numbers values;
    Shape shape;
  };
  std::function<Picture(size_t row)> picture;
  // Cues that an Encoder made of those have this. It has no ink for a row of the side's size.
  std::function<Original(size_t row)> original;

  std::function<std::string(size_t row)> names;  // If the rows have any.
  std::vector<std::string> columns;              // Their headings, if they have any.
  // Where a row, or one value of it, is to be found: "cues.csv, line 7". See Place().
  std::function<std::string(size_t row, std::optional<size_t> index)> place;

  // What the format itself says about the meaning.
  Coding::Medium medium = Coding::Medium::kArray;
  std::optional<Levels> levels;
  bool bits = false;     // Marks or numbers that are sure to be bits: -1, +1, and 0 for unknown.
  bool symbols = false;  // The numbers are grey levels or characters, as in cells.h.
  bool folder = false;
  Shape packed_shape;

  size_t unread = 0;                                // Rows past --pairs, which were only counted.
  bool arranged = false;                            // By Encoder::Arrange.
  std::set<std::string, std::less<>> options_used;  // Those that have a bearing on it.
  std::vector<std::string> warnings;

  size_t width() const;  // Capped just above kMaxBits.
  std::string Place(size_t row, std::optional<size_t> index = std::nullopt) const;
};

// One row for each step along the first axis. Nothing is copied, so the values must outlive the
// source. Throws InputError for an array that is empty or whose rows pass the limit.
Source SourceOf(const ArrayView& array, std::string name = "the array");
template <typename T>
Source SourceOf(MatrixView<const T> matrix, std::string name = "the array") {
  constexpr ptrdiff_t kStep = sizeof(T);
  return SourceOf({matrix.data(),
                   ElementType::Of<T>(),
                   {matrix.rows(), matrix.cols()},
                   {kStep * static_cast<ptrdiff_t>(matrix.stride()), kStep}},
                  std::move(name));
}
Source SourceOf(std::vector<std::string> lines, std::string name);

}  // namespace robam
