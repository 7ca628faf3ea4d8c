// Splits lines of text into cells, and says what each holds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/lines.h"

namespace robam::io {

struct Cell {
  // kCode is a string of bits or of hex digits that is no number.
  enum Kind : uint8_t { kEmpty, kUnknown, kNumber, kTruth, kCode, kText };

  std::string_view text;  // Without its quotes. Inner quotes are still doubled.
  double value = 0;       // NaN unless a number or a truth value.
  Kind kind = kEmpty;
  bool decimal_comma = false, quoted = false;

  bool is_value() const { return kind != kEmpty && kind != kText; }
  bool is_yes_or_no() const { return kind == kTruth && text.size() < 4; }
  std::string Text() const;  // As the user typed it.
};

Cell ParseCell(std::string_view text);

struct TableSyntax {
  char separator = '\n';  // That one leaves a line whole, and ' ' is any run of spaces and tabs.
  bool hex = false;       // Strings of hex digits are values.
  bool words = false;     // A list of labels, in which brackets and # are text.
};

// Returns false if a quote is left open.
bool SplitCells(std::string_view line, TableSyntax syntax, std::vector<Cell>& cells);

// One line of a table, or several if a quoted cell spans them. The cells point into the text.
struct TableLine {
  size_t number = 0;
  std::string text;
  std::vector<Cell> cells;

  // Passes over blank lines.
  bool ReadNext(LineReader& lines, TableSyntax syntax, const std::string& file);
  size_t Count(Cell::Kind kind) const;
  size_t values() const { return cells.size() - Count(Cell::kEmpty) - Count(Cell::kText); }
  bool empty() const;  // Only separators.
  bool looks_like_remark() const;
};

// What a header cell says of its column: "id" and "file" are keys, "label" and "class" labels.
enum class Heading { kOther, kKey, kLabel };
Heading HeadingOf(std::string_view text);

// One CSV cell that a spreadsheet shows as `text` and never runs as a formula.
std::string TextCell(std::string_view text);

}  // namespace robam::io
