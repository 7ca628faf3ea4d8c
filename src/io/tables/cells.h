// Splits delimited text into cells and says what each holds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/text.h"

namespace robam::formats {

struct Cell {
  enum Kind : uint8_t { kEmpty, kUnknown, kNumber, kTruth, kBits, kText };

  std::string_view text;  // Without its quotes. Inner quotes are still doubled.
  double value = 0;       // NaN unless a number or a truth value.
  Kind kind = kEmpty;
  bool decimal_comma = false;

  bool is_value() const { return kind != kEmpty && kind != kText; }
  std::string Text() const;  // As the user typed it.
};

Cell ParseCell(std::string_view text);

// A delimiter of ' ' stands for any run of spaces and tabs. Returns false if a quote is left open.
bool SplitCells(std::string_view line, char delimiter, std::vector<Cell>& cells);

// The delimiter under which the most of the first lines reads as values.
char GuessDelimiter(const Blob& blob);

// Reads the rows of a table.
class RecordReader {
 public:
  RecordReader(const Blob& blob, char delimiter)
      : blob_(&blob), lines_(blob), delimiter_(delimiter) {}

  // Passes over blank lines, remarks among the rows and, unless `keep_empty`, over rows of empty
  // cells such as ",,,".
  bool Next(bool keep_empty = false);
  size_t CountRest();                                        // Runs to the end, without parsing.
  const std::vector<Cell>& cells() const { return cells_; }  // Valid until Next().
  const std::string& text() const { return text_; }
  uint64_t offset() const { return lines_.offset(); }
  size_t line() const { return lines_.number(); }

 private:
  const Blob* blob_;
  LineReader lines_;
  char delimiter_;
  bool in_values_ = false;
  std::string text_;
  std::vector<Cell> cells_;
};

// What a header cell says of its column: "id" and "file" are keys, "label" and "class" labels.
enum class Heading { kOther, kKey, kLabel };
Heading HeadingOf(std::string_view text);

// One CSV cell that a spreadsheet shows as `text` and never runs as a formula.
std::string TextCell(std::string_view text);

}  // namespace robam::formats
