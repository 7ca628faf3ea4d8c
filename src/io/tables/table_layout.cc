#include "io/tables/table_layout.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "core/reject.h"
#include "io/tables/table_sketch.h"
#include "robam/limits.h"

namespace robam::formats {
namespace {

class LayoutFinder {
 public:
  LayoutFinder(const Blob& blob, const Reading& reading) : blob_(blob), reading_(reading) {}

  std::optional<TableLayout> Find() {
    layout_.delimiter = GuessDelimiter(blob_);
    if (!Sample()) return std::nullopt;
    SkipTitlesAndHeader();
    ScanColumns();
    if (layout_.rows == 0) {
      Reject("{} has a header but no rows. Add the patterns, or give --header no", blob_.name());
    }
    FindValueColumns();
    if (layout_.begin == layout_.end) return std::nullopt;
    if (shortest_.first < layout_.end) RejectRagged(shortest_.second, shortest_.first);
    RefuseSeveralBitStrings();
    DescribeValues();
    // "class 1", "7,cat" and "007" are lines of labels, and not patterns of one bit.
    const bool one_number = layout_.end - layout_.begin == 1 && layout_.bit_length == 0;
    const ColumnSketch& first = columns_[layout_.begin];
    const bool wordy = typical_->texts > 0 || first.padded || first.heading == Heading::kKey;
    if (one_number && wordy && reading_.side == Side::kB && reading_.expected != Shape{1}) {
      return std::nullopt;
    }
    return layout_;
  }

 private:
  // Sketches the first records and picks a typical row of values. False if there is none.
  bool Sample() {
    RecordReader reader(blob_, layout_.delimiter);
    std::map<size_t, size_t> votes;
    size_t wordy = 0;
    for (size_t bytes = 0; sample_.size() < 100 && reader.Next(); bytes += reader.text().size()) {
      const RecordSketch& record = sample_.emplace_back(reader);
      if (record.bracketed && !record.comment && (reading_.header != true || !votes.empty())) {
        Reject(
            "{}, line {}: a bracket is joined to a value. Keep only the values, or give --header "
            "yes if the line is a title",
            blob_.name(), record.line);
      }
      if (record.has_values()) ++votes[record.cells];
      wordy += !record.has_values() && !record.comment;
      if (bytes > (size_t{1} << 20) && sample_.size() >= 8 && !votes.empty()) break;
    }
    const auto rank = [&](const RecordSketch& record) {
      return std::pair(record.has_values() ? votes[record.cells] : 0, record.values);
    };
    if (votes.empty()) return false;
    typical_ = &*std::ranges::max_element(sample_, {}, rank);
    if (typical_->values > 1 || reading_.side == Side::kA || wordy == 0) return true;
    // Side B has words and single numbers. They are all labels, unless the words are a heading.
    const size_t records = sample_.size() + reader.CountRest();
    if (records == reading_.partner_rows || (wordy > 1 && records == reading_.partner_rows + 1))
      return false;
    const auto body = std::ranges::find_if(sample_, &RecordSketch::has_values);
    return std::all_of(body, sample_.end(), [](const RecordSketch& record) {
      return record.has_values() || record.mistyped_bits;
    });
  }

  void SkipTitlesAndHeader() {
    const auto solid = std::ranges::find_if(sample_, [&](const RecordSketch& record) {
      return record.has_values() && record.cells == typical_->cells &&
             (record.texts == 0 || 2 * record.values > typical_->values);
    });
    size_t& skipped = layout_.skipped;
    bool header = false;
    for (size_t k = 0; k < static_cast<size_t>(solid - sample_.begin()); ++k) {
      const RecordSketch& record = sample_[k];
      if (!record.comment && record.mistyped_bits && record.values == 0 &&
          reading_.header != true) {
        Reject(
            "{}, line {}: neither a row like the others nor clearly a title. Correct it, or "
            "give --header yes to skip it",
            blob_.name(), record.line);
      }
      const bool full_width = record.cells == typical_->cells;
      const bool headings =
          !record.has_values() && record.texts > std::max<size_t>(typical_->texts, 1);
      // A title may have a number in it. Under a header, a label alone is a row of unknowns.
      const bool title = typical_->texts == 0 ? record.texts > 0 && record.values < typical_->values
                                              : !record.has_values() && !header;
      const bool above_one_column = record.values == 0 && typical_->values == 1;
      if (!record.comment && (headings || title)) {
        if (!headings && full_width && 2 * record.values >= record.cells) break;  // A faulty row.
        header = headings || (full_width && record.texts == record.cells);
      }
      if (record.comment || headings || title || above_one_column) skipped = k + 1;
    }
    if (skipped > 0 && !sample_[skipped - 1].comment && header) return;
    if (reading_.header ? *reading_.header && sample_[skipped].has_values()
                        : IsNumberedHeader(skipped)) {
      ++skipped;
    }
  }

