// Reads a table's rows once, and tells its columns of values from those of labels.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "coding/codec.h"
#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "io/tables/layout.h"
#include "robam/limits.h"

namespace robam::io {
namespace {

struct ColumnCounts {
  void Add(const Cell& cell, size_t row) {
    if (row == 0) first = cell.value;
    counts_up = counts_up && cell.value == first + row;
    if (cell.kind == Cell::kEmpty) return;
    ++kinds[cell.kind];
    ++filled;
    least = std::min(least, cell.value);  // NaN leaves both as they are.
    most = std::max(most, cell.value);
    if (cell.text.size() == 1) return;
    words += cell.is_yes_or_no();
    whole = whole && !(cell.value > std::floor(cell.value));
    marks = marks || (cell.text.size() > 2 && cell.text.find_first_of(".,") != std::string::npos);
    bit_strings += cell.text[0] != '-' || cell.kind == Cell::kCode ? IsBitString(cell.text) : 0;
    padded = padded || (cell.text[0] == '0' && cell.text[1] != '.' && cell.text[1] != ',');
  }
  size_t texts() const { return kinds[Cell::kText]; }
  bool within_unit() const { return least >= -1 && most <= 1; }
  bool holds_bit_strings() const { return filled > 0 && bit_strings == filled; }

  size_t kinds[Cell::kText + 1] = {}, filled = 0, words = 0, bit_strings = 0;
  double least = HUGE_VAL, most = -HUGE_VAL, first = 0;
  bool whole = true, counts_up = true, marks = false, padded = false;
};

class ColumnFinder {
 public:
  ColumnFinder(const ByteStore& file, const ReadOptions& options)
      : file_(file), options_(options), layout_{FindTableHead(file, options)} {
    const size_t width = layout_.head.width;
    if (width > size_t{1} << 16) {
      RequireMemory(256.0 * width, fmt::format("reading the {} columns of {}", width, file.name()));
    }
    columns_.resize(width);
    layout_.empty_rows = options.keep_empty || (options.values.cues && !layout_.head.syntax.words);
  }

  TableLayout Find() {
    Scan();
    values_.resize(columns_.size());
    std::iota(values_.begin(), values_.end(), 0);
    if (layout_.head.syntax.words) {
      TakeListColumns();
    } else if (!options_.values.columns.empty()) {
      TakeGivenColumns();
    } else {
      TakeLabelColumns();
    }
    if (std::ranges::max(values_) >= shortest_.first)
      RejectRagged(shortest_.second, shortest_.first);
    Describe();
    return layout_;
  }

 private:
  void Scan() {
    shortest_ = {columns_.size(), 0};
    RowReader reader(file_, layout_.head, layout_.empty_rows);
    size_t rows = 0, last_line = 0, blocks = 1, block = 0;
    for (double total = 0; rows < options_.most_rows && reader.Next(); ++rows) {
      const TableLine& row = reader.row();
      if (rows % 256 == 0)
        options_.progress.Step("scanning " + file_.name(), reader.lines().offset(), file_.size());
      if (row.empty() && !options_.keep_empty) continue;  // It counts if a filled row follows.
      if (IsRowOfTotals(row.cells, total)) {
        const size_t line = row.number;
        while (reader.Next()) {
          if (!row.empty())
            Reject("{}, line {} adds up the rows above it. Remove it", file_.name(), line);
        }
        break;
      }
      if (rows > 0 && row.number > last_line + 1) {  // Blocks of one height, between empty lines.
        if (blocks == 1) block = rows;
        if (rows != blocks++ * block) block = 0;
      }
      last_line = row.number;
      for (size_t k = 0; k < row.cells.size(); ++k) {
        if (k < columns_.size()) {
          columns_[k].Add(row.cells[k], rows);
        } else if (row.cells[k].kind != Cell::kEmpty) {
          RejectRagged(row.number, row.cells.size());
        }
      }
      if (reader.cells_read() < shortest_.first) shortest_ = {reader.cells_read(), row.number};
      layout_.rows = rows + 1;
    }
    if (layout_.rows == 0)
      Reject("{} has a header but no rows. Add them, or give --header no", file_.name());
    if (block > 2 && layout_.rows == blocks * block) block_height_ = block;
    for (std::string line; reader.lines().Next(line);) {
      layout_.unread += line.find_first_not_of(",;| \t") != line.npos && !line.starts_with("# ");
    }
  }

