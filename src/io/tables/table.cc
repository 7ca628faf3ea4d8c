// Serves the rows of CSV, TSV and whitespace tables, and of lists.
#include <algorithm>
#include <cmath>

#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "io/open.h"
#include "io/tables/layout.h"

namespace robam::io {
namespace {

// "1,234" or "1.234" could be a little over one or a little over a thousand.
bool MayGroupThousands(std::string_view text, char mark) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const size_t at = text.find(mark);
  return at >= 1 && at <= 3 && text.size() == at + 4 && text[0] != '0' &&
         OnlyOf(text.substr(at + 1), "0123456789");
}

class TableRows {
 public:
  TableRows(ByteStore file, const ReadOptions& options)
      : file_(std::move(file)),
        options_(options),
        layout_(FindTableLayout(file_, options)),
        comma_(options.decimal_comma.value_or(layout_.head.syntax.separator == ';')),
        mark_sure_(options.decimal_comma.has_value()),
        values_(layout_.value_columns.size()) {
    if (!mark_sure_ && layout_.marks) FindDecimalMark();
  }

  const TableLayout& layout() const { return layout_; }

  Numbers NumbersAt(size_t row) {
    const std::vector<Cell>& cells = Seek(row).cells;
    for (size_t k = 0; k < values_.size(); ++k) {
      const Cell& cell = cells[layout_.value_columns[k]];
      if (cell.kind >= Cell::kCode) {
        const std::string labels = options_.Flag("label-column", k == 0 ? "first" : "last");
        Reject("{}: {} is not a number. Correct it, or {}", Place(row, k), Quoted(cell.text),
               k == 0 || k + 1 == values_.size() ? "give " + labels + " if that column holds labels"
                                                 : "write ? for unknown");
      }
      values_[k] = layout_.marks && cell.kind == Cell::kNumber ? Ungrouped(row, cell) : cell.value;
    }
    return Numbers::In(values_);
  }

  std::string TextAt(size_t row, size_t column) { return Seek(row).cells[column].Text(); }

  std::string Place(size_t row, std::optional<size_t> index = std::nullopt) {
    const std::string line = fmt::format("{}, line {}", file_.name(), Seek(row).number);
    return index ? fmt::format("{}, column {}", line, layout_.value_columns[*index] + 1) : line;
  }

 private:
  const TableLine& Seek(size_t row) {
    if (!reader_ || read_ > row + 1) {
      reader_.emplace(file_, layout_.head);
      read_ = 0;
    }
    for (; read_ <= row; ++read_) {
      if (!reader_->Next()) Reject("{} changed while it was being read. Try again", file_.name());
    }
    return reader_->row();
  }

  [[noreturn]] void RejectMark(size_t row, const std::string& number) {
    Reject("{}: {} may have a decimal mark or a thousands mark. Give {} or {}", Place(row),
           Quoted(number), options_.Flag("decimal", "point"), options_.Flag("decimal", "comma"));
  }

  // Settles the mark from the first number that could not be grouping thousands.
  void FindDecimalMark() {
    std::optional<std::pair<size_t, std::string>> doubtful;
    for (size_t row = 0; row < layout_.source.rows; ++row) {
      for (const size_t column : layout_.value_columns) {
        const Cell& cell = Seek(row).cells[column];
        const char mark = cell.decimal_comma ? ',' : '.';
        if (cell.kind != Cell::kNumber || std::ranges::count(cell.text, mark) != 1) continue;
        // "1,234.5" shows what both marks mean. Semicolons part the cells where the comma is one.
        mark_sure_ = cell.text.find(cell.decimal_comma ? '.' : ',') != std::string_view::npos;
        if (mark_sure_ || !MayGroupThousands(cell.text, mark) || cell.decimal_comma == comma_) {
          comma_ = cell.decimal_comma;
          return;
        }
        if (!doubtful) doubtful.emplace(row, cell.text);
      }
    }
    if (doubtful) RejectMark(doubtful->first, doubtful->second);
  }

  double Ungrouped(size_t row, const Cell& cell) {
    const char other = comma_ ? '.' : ',';
    if (cell.text.find(other) == std::string_view::npos) return cell.value;
    if (MayGroupThousands(cell.text, other)) {
      if (!mark_sure_) RejectMark(row, std::string(cell.text));
      return std::round(1000 * cell.value);
    }
    if (options_.decimal_comma && cell.decimal_comma != comma_ &&
        cell.value != std::floor(cell.value)) {
      Reject("{}: {} has another decimal mark than --decimal gives. Correct one of them",
             Place(row), Quoted(cell.text));
    }
    return cell.value;
  }

  ByteStore file_;
  ReadOptions options_;
  TableLayout layout_;
  bool comma_, mark_sure_;
  std::vector<double> values_;
  std::optional<RowReader> reader_;
  size_t read_ = 0;
};

}  // namespace

Source OpenTable(const ByteStore& file, const ReadOptions& options) {
  const auto table = std::make_shared<TableRows>(file, options);
  const TableLayout& layout = table->layout();
  const std::vector<size_t>& columns = layout.value_columns;
  Source source = layout.source;
  source.name = file.name();
  source.shape = {columns.size()};
  RequirePatternSize(source.shape, source.name);
  if (!source.levels) source.levels = StatedLevels(file.Slice(0, 64));
  if (source.dtype != "str") source.numbers = [table](size_t row) { return table->NumbersAt(row); };
  if (columns.size() == 1 || layout.head.syntax.text) {
    source.text = [table, columns](size_t row) {
      std::string text = table->TextAt(row, columns[0]);
      for (size_t k = 1; k < columns.size(); ++k) text += '+' + table->TextAt(row, columns[k]);
      return text;
    };
  }
  if (const auto column = layout.name_column)
    source.names = [table, column](size_t row) { return table->TextAt(row, *column); };
  source.place = [table](size_t row, auto index) { return table->Place(row, index); };
  source.warnings = layout.head.warnings;
  source.options_used = {"header", "decimal"};
  if (layout.head.syntax.labels()) return source;
  source.options_used.emplace("columns");
  if (layout.name_column || options.label_column == LabelColumn::kNone)
    source.options_used.emplace("label-column");
  return source;
}

}  // namespace robam::io