  bool IsNumberedHeader(size_t index) const {
    const RecordSketch& record = sample_[index];
    if (reading_.plain_numbers || index + 1 == sample_.size()) return false;
    if (record.ramp >= (reading_.expected.empty() ? 1 : 2) && record.empty_corner &&
        !sample_[index + 1].empty_corner)
      return true;
    if (record.ramp < 3) return false;
    CellRange rest;
    for (size_t k = index + 1; k < sample_.size(); ++k) rest.Add(sample_[k].inner);
    if (rest.within_unit() || record.ramp > 256) return true;
    Reject(
        "{}, line {}: the row counts up by ones, so it may be a header or a pattern. Give "
        "--header yes or --header no",
        blob_.name(), record.line);
  }

  void ScanColumns() {
    if (typical_->cells > (size_t{1} << 16)) {
      RequireMemory(
          static_cast<double>(typical_->cells) * (sizeof(ColumnSketch) + 3 * sizeof(Cell)),
          fmt::format("reading the {} columns of {}", typical_->cells, blob_.name()));
    }
    columns_.resize(typical_->cells);
    shortest_ = {columns_.size(), 0};
    RecordReader reader(blob_, layout_.delimiter);
    for (size_t record = 0; record < layout_.skipped && reader.Next(); ++record) {
      for (size_t k = 0; k < columns_.size() && reader.cells().size() == columns_.size(); ++k) {
        const Cell& cell = reader.cells()[k];
        columns_[k].heading = std::max(columns_[k].heading, HeadingOf(cell.text));
        columns_[k].headed = cell.kind != Cell::kEmpty;
      }
    }
    BlockCounter blocks;
    for (double total = 0; layout_.rows < reading_.most_rows && reader.Next(reading_.keep_empty);
         ++layout_.rows) {
      const std::vector<Cell>& cells = reader.cells();
      blocks.Add(reader.line());
      if (reading_.progress && layout_.rows % 256 == 0) {
        reading_.progress->Step("scanning " + blob_.name(), reader.offset(), blob_.size());
      }
      if (IsRowOfTotals(cells, total)) {
        const size_t line = reader.line();
        if (!reader.Next()) break;
        Reject("{}, line {} adds up the rows above it. Remove it", blob_.name(), line);
      }
      for (size_t k = 0; k < cells.size(); ++k) {
        if (k < columns_.size()) {
          columns_[k].Add(cells[k], layout_.rows);
        } else if (cells[k].kind != Cell::kEmpty) {
          RejectRagged(reader.line(), cells.size());
        }
      }
      if (cells.size() < shortest_.first) shortest_ = {cells.size(), reader.line()};
    }
    layout_.block_height = blocks.height();
    layout_.unread = reader.CountRest();
  }

  // Whether the row is called a total and is one. Adds its values to `total`.
  bool IsRowOfTotals(const std::vector<Cell>& cells, double& total) const {
    double sum = 0;
    for (size_t k = 1; k < cells.size(); ++k)
      sum += std::isnan(cells[k].value) ? 0 : cells[k].value;
    const double above = std::exchange(total, total + sum);
    if (cells.front().kind != Cell::kText || layout_.rows < 2) return false;
    const std::string word = Lower(cells.front().text);
    return (word.find("total") != std::string::npos || word == "sum") &&
           std::abs(sum - above) <= 1e-3 * std::abs(above);
  }

