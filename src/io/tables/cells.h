// Splits lines of text into cells, and says what each holds.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "io/lines.h"

namespace robam::io {

struct Cell {
  // kCode is a string of bits, hex digits or bases that is no number.
  enum Kind : uint8_t { kEmpty, kUnknown, kNumber, kTruth, kCode, kText };

  std::string_view text;  // Without its quotes. Inner quotes are still doubled.
  double value = 0;       // NaN unless a number or a truth value.
  Kind kind = kEmpty;
  bool decimal_comma = false, quoted = false;

  bool is_empty() const { return kind == kEmpty; }
  bool is_value() const { return kind != kEmpty && kind != kText; }
  std::string Text() const;  // As the user typed it.
};

Cell ParseCell(std::string_view text);

struct TableSyntax {
  char separator = '\n';  // That one leaves a line whole, and ' ' is any run of spaces and tabs.
  bool hex = false;       // Strings of hex digits are values.
  bool words = false;     // Labels or text, in which brackets and # are characters.
  bool text = false;      // For a side of text, where strings of DNA are values.
  bool labels() const { return words && !text; }
};

// Returns false if a quote is left open.
bool SplitCells(std::string_view line, TableSyntax syntax, std::vector<Cell>& cells);

// One line of a table, or several if a quoted cell spans them. The cells point into the text.
struct TableLine {
  size_t number = 0;
  std::string text;
  std::vector<Cell> cells;

  // Passes over blank lines, unless they are wanted.
  bool ReadNext(LineReader& lines, TableSyntax syntax, bool blank = false);
  size_t Count(Cell::Kind kind) const { return std::ranges::count(cells, kind, &Cell::kind); }
  size_t filled() const { return cells.size() - Count(Cell::kEmpty); }
  size_t values() const { return filled() - Count(Cell::kText); }
  bool empty() const { return std::ranges::all_of(cells, &Cell::is_empty); }  // Only separators.
  bool looks_like_remark() const;
  // Excel's way to name the separator.
  bool is_hint() const { return text.starts_with("sep=") && text.size() == 5; }
};

// What a header cell says of its column: "id" and "file" are keys, "label" and "class" labels.
enum class Heading { kOther, kKey, kLabel };
Heading HeadingOf(std::string_view text);

// One CSV cell that a spreadsheet shows as `text` and never runs as a formula.
std::string TextCell(std::string_view text);

}  // namespace robam::io