  // Whether the row is called a total and is one. Adds its values to `total`.
  bool IsRowOfTotals(const std::vector<Cell>& cells, double& total) const {
    double sum = 0;
    for (size_t k = 1; k < cells.size(); ++k)
      sum += std::isnan(cells[k].value) ? 0 : cells[k].value;
    const double above = std::exchange(total, total + sum);
    if (cells[0].kind != Cell::kText || layout_.rows < 2 || cells.size() < 2) return false;
    const std::string word = Lower(cells[0].text);
    return (word.find("total") != std::string::npos || word == "sum") &&
           std::abs(sum - above) <= 1e-3 * std::abs(above);
  }

  [[noreturn]] void RejectRagged(size_t line, size_t cells) const {
    Reject(
        "{}, line {} has {} cell{}, but line {} has {}. Put each pattern on one line, with ? for "
        "an "
        "unknown value",
        file_.name(), line, cells, cells == 1 ? "" : "s", layout_.head.typical_line,
        columns_.size());
  }

  std::string_view HeadingText(size_t column) const {
    return layout_.head.headings.empty() ? std::string_view() : layout_.head.headings[column];
  }
  Heading HeadingAt(size_t column) const { return HeadingOf(HeadingText(column)); }
  bool IsMostlyText(size_t column) const { return 2 * columns_[column].texts() > layout_.rows; }
  bool IsModelColumn(size_t column) const {
    const Patterns* stored = options_.stored();
    const std::string key = HeadingKey(std::string(HeadingText(column)));
    return stored != nullptr && std::ranges::count(stored->coding.columns, key, HeadingKey) > 0;
  }

  // The values that a row should have, or 0.
  size_t ExpectedWidth() const {
    if (!options_.model) return 0;
    const Shape& shape = options_.stored()->shape;
    const bool grid =
        shape.size() == 2 && layout_.rows % shape[0] == 0 && columns_.size() < CappedSize(shape);
    return grid ? shape[1] : CappedSize(shape);
  }

  // Of several columns of labels, the rows are named by the one that says the most.
  void TakeForLabels(size_t column) {
    const auto merit = [&](size_t k) {
      return std::tuple(k == chosen_, HeadingAt(k) == Heading::kLabel, columns_[k].texts() > 0,
                        !columns_[k].counts_up);
    };
    std::erase(values_, column);
    taken_.push_back(column);
    layout_.name_column = *std::ranges::max_element(taken_, {}, merit);
  }

  // The outermost column of values that is not empty, unless it is the only one.
  std::optional<size_t> EdgeColumn(bool first) const {
    const auto filled = [&](size_t column) { return columns_[column].filled > 0; };
    const auto front = std::ranges::find_if(values_, filled);
    if (front == values_.end()) return std::nullopt;
    const size_t back = *std::find_if(values_.rbegin(), values_.rend(), filled);
    if (*front == back && (!IsMostlyText(back) || values_.size() == 1)) return std::nullopt;
    return first ? *front : back;
  }

  void TakeChosenLabelColumn() {
    const bool first = options_.label_column == LabelColumn::kFirst;
    if (first || options_.label_column == LabelColumn::kLast) chosen_ = EdgeColumn(first);
    if (chosen_) TakeForLabels(*chosen_);
  }

  void TakeListColumns() {
    std::erase_if(values_, [&](size_t k) {
      return columns_[k].filled == 0 && HeadingAt(k) == Heading::kOther;
    });
    const auto headed = [&](Heading heading) {
      const auto found =
          std::ranges::find(values_, heading, [&](size_t k) { return HeadingAt(k); });
      return found == values_.end() ? std::nullopt : std::optional(*found);
    };
    const std::optional<size_t> label = headed(Heading::kLabel);
    if (label) std::erase(values_, *label);
    if (values_.size() > 1 || (label && !values_.empty())) {
      layout_.name_column = headed(Heading::kKey).value_or(values_.front());
      std::erase(values_, *layout_.name_column);
    }
    values_ = {label.value_or(values_.empty() ? 0 : values_.front())};
    layout_.labels = layout_.name_column.has_value();
  }

