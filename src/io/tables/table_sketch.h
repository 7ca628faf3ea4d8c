// Summaries of a table's rows and columns, from which its layout is decided.
#pragma once

#include <algorithm>
#include <cmath>

#include "io/source.h"
#include "io/tables/cells.h"

namespace robam::formats {

// What is known of the numbers in some cells.
struct CellRange {
  double least = HUGE_VAL, most = -HUGE_VAL;

  void Add(double value) {  // NaN leaves both as they are.
    least = std::min(least, value);
    most = std::max(most, value);
  }
  void Add(const CellRange& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
  bool within_unit() const { return least >= -1 && most <= 1; }
};

// A cell such as "x = (1" in front of values: taken for a label, it would cost the row a value.
inline bool OpensWithValue(const Cell& cell) {
  const size_t bracket = cell.text.find_last_of("([{");
  return cell.kind == Cell::kText && bracket != std::string_view::npos &&
         ParseCell(cell.text.substr(bracket + 1)).kind == Cell::kNumber;
}

struct RecordSketch {
  explicit RecordSketch(const RecordReader& reader)
      : line(reader.line()), cells(reader.cells().size()) {
    const std::vector<Cell>& all = reader.cells();
    for (size_t k = 0; k < cells; ++k) {
      values += all[k].is_value();
      texts += all[k].kind == Cell::kText;
      if (k > 0) inner.Add(all[k].value);
      bracketed = bracketed || (k > 0 && all[k].is_value() && OpensWithValue(all[k - 1]));
    }
    comment = all.front().kind == Cell::kText && OnlyOf(all.front().text.substr(0, 1), "#%") &&
              OnlyOf(Trim(reader.text()).substr(1, 1), " #%");

    // Column numbers, as pandas writes them, perhaps with an unnamed or named column at an end.
    const size_t first = all.front().is_value() ? 0 : 1;
    while (first + ramp < cells && all[first + ramp].value == all[first].value + ramp) ++ramp;
    if (ramp == 0 || ramp != values || (all[first].value != 0 && all[first].value != 1)) ramp = 0;
    empty_corner = all.front().kind == Cell::kEmpty;

    const std::string& text = reader.text();
    const auto count = [&](char low, char high) {
      return std::ranges::count_if(text, [&](char c) { return c >= low && c <= high; });
    };
    mistyped_bits = count('0', '1') >= 2 && count('2', '9') == 0 &&
                    count('A', 'z') + count('\x80', '\xff') <= 1;
  }

  bool has_values() const { return !comment && values > 0 && values >= texts; }

  size_t line, cells, values = 0, texts = 0;
  size_t ramp = 0;  // The number of values, if they count up from 0 or 1.
  CellRange inner;  // Leaves out the first column, which may number the rows.
  bool comment = false, empty_corner = false, mistyped_bits = false, bracketed = false;
};

struct ColumnSketch {
  void Add(const Cell& cell, size_t row) {
    if (row == 0) first = cell.value;
    counts_up = counts_up && cell.value == first + row;
    if (cell.kind == Cell::kEmpty) return;
    ++filled;
    texts += cell.kind == Cell::kText;
    numbers += cell.kind == Cell::kNumber;
    truths += cell.kind == Cell::kTruth;
    range.Add(cell.value);
    marks = marks || (cell.text.size() > 2 && cell.text.find_first_of(".,") != std::string::npos);
    integers = integers && !(cell.value > std::floor(cell.value));
    padded =
        padded || (cell.text.size() > 1 && cell.text[0] == '0' && OnlyOf(cell.text, "0123456789"));
    shortest = std::min(shortest, cell.text.size());
    if (cell.text.size() > 1 || longest_bits > 0) {
      longest_bits = std::max(longest_bits, IsBitString(cell.text) ? cell.text.size() : 0);
    }
    other_digits += cell.kind == Cell::kNumber && cell.value != 0 && cell.value != 1 &&
                    !OnlyOf(cell.text, "01");
  }

  bool holds_bit_strings() const {
    return shortest > 1 && longest_bits > 1 && other_digits == 0 && texts == 0;
  }

  size_t filled = 0, texts = 0, numbers = 0, truths = 0, other_digits = 0, longest_bits = 0;
  size_t shortest = SIZE_MAX;
  CellRange range;
  double first = 0;
  bool integers = true, counts_up = true, marks = false;
  bool padded = false;  // Some number has a leading zero.
  bool headed = false;
  Heading heading = Heading::kOther;
};

// Notices rows that stand in equal blocks between empty lines, as pictures would.
class BlockCounter {
 public:
  void Add(size_t line) {
    if (rows_ > 0 && line > last_line_ + 1) {
      if (blocks_++ == 1) height_ = rows_;
      even_ = even_ && rows_ == (blocks_ - 1) * height_;
    }
    last_line_ = line;
    ++rows_;
  }
  size_t height() const { return even_ && height_ > 2 && rows_ == blocks_ * height_ ? height_ : 0; }

 private:
  size_t rows_ = 0, blocks_ = 1, height_ = 0, last_line_ = 0;
  bool even_ = true;
};

}  // namespace robam::formats