  [[noreturn]] void RejectRagged(size_t line, size_t cells) const {
    Reject(
        "{}, line {} has {} cell{}, but line {} has {}. Make every row the same length, with ? "
        "for an unknown value",
        blob_.name(), line, cells, cells == 1 ? "" : "s", typical_->line, typical_->cells);
  }

  CellRange RangeWithout(size_t column) const {
    CellRange range;
    for (size_t k = layout_.begin; k < layout_.end; ++k) {
      if (k != column) range.Add(columns_[k].range);
    }
    return range;
  }

  // The width that cues should have, or 0.
  size_t ExpectedWidth() const {
    const Shape& shape = reading_.expected;
    if (shape.empty()) return 0;
    const bool grid = shape.size() == 2 && layout_.rows == shape[0];
    return grid && columns_.size() < CappedSize(shape) ? shape[1] : CappedSize(shape);
  }

  void TakeLabelColumn(size_t column, bool first) {
    const auto merit = [&](size_t k) {
      return std::tuple(columns_[k].heading == Heading::kLabel, columns_[k].texts > 0,
                        !columns_[k].counts_up);
    };
    if (!layout_.name_column || merit(column) > merit(*layout_.name_column)) {
      layout_.name_column = column;
    }
    (first ? layout_.begin : layout_.end) = first ? column + 1 : column;
  }

  // The outermost column of values that is not empty, if there is one.
  std::optional<size_t> EdgeColumn(bool first) const {
    for (size_t k = 0; k < layout_.end - layout_.begin; ++k) {
      const size_t column = first ? layout_.begin + k : layout_.end - 1 - k;
      if (columns_[column].filled > 0) return column;
    }
    return std::nullopt;
  }

  void FindValueColumns() {
    layout_.end = columns_.size();
    const LabelColumn choice = reading_.label_column;
    for (const bool first : {true, false}) {
      std::optional<size_t> edge = EdgeColumn(first);
      if (edge && choice == (first ? LabelColumn::kFirst : LabelColumn::kLast)) {
        TakeLabelColumn(*edge, first);
      }
      // The columns at one end that are taken in one go: a row number, a name and a class, say.
      for (int taken = 0; choice != LabelColumn::kNone && taken < 4; ++taken) {
        edge = EdgeColumn(first);
        if (!edge || !HoldsLabels(*edge, first)) break;
        TakeLabelColumn(*edge, first);
      }
    }
    // Stray delimiters make empty columns. In a cue, those that the model needs are unknown bits.
    const auto spare = [&](size_t column) {
      return !reading_.keep_empty && layout_.end - layout_.begin > ExpectedWidth() &&
             columns_[column].filled == 0 && !columns_[column].headed;
    };
    while (layout_.begin < layout_.end && spare(layout_.end - 1)) --layout_.end;
    while (layout_.begin < layout_.end && spare(layout_.begin)) ++layout_.begin;
    if (choice != LabelColumn::kDetect || reading_.plain_numbers) return;
    if (layout_.end - layout_.begin < 3 || !reading_.expected.empty()) return;
    RefuseDoubtfulColumn(layout_.begin, "first");
    RefuseDoubtfulColumn(layout_.end - 1, "last");
  }

  bool HoldsLabels(size_t index, bool first) const {
    const ColumnSketch& column = columns_[index];
    if (2 * column.texts > layout_.rows) return true;
    if (layout_.end - layout_.begin == 1) return false;
    if (column.heading != Heading::kOther) return true;
    if (reading_.plain_numbers || layout_.end - layout_.begin == ExpectedWidth()) return false;
    const size_t inner = first ? index + 1 : index - 1;
    if (inner < layout_.begin || inner >= layout_.end) return false;
    const bool beside_names =
        layout_.end - layout_.begin > 2 && columns_[inner].texts == layout_.rows;
    // Row numbers under no heading, as pandas and R write them.
    const bool numbering = first && column.counts_up && (column.first == 0 || column.first == 1);
    if (beside_names || (numbering && !column.headed && columns_[inner].headed)) return true;
    // Row numbers, or digits among letters, that the values beside them could not be.
    const bool unlike = !column.range.within_unit() &&
                        (RangeWithout(index).within_unit() ||
                         (layout_.end - layout_.begin == 2 && columns_[inner].longest_bits > 1 &&
                          columns_[inner].other_digits == 0));
    return unlike && (column.texts > 0 || (numbering && layout_.rows > 1));
  }