  void TakeGivenColumns() {
    const std::vector<size_t> given =
        ColumnsNamed(options_.values.columns, columns_.size(), layout_.head.headings, file_.name());
    TakeChosenLabelColumn();
    for (size_t k = 0; k < columns_.size() && options_.label_column != LabelColumn::kNone; ++k) {
      const bool labels = IsMostlyText(k) || HeadingAt(k) != Heading::kOther;
      if (labels && std::ranges::count(given, k) == 0) TakeForLabels(k);
    }
    values_ = given;
    layout_.labels = given.size() == 1 && HeadingAt(given[0]) == Heading::kLabel;
  }

  void TakeLabelColumns() {
    TakeChosenLabelColumn();
    const bool detect = options_.label_column != LabelColumn::kNone;
    const bool by_heading = !layout_.head.headings.empty() && options_.model &&
                            !options_.stored()->coding.columns.empty();
    for (const Heading heading : {Heading::kKey, Heading::kLabel, Heading::kOther}) {
      for (size_t k = 0; k < columns_.size() && detect && !layout_.head.headings.empty(); ++k) {
        const bool labels = HeadingAt(k) == heading &&
                            (heading != Heading::kOther || (by_heading && IsMostlyText(k)));
        if (!labels || k == chosen_ || IsModelColumn(k)) continue;
        if (std::ranges::any_of(values_, [&](size_t other) {
              return other != k && (columns_[other].filled > 0 || !HeadingText(other).empty());
            }))
          TakeForLabels(k);
      }
    }
    for (const bool first : {true, false}) {
      // One end may have several: a row number, a name and a class, say.
      for (int taken = 0; detect && taken < 4; ++taken) {
        const std::optional<size_t> edge = EdgeColumn(first);
        if (!edge || IsModelColumn(*edge) || !HoldsLabels(*edge, first)) break;
        TakeForLabels(*edge);
      }
    }
    // Stray separators make empty columns. In a cue, those that the model needs are unknown bits.
    const auto spare = [&](size_t k) {
      return !options_.keep_empty && values_.size() > std::max<size_t>(ExpectedWidth(), 1) &&
             columns_[k].filled == 0 && HeadingText(k).empty();
    };
    while (spare(values_.back())) values_.pop_back();
    while (spare(values_.front())) values_.erase(values_.begin());

    layout_.labels = values_.size() == 1 && HeadingAt(values_[0]) == Heading::kLabel;
    for (const size_t k : taken_) {
      if (k == layout_.name_column || HeadingAt(k) != Heading::kOther || columns_[k].texts() == 0 ||
          options_.model)
        continue;
      layout_.warnings.push_back(
          Message("{}: column {} holds words, so it is left out. --columns chooses the values",
                  file_.name(), k + 1));
    }
    if (options_.label_column || options_.plain_numbers) return;
    RefuseSeveralBitStrings();
    if (options_.model || values_.size() < 2) return;
    RefuseDoubtfulColumn(values_.front(), "first");
    RefuseDoubtfulColumn(values_.back(), "last");
  }

  ColumnCounts OtherValues(size_t column) const {
    ColumnCounts others;
    for (const size_t k : values_) {
      if (k == column) continue;
      others.least = std::min(others.least, columns_[k].least);
      others.most = std::max(others.most, columns_[k].most);
      others.filled += columns_[k].kinds[Cell::kNumber];
    }
    return others;
  }

  bool HoldsLabels(size_t index, bool first) const {
    const ColumnCounts& column = columns_[index];
    if (IsMostlyText(index)) return true;
    if (options_.plain_numbers ||
        (values_.size() == ExpectedWidth() && layout_.head.headings.empty()))
      return false;
    const size_t inner = first ? index + 1 : index - 1;
    // Row numbers under no heading, as pandas and R write them.
    const bool numbering = first && column.counts_up && (column.first == 0 || column.first == 1);
    if (numbering && HeadingText(index).empty() && !HeadingText(inner).empty()) return true;
    if (values_.size() == ExpectedWidth()) return false;
    if (values_.size() > 2 && columns_[inner].texts() == layout_.rows &&
        std::ranges::count(values_, inner) > 0)
      return true;
    // Row numbers, or digits among letters, that the values beside them could not be.
    const bool codes = values_.size() == 2 && (columns_[inner].holds_bit_strings() ||
                                               columns_[inner].kinds[Cell::kCode] > 0);
    const bool unlike = codes || (!column.within_unit() && OtherValues(index).within_unit());
    return unlike && (column.texts() > 0 || (numbering && layout_.rows > 1));
  }

