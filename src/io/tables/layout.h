// The grammar of a table, which docs/formats.md states:
//
//   table = titles, header, rows, totals       (all but the rows may be absent)
//   row   = labels, values, labels             (one separator for the whole file)
//
// head.cc finds the separator and where the rows start; columns.cc what each column holds.
#pragma once

#include <optional>

#include "io/read_options.h"
#include "io/tables/cells.h"

namespace robam::io {

struct TableHead {
  TableSyntax syntax;
  size_t first_line = 0;               // Of the rows.
  size_t width = 0, typical_line = 0;  // The cells of a row, and a line that has so many.
  std::vector<std::string> headings;   // Empty, or one for each column.
  bool numbered = false;               // The headings only count the columns.
  bool remarks = true;                 // Lines that start with "# " may be remarks.
  bool labelled = false;               // Rows start with a label, which may itself start so.

  bool IsRemark(const TableLine& line) const;
};

// Looks at the first lines only.
TableHead FindTableHead(const ByteStore& file, const ReadOptions& options);

// Reads the rows of a table.
class RowReader {
 public:
  // `file` must outlive the reader.
  RowReader(const ByteStore& file, const TableHead& head, bool empty_rows)
      : name_(file.name()), lines_(file), head_(head), empty_rows_(empty_rows) {}

  bool Next();
  const TableLine& row() const { return row_; }  // Filled up with empty cells.
  size_t cells_read() const { return cells_read_; }
  LineReader& lines() { return lines_; }

 private:
  std::string name_;
  LineReader lines_;
  TableHead head_;
  bool empty_rows_;
  TableLine row_;
  size_t cells_read_ = 0;
};

struct TableLayout {
  TableHead head;
  bool empty_rows = false;  // A row of separators is a row.
  size_t rows = 0, unread = 0;
  std::vector<size_t> value_columns;
  std::optional<size_t> name_column;

  // Of the cells in the columns of values.
  std::string dtype;
  bool numbers = true;  // None is text, if there is one such column.
  bool marks = false;   // Some number holds a point or a comma.
  bool labels = false;  // Their heading says that they are labels.
  std::vector<std::string> warnings;
};

// For a side of text. Nothing if the side, or the file, is not of that kind.
std::optional<TableLayout> FindTextLayout(const ByteStore& file, const ReadOptions& options);
// Reads the whole table once. Throws InputError if it is ragged or can be read in two ways.
TableLayout FindTableLayout(const ByteStore& file, const ReadOptions& options);

}  // namespace robam::io