  // Whole numbers that stand apart from the other columns may be classes, as in a CSV of MNIST.
  void RefuseDoubtfulColumn(size_t index, std::string_view which) const {
    const ColumnSketch& column = columns_[index];
    if (!column.integers || column.range.within_unit() || column.texts > 0) return;
    if (std::isinf(column.range.most - column.range.least)) return;  // Refused when it is read.
    const CellRange rest = RangeWithout(index);
    const double side = std::sqrt(static_cast<double>(layout_.end - layout_.begin - 1));
    const bool square = side >= 3 && side == std::floor(side);
    const bool small = column.range.most < 100 && rest.most >= 128 && (square || column.counts_up);
    if (!rest.within_unit() && !small && !(square && side >= 8)) return;
    Reject(
        "{0}: the {1} column runs from {2} to {3}, unlike the rest, so it may hold labels. Give "
        "--label-column {1} or --label-column none",
        blob_.name(), which, column.range.least, column.range.most);
  }

  // "1010,1100" may be two patterns, a pair, two rows of a picture or two numbers.
  void RefuseSeveralBitStrings() const {
    if (reading_.plain_numbers || reading_.levels || reading_.label_column != LabelColumn::kDetect)
      return;
    const auto values = std::span(columns_).subspan(layout_.begin, layout_.end - layout_.begin);
    const auto strings = std::ranges::count_if(columns_, [](const ColumnSketch& column) {
      return column.holds_bit_strings() && column.heading == Heading::kOther;
    });
    if (strings < 2 || !std::ranges::all_of(values, &ColumnSketch::holds_bit_strings)) return;
    // Grey levels such as 100 and 110 are no strings of bits.
    const auto grey = [](const ColumnSketch& column) {
      return !column.padded && column.range.most < 256;
    };
    if (!reading_.expected.empty() && std::ranges::all_of(values, grey)) return;
    Reject(
        "{}, line {} holds {} strings of bits. Put one pattern on a line and each side in a file "
        "of its own, or give --coding if they are numbers",
        blob_.name(), typical_->line, strings);
  }

  void DescribeValues() {
    const auto values = std::span(columns_).subspan(layout_.begin, layout_.end - layout_.begin);
    layout_.truths = std::ranges::all_of(values, [](const auto& c) { return c.numbers == 0; }) &&
                     std::ranges::any_of(values, [](const auto& c) { return c.truths > 0; });
    layout_.marks = std::ranges::any_of(values, &ColumnSketch::marks);
    layout_.integers = std::ranges::all_of(values, &ColumnSketch::integers);
    // Among 1, 7 and 11, "10" is a number. Long strings of digits are bits, mistyped or not.
    const ColumnSketch& only = values.front();
    const bool bits = only.longest_bits > 3
                          ? 2 * only.other_digits <= layout_.rows
                          : only.other_digits == 0 && (only.shortest > 1 || only.longest_bits > 2);
    if (values.size() == 1 && bits && !reading_.plain_numbers)
      layout_.bit_length = only.longest_bits;
  }

  const Blob& blob_;
  const Reading& reading_;
  TableLayout layout_;
  std::vector<RecordSketch> sample_;
  const RecordSketch* typical_ = nullptr;
  std::vector<ColumnSketch> columns_;
  std::pair<size_t, size_t> shortest_;  // The fewest cells in a row, and its line.
};

}  // namespace

std::optional<TableLayout> FindTableLayout(const Blob& blob, const Reading& reading) {
  return LayoutFinder(blob, reading).Find();
}

}  // namespace robam::formats