  // Whole numbers that stand apart from the rest may be classes, as in a CSV of MNIST. So may yes
  // and no beside numbers.
  void RefuseDoubtfulColumn(size_t index, std::string_view which) const {
    const ColumnCounts &column = columns_[index], rest = OtherValues(index);
    const double side = std::sqrt(values_.size() - 1.0);
    const bool square = side >= 3 && side == std::floor(side);
    const bool small = column.most < 100 && rest.most >= 128 && (square || column.counts_up);
    const bool apart = values_.size() > 2 && column.whole && !column.within_unit() &&
                       column.texts() == 0 && std::isfinite(column.most - column.least) &&
                       (rest.within_unit() || small || (square && side >= 8));
    if (!apart && !(column.words > 0 && rest.filled > 0 && !layout_.name_column)) return;
    Reject(
        "{0}: the {1} column {2}, unlike the rest, so it may hold labels. Give --label-column {1} "
        "or "
        "--label-column none",
        file_.name(), which,
        apart ? fmt::format("runs from {} to {}", column.least, column.most) : "holds yes and no");
  }

  // "1010,1100" may be two patterns, a pair, two rows of a picture or two numbers.
  void RefuseSeveralBitStrings() const {
    const auto strings = [&](size_t k) {
      return columns_[k].holds_bit_strings() && HeadingAt(k) == Heading::kOther;
    };
    const auto count =
        std::ranges::count_if(values_, strings) + std::ranges::count_if(taken_, strings);
    if (count < 2 || options_.values.levels || options_.values.medium ||
        !std::ranges::all_of(values_, strings))
      return;
    // Grey levels such as 100 and 110 are no strings of bits.
    const auto grey = [&](size_t k) { return !columns_[k].padded && columns_[k].most < 256; };
    if (options_.model && std::ranges::all_of(values_, grey)) return;
    Reject(
        "{}, line {} holds {} strings of bits. Put one pattern on a line, choose the sides with "
        "--columns, or give --coding if they are numbers",
        file_.name(), layout_.head.typical_line, count);
  }

  void Describe() {
    const auto any = [&](auto test) {
      return std::ranges::any_of(values_, [&](size_t k) { return test(columns_[k]); });
    };
    using Column = const ColumnCounts&;
    const bool truths = any([](Column c) { return c.kinds[Cell::kTruth] > 0; }) &&
                        !any([](Column c) { return c.kinds[Cell::kNumber] > 0; });
    const bool large = any([](Column c) { return c.least < -0x1p31 || c.most >= 0x1p31; });
    layout_.dtype = truths                                   ? "bool"
                    : any([](Column c) { return !c.whole; }) ? "float64"
                    : large                                  ? "int64"
                                                             : "int32";
    layout_.marks = any([](Column c) { return c.marks; });
    layout_.numbers = values_.size() > 1 || options_.plain_numbers ||
                      !any([](Column c) { return c.texts() + c.words + c.kinds[Cell::kCode] > 0; });
    layout_.value_columns = values_;

    const Shape& size = options_.values.size;
    if (block_height_ == 0 || layout_.name_column || options_.plain_numbers ||
        layout_.head.syntax.words)
      return;
    if (size.empty()
            ? options_.model || !layout_.head.headings.empty() ||
                  layout_.rows == options_.values.partners
            : size[0] == 1 || size[0] == block_height_ || values_.size() % CappedSize(size) == 0)
      return;
    RowReader reader(file_, layout_.head, false);
    reader.Next();
    const size_t width =
        values_.size() > 1 ? values_.size() : reader.row().cells[values_[0]].text.size();
    Reject(
        "{0} has blocks of {1} rows between empty lines. Give --size {1}x{2} if each block is a "
        "picture, or --size 1x{2} if each row is a pattern",
        file_.name(), block_height_, width);
  }

  const ByteStore& file_;
  const ReadOptions& options_;
  TableLayout layout_;
  std::vector<ColumnCounts> columns_;
  std::vector<size_t> values_, taken_;  // The columns of values, and of labels.
  std::optional<size_t> chosen_;        // By --label-column.
  std::pair<size_t, size_t> shortest_;  // The fewest cells in a row, and its line.
  size_t block_height_ = 0;
};

}  // namespace

TableLayout FindTableLayout(const ByteStore& file, const ReadOptions& options) {
  std::optional<TableLayout> text = FindTextLayout(file, options);
  return text ? std::move(*text) : ColumnFinder(file, options).Find();
}

}  // namespace robam::io
