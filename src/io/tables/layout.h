// The grammar of a table, which docs/formats.md states:
//
//   table = titles, header, rows, totals       (all but the rows may be absent)
//   row   = labels, values, labels             (one separator for the whole file)
//
// head.cc finds the separator and where the rows start; columns.cc what each column holds. Numbers,
// codes, labels and text all come this way.
#pragma once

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
  bool empty_rows = false;             // A row of separators is a row.
  bool keyed = false;  // Rows of words start with a number, a file or a row of side A.
  bool coded = false;  // Most rows of text hold DNA.
  std::vector<std::string> warnings;  // Of lines and columns that were taken or left unasked.

  bool IsRemark(const TableLine& line) const;
};

// Looks at the first lines only.
TableHead FindTableHead(const ByteStore& file, const ReadOptions& options);

// Reads the rows of a table.
class RowReader {
 public:
  // `file` must outlive the reader.
  RowReader(const ByteStore& file, const TableHead& head) : lines_(file), head_(head) {}

  bool Next();
  const TableLine& row() const { return row_; }  // Filled up with empty cells.
  size_t cells_read() const { return cells_read_; }
  LineReader& lines() { return lines_; }

 private:
  LineReader lines_;
  TableHead head_;
  TableLine row_;
  size_t cells_read_ = 0;
};

struct TableLayout {
  TableHead head;
  Source source;  // All that describes the rows, without the functions that read them.
  std::vector<size_t> value_columns;
  std::optional<size_t> name_column;
  bool marks = false;  // Some number holds a point or a comma.
};

// Reads the whole table once. Throws InputError if it is ragged or can be read in two ways.
TableLayout FindTableLayout(const ByteStore& file, const ReadOptions& options);

}  // namespace robam::io
