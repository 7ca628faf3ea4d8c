// Rows of CSV, TSV and whitespace tables, and lines of bit strings.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/reject.h"
#include "io/source.h"
#include "io/tables/cells.h"
#include "io/tables/table_layout.h"

namespace robam::formats {
namespace {

// "1,234" or "1.234" could be a little over one or a little over a thousand.
bool MayGroupThousands(std::string_view text, char mark) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const size_t at = text.find(mark);
  return at >= 1 && at <= 3 && text.size() == at + 4 && text[0] != '0' &&
         OnlyOf(text.substr(at + 1), "0123456789");
}

[[noreturn]] void RejectDoubtfulMark(std::string_view place, std::string_view number) {
  Reject(
      "{}: {} may have a decimal mark or a thousands mark. Give --decimal point or --decimal "
      "comma, or save the numbers without thousands marks",
      place, Quoted(number));
}

std::optional<Levels> DeclaredLevels(const Blob& blob) {
  std::string line;
  LineReader(blob).Next(line);
  if (!line.starts_with(kCodingComment)) return std::nullopt;
  return ParseLevels(
      line.substr(kCodingComment.size(), line.find_first_of(",;\t") - kCodingComment.size()));
}

class TableSource : public Source {
 public:
  TableSource(Blob blob, const TableLayout& layout, const Reading& reading)
      : blob_(std::move(blob)),
        layout_(layout),
        keep_empty_(reading.keep_empty),
        decimal_comma_(reading.decimal_comma),
        decimal_given_(reading.decimal_comma.has_value()) {
    info_ = {.name = blob_.name(),
             .kind = layout.bit_length > 0 ? SourceKind::kBits : SourceKind::kNumbers,
             .rows = layout.rows,
             .shape = {layout.bit_length > 0 ? layout.bit_length : layout.end - layout.begin},
             .dtype = layout.truths     ? "bool"
                      : layout.integers ? "int32"
                                        : "float64",
             .levels = layout.truths ? kUnitLevels : DeclaredLevels(blob_),
             .named = layout.name_column.has_value(),
             .unread = layout.unread};
    RequirePatternSize(info_.shape, info_.name);
    if (layout.block_height > 0 && !info_.named) {
      info_.warning = fmt::format(
          "{} has blocks of {} rows, but each row was read as a pattern. If a "
          "block is one picture, draw it with # and . or put it on one row",
          info_.name, layout.block_height);
    }
    if (!decimal_given_ && layout.marks) FindDecimalMark();
  }

  void Read(size_t row, std::span<double> values) override {
    const std::span<const Cell> cells = ValueCells(row);
    if (layout_.bit_length > 0) return ReadBitString(row, cells.front().text, values);
    for (size_t k = 0; k < cells.size(); ++k) {
      const Cell& cell = cells[k];
      values[k] = cell.value;
      if (cell.kind == Cell::kText || cell.kind == Cell::kBits) {
        const bool edge = cells.size() > 1 && (k == 0 || k + 1 == cells.size());
        Reject("{}: {} is not a number. Correct it{}", PlaceOfValue(row, k), Quoted(cell.text),
               !edge    ? ", or write ? for unknown"
               : k == 0 ? ", or give --label-column first if that column holds labels"
                        : ", or give --label-column last if that column holds labels");
      }
      if (cell.text.size() > 2 && cell.kind == Cell::kNumber) values[k] = Ungrouped(row, cell);
    }
  }

  std::string Name(size_t row) override {
    if (!layout_.name_column) return {};
    const std::vector<Cell>& cells = Seek(row);
    return *layout_.name_column < cells.size() ? cells[*layout_.name_column].Text() : "";
  }

  std::string Place(size_t row) override {
    Seek(row);
    return fmt::format("{}, line {}", info_.name, reader_->line());
  }

  std::string PlaceOfValue(size_t row, size_t index) override {
    if (layout_.bit_length > 0) return Source::PlaceOfValue(row, index);
    return fmt::format("{}, column {}", Place(row), layout_.begin + index + 1);
  }

 private:
  const std::vector<Cell>& Seek(size_t row) {
    const size_t wanted = layout_.skipped + row + 1;
    if (!reader_ || records_ > wanted) {
      reader_.emplace(blob_, layout_.delimiter);
      records_ = 0;
    }
    for (; records_ < wanted; ++records_) {
      if (!reader_->Next(keep_empty_ && records_ >= layout_.skipped)) break;
    }
    if (records_ < wanted || reader_->cells().size() < layout_.end) {
      Reject("{} changed while it was being read. Try again", info_.name);
    }
    return reader_->cells();
  }

  std::span<const Cell> ValueCells(size_t row) {
    return std::span(Seek(row)).subspan(layout_.begin, layout_.end - layout_.begin);
  }

  void ReadBitString(size_t row, std::string_view text, std::span<double> values) {
    if (!IsBitString(text)) {
      Reject("{}: {} is not a string of bits. Use 0, 1 and ? for unknown", Place(row),
             Quoted(text));
    }
    if (text.size() != values.size()) {
      Reject(
          "{}: {} has {} bits, but another line has {}. Make them one length (a spreadsheet "
          "drops leading zeros unless the column is text)",
          Place(row), Quoted(text), text.size(), values.size());
    }
    std::ranges::transform(text, values.begin(), BitOf);
  }

  // Settles the mark from the first number that could not be grouping thousands.
  void FindDecimalMark() {
    std::string doubtful, example;
    const char delimiter = layout_.delimiter;
    for (size_t row = 0; row < info_.rows; ++row) {
      for (const Cell& cell : ValueCells(row)) {
        const char mark = cell.decimal_comma ? ',' : '.';
        if (cell.kind != Cell::kNumber || cell.text.find(mark) == std::string_view::npos) continue;
        if (!cell.decimal_comma && std::ranges::count(cell.text, '.') > 1) continue;
        // "1,234.5" shows what both marks mean.
        decimal_given_ = cell.text.find(cell.decimal_comma ? '.' : ',') != std::string_view::npos;
        // Semicolons part the cells where the comma is the decimal mark.
        if (decimal_given_ || !MayGroupThousands(cell.text, mark) ||
            cell.decimal_comma == (delimiter == ';')) {
          decimal_comma_ = cell.decimal_comma;
          return;
        }
        if (doubtful.empty()) std::tie(doubtful, example) = std::pair(Place(row), cell.text);
      }
    }
    if (!doubtful.empty()) RejectDoubtfulMark(doubtful, example);
  }

  double Ungrouped(size_t row, const Cell& cell) {
    const char other = decimal_comma_.value_or(layout_.delimiter == ';') ? '.' : ',';
    if (cell.text.find(other) == std::string_view::npos) return cell.value;
    if (!MayGroupThousands(cell.text, other)) return cell.value;
    if (!decimal_given_) RejectDoubtfulMark(Place(row), cell.text);
    return std::round(1000 * cell.value);
  }

  Blob blob_;
  TableLayout layout_;
  bool keep_empty_;
  std::optional<bool> decimal_comma_;
  bool decimal_given_;
  std::optional<RecordReader> reader_;
  size_t records_ = 0;
};

}  // namespace

SourcePointer OpenTable(Blob& blob, const Reading& reading) {
  const std::optional<TableLayout> layout = FindTableLayout(blob, reading);
  if (!layout) return nullptr;
  return std::make_unique<TableSource>(std::move(blob), *layout, reading);
}

}  // namespace robam::formats
