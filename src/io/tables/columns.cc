// Reads a table's rows once, and tells its columns of values from those of labels.
#include <algorithm>
#include <cmath>
#include <numeric>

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
    if (row == 0) std::tie(first, length) = std::pair(cell.value, cell.text.size());
    counts_up = counts_up && cell.value == first + row;
    if (cell.kind == Cell::kEmpty) return;
    ++kinds[cell.kind];
    ++filled;
    least = std::min(least, cell.value);  // NaN leaves both as they are.
    most = std::max(most, cell.value);
    sum += std::isnan(cell.value) ? 0 : cell.value;
    if (cell.text.size() == 1) return;
    hashes += cell.text.size() >= 8 && IsHex(cell.text);
    words += cell.kind == Cell::kTruth && cell.text.size() < 4;  // Yes or no.
    whole = whole && !(cell.value > std::floor(cell.value));
    marks = marks || (cell.text.size() > 2 && cell.text.find_first_of(".,") != std::string::npos);
    bit_strings += cell.text[0] != '-' || cell.kind == Cell::kCode ? IsBitString(cell.text) : 0;
    padded = padded || (cell.text[0] == '0' && cell.text[1] != '.' && cell.text[1] != ',');
  }
  size_t texts() const { return kinds[Cell::kText]; }
  bool within_unit() const { return least >= -1 && most <= 1; }
  bool holds_bit_strings() const { return filled > 0 && bit_strings == filled; }
  // Hex or bits that no one would write as a number.
  bool holds_codes() const {
    return 2 * kinds[Cell::kCode] > filled || (hashes == filled && texts() > 0) ||
           (holds_bit_strings() && most > (padded ? 1 : 255));
  }

  size_t kinds[Cell::kText + 1] = {}, filled = 0, words = 0, bit_strings = 0, hashes = 0;
  size_t length = 0;  // Of its first cell.
  double least = HUGE_VAL, most = -HUGE_VAL, first = 0, sum = 0;
  bool whole = true, counts_up = true, marks = false, padded = false;
};

class ColumnFinder {
 public:
  ColumnFinder(const ByteStore& file, const ReadOptions& options)
      : file_(file), options_(options), layout_{FindTableHead(file, options)} {
    const size_t width = head_.width;
    if (width > size_t{1} << 16) {
      RequireMemory(256.0 * width, fmt::format("reading the {} columns of {}", width, file.name()));
    }
    columns_.resize(width);
    head_.empty_rows = options.keep_empty || (options.values.cues && !head_.syntax.labels());
  }

  TableLayout Find() {
    Scan();
    values_.resize(columns_.size());
    std::iota(values_.begin(), values_.end(), 0);
    if (head_.syntax.labels()) {
      TakeListColumns();
    } else if (const std::string& asked = options_.values.columns; !asked.empty()) {
      TakeGivenColumns(ColumnsNamed(asked, columns_.size(), head_.headings, file_.name()));
    } else if (const std::vector<size_t> joined = JoinedInModel(); joined.size() > 1) {
      TakeGivenColumns(joined);
    } else if (head_.syntax.text) {
      TakeGivenColumns({FindTextColumn()});
    } else {
      TakeLabelColumns();
    }
    if (std::ranges::max(values_) >= shortest_.first)
      RejectRagged(shortest_.second, shortest_.first);
    Describe();
    return layout_;
  }

 private:
  void Warn(const std::string& what) { head_.warnings.push_back(file_.name() + what); }

  void Scan() {
    shortest_ = {columns_.size(), 0};
    RowReader reader(file_, head_);
    size_t rows = 0, last_line = 0, blocks = 1, block = 0, gap = 0;
    for (; rows < options_.most_rows && reader.Next(); ++rows) {
      const TableLine& row = reader.row();
      if (rows % 256 == 0)
        options_.progress.Step("scanning " + file_.name(), reader.lines().offset(), file_.size());
      if (row.empty() && !options_.keep_empty) continue;  // It counts if a filled row follows.
      if (gap == 0 && rows > source_.rows) gap = row.number - 1;
      // A separator or a quote too many would move text into another cell or row.
      if (head_.syntax.text && reader.cells_read() != columns_.size())
        RejectRagged(row.number, reader.cells_read());
      if (head_.syntax.text && columns_.size() == 1 && reader.lines().number() > row.number)
        Reject("{}, line {}: a quote runs past its end. Put each text on one line", file_.name(),
               row.number);
      if (IsRowOfTotals(row.cells)) {
        const size_t line = row.number;
        Warn(fmt::format(", line {}: {} is left out as a row of totals. Rename it if it is none",
                         line, Quoted(row.cells[0].text)));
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
      source_.rows = rows + 1;
    }
    if (source_.rows == 0)
      Reject("{} has a header but no rows. Add them, or give {}", file_.name(),
             options_.Flag("header", "no"));
    if (gap > 0 && head_.syntax.text)
      Warn(fmt::format(", line {} is empty. Each such line is a cue with nothing known", gap));
    const bool patterns = !options_.plain_numbers && !head_.syntax.words;
    if (patterns && block > 2 && source_.rows == blocks * block) block_height_ = block;
    for (std::string line; reader.lines().Next(line);) {
      source_.unread += line.find_first_not_of(",;| \t") != line.npos && !line.starts_with("# ");
    }
  }

  // Whether the row is called a total, and adds up the columns above it.
  bool IsRowOfTotals(const std::vector<Cell>& cells) const {
    if (cells[0].kind != Cell::kText || source_.rows < 2 || cells.size() < 2) return false;
    const std::string word = Lower(cells[0].text);
    if (word.find("total") == std::string::npos && word != "sum") return false;
    double error = 0, size = 0;
    for (size_t k = 1; k < columns_.size(); ++k) {
      if (cells[k].kind != Cell::kNumber) continue;
      error += std::abs(cells[k].value - columns_[k].sum);
      size += std::abs(columns_[k].sum);
    }
    return size > 0 && error <= 1e-3 * size;
  }

  std::string ColumnsAdvice(const std::vector<size_t>& columns) const {
    std::vector<std::string> flags(std::min<size_t>(columns.size(), 6));
    for (size_t k = 0; k < flags.size(); ++k)
      flags[k] = options_.Flag("columns", std::to_string(columns[k] + 1));
    return Join(flags, " or ");
  }

  std::string WholeLinesAdvice() const {
    if (!options_.values.columns.empty()) return "";
    return fmt::format("; or give {} to keep lines whole", options_.Flag("label-column", "none"));
  }

  [[noreturn]] void RejectRagged(size_t line, size_t cells) const {
    Reject("{}, line {} has {}, but line {} has {}. {}", file_.name(), line, Counted(cells, "cell"),
           head_.typical_line, columns_.size(),
           head_.syntax.text
               ? "Correct it, with quotes round text that holds the separator" + WholeLinesAdvice()
               : "Put each pattern on one line, with ? for an unknown value");
  }

  std::string_view HeadingText(size_t column) const {
    return head_.headings.empty() ? std::string_view() : head_.headings[column];
  }
  Heading HeadingAt(size_t column) const { return HeadingOf(HeadingText(column)); }
  bool IsUsed(size_t k) const { return columns_[k].filled > 0 || !HeadingText(k).empty(); }
  bool IsMostlyText(size_t column) const { return 2 * columns_[column].texts() > source_.rows; }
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
        shape.size() == 2 && source_.rows % shape[0] == 0 && columns_.size() < CappedSize(shape);
    return grid ? shape[1] : CappedSize(shape);
  }

  // Of several columns of labels, the rows are named by the one that says the most.
  void TakeForLabels(size_t column) {
    const auto merit = [&](size_t k) {
      return std::tuple(k == chosen_, options_.dna() && Lower(HeadingText(k)) == "sample_id",
                        HeadingAt(k) == Heading::kLabel, columns_[k].texts() > 0,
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

  // Keeps the columns of values that pass the test, if any does.
  void Prefer(const std::function<bool(size_t)>& test) {
    if (std::ranges::any_of(values_, test)) std::erase_if(values_, std::not_fn(test));
  }

  // Labels are under their heading, or else follow their keys.
  void TakeListColumns() {
    Prefer([&](size_t k) { return columns_[k].filled > 0 || HeadingAt(k) != Heading::kOther; });
    std::vector<size_t> rest = values_;
    const auto key = [&](size_t k) { return HeadingAt(k) == Heading::kKey; };
    Prefer([&](size_t k) { return HeadingAt(k) == Heading::kLabel; });
    Prefer(std::not_fn(key));
    values_ = {values_[values_ == rest && rest.size() > 1]};
    std::erase(rest, values_[0]);
    if (!rest.empty()) layout_.name_column = std::ranges::max(rest, {}, key);
  }

  // The columns that the model's dual indexes came from, if the table has them all.
  std::vector<size_t> JoinedInModel() const {
    std::vector<size_t> columns;
    if (!options_.model || !options_.dna()) return {};
    for (const std::string_view key : SplitTrimmed(kept_, '+')) {
      columns.push_back(std::ranges::find(head_.headings, key, HeadingKey) -
                        head_.headings.begin());
      if (columns.back() == head_.headings.size()) return {};
    }
    return columns;
  }

  // The text is under the model's heading, or is DNA, or is all that keys and labels leave.
  size_t FindTextColumn() {
    const auto words = [&](size_t k) { return IsMostlyText(k) || columns_[k].holds_codes(); };
    const bool headed = !head_.headings.empty();
    Prefer([&](size_t k) { return IsUsed(k); });
    TakeChosenLabelColumn();
    Prefer([&](size_t k) { return IsModelColumn(k); });
    const std::vector<size_t> all = values_;
    if (all.size() == 1) return all[0];
    Prefer([&](size_t k) { return 2 * columns_[k].kinds[Cell::kCode] > columns_[k].filled; });
    Prefer([&](size_t k) { return k > 0 || !head_.keyed; });
    const auto barcode = [&](size_t k) { return words(k) && Lower(HeadingText(k)) == "index"; };
    Prefer([&](size_t k) { return HeadingAt(k) != Heading::kKey || barcode(k); });
    Prefer([&](size_t k) { return HeadingAt(k) != Heading::kLabel; });
    Prefer([&](size_t k) { return !headed && kept_ == std::to_string(k + 1); });
    // Numbers may be counts, and a separator that the model stores may be part of a line.
    const size_t text = values_.back();
    const std::string number = std::to_string(text + 1);
    const bool counts = !words(text) && (!headed || std::ranges::any_of(all, words));
    const bool doubt = !headed && OnlyOf(kept_, "0123456789") ? kept_ != number : counts;
    if (values_.size() > 1 || doubt || (options_.Stores(head_.syntax.separator) && !headed)) {
      const std::string header = ", and " + options_.Flag("header", "yes") + " if it has a header";
      const std::string both =
          options_.Flag("columns", fmt::format("{}+{}", values_[0] + 1, number));
      Reject("{} has several columns. Give {} for the one that holds the text{}{}", file_.name(),
             ColumnsAdvice(values_.size() > 1 ? values_ : all), headed ? "" : header,
             options_.dna() && values_.size() == 2 ? "; or " + both + " for dual indexes"
                                                   : WholeLinesAdvice());
    }
    Warn(Message(": the text is taken from column {}{}. --columns chooses another", number,
                 headed ? ", " + Quoted(HeadingText(text)) : ""));
    return text;
  }

  bool MayNameText(size_t k) const {
    // Where both sides come from one table, another column of words may be the other side.
    if (options_.one_table && (k > 0 || columns_.size() == 2)) return false;
    return k == 0 ? columns_[k].filled > 0 : columns_[k].texts() == source_.rows;
  }

  void TakeGivenColumns(const std::vector<size_t>& given) {
    if (head_.syntax.text && given.size() > 1 && !options_.dna())
      Reject("--columns names {} columns of {}, but text is one cell. Name one", given.size(),
             file_.name());
    if (!chosen_) TakeChosenLabelColumn();
    for (size_t k = 0; k < columns_.size() && options_.label_column != LabelColumn::kNone; ++k) {
      const bool labels = head_.syntax.text ? MayNameText(k) : IsMostlyText(k);
      if ((labels || HeadingAt(k) != Heading::kOther) && std::ranges::count(given, k) == 0)
        TakeForLabels(k);
    }
    values_ = given;
    // A model of text keeps its column as --columns would name it.
    if (head_.syntax.text && ParseCell(HeadingText(given[0])).kind == Cell::kText) {
      source_.columns = {HeadingKey(head_.headings[given[0]])};
      for (size_t k = 1; k < given.size(); ++k)
        source_.columns[0] += '+' + HeadingKey(head_.headings[given[k]]);
    } else if (head_.syntax.text &&
               (given[0] > 0 || (columns_.size() > 1 && columns_[1].filled > 0))) {
      source_.columns = {std::to_string(given[0] + 1)};
    }
  }

  void TakeLabelColumns() {
    TakeChosenLabelColumn();
    const bool detect = options_.label_column != LabelColumn::kNone;
    const bool by_heading =
        !head_.headings.empty() && options_.model && !options_.stored()->coding.columns.empty();
    for (const Heading heading : {Heading::kKey, Heading::kLabel, Heading::kOther}) {
      for (size_t k = 0; k < columns_.size() && detect && !head_.headings.empty(); ++k) {
        const bool labels = HeadingAt(k) == heading &&
                            (heading != Heading::kOther || (by_heading && IsMostlyText(k)));
        if (!labels || k == chosen_ || IsModelColumn(k)) continue;
        if (std::ranges::any_of(values_, [&](size_t j) { return j != k && IsUsed(j); }))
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
    const size_t least = options_.keep_empty ? SIZE_MAX : std::max<size_t>(ExpectedWidth(), 1);
    while (values_.size() > least && !IsUsed(values_.back())) values_.pop_back();
    while (values_.size() > least && !IsUsed(values_.front())) values_.erase(values_.begin());

    if (!options_.plain_numbers) SettleCodes();
    for (const size_t k : taken_) {
      if (k != layout_.name_column && HeadingAt(k) == Heading::kOther && columns_[k].texts() > 0 &&
          !options_.model)
        Warn(Message(": column {} holds words, so it is left out. --columns chooses the values",
                     k + 1));
    }
    if (options_.label_column || options_.plain_numbers || options_.model) return;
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
    if (options_.plain_numbers || (values_.size() == ExpectedWidth() && head_.headings.empty()))
      return false;
    const size_t inner = first ? index + 1 : index - 1;
    // Row numbers under no heading, as pandas and R write them.
    const bool numbering = first && column.counts_up && (column.first == 0 || column.first == 1);
    if (numbering && HeadingText(index).empty() && !HeadingText(inner).empty()) return true;
    if (values_.size() == ExpectedWidth()) return false;
    if (values_.size() > 2 && columns_[inner].texts() == source_.rows &&
        std::ranges::count(values_, inner) > 0)
      return true;
    // Row numbers, or digits among letters, that the values beside them could not be.
    const bool codes = values_.size() == 2 && (columns_[inner].holds_bit_strings() ||
                                               columns_[inner].kinds[Cell::kCode] > 0);
    const bool unlike = codes || (!column.within_unit() && OtherValues(index).within_unit());
    return unlike && (column.texts() > 0 || (numbering && source_.rows > 1));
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
    const std::string range = fmt::format("runs from {} to {}", column.least, column.most);
    Reject("{}: the {} column {}, unlike the rest, so it may hold labels. Give {} or {}",
           file_.name(), which, apart ? range : "holds yes and no",
           options_.Flag("label-column", which), options_.Flag("label-column", "none"));
  }

  // A hash or a string of bits is a whole pattern. "1010,1100" may be two, a pair, two rows of a
  // picture or two numbers, and numbers beside a hash may be its id or its quality.
  void SettleCodes() {
    const auto strings = [&](size_t k) { return columns_[k].holds_bit_strings(); };
    // Grey levels such as 100 and 110 are no strings of bits.
    const auto grey = [&](size_t k) { return !columns_[k].padded && columns_[k].most < 256; };
    const bool bits = std::ranges::all_of(values_, strings) &&
                      !(options_.model && std::ranges::all_of(values_, grey));
    const auto code = [&](size_t k) { return columns_[k].holds_codes(); };
    const bool row = values_.size() > 1 && OtherValues(SIZE_MAX).within_unit() &&
                     std::ranges::none_of(values_, code);
    if (!bits && (row || values_.size() >= 16 || values_.size() == ExpectedWidth())) return;
    if (options_.values.levels || (options_.values.medium && !head_.syntax.hex)) return;
    std::vector<size_t> codes;
    for (size_t k = 0; k < columns_.size(); ++k) {
      if (k != chosen_ && HeadingAt(k) == Heading::kOther && (code(k) || (bits && strings(k))))
        codes.push_back(k);
    }
    if (codes.size() == 1 && options_.Expects(Coding::Medium::kHex)) values_ = codes;
    if (codes.empty() || (codes.size() == 1 && codes == values_)) return;
    Reject("{}, line {} holds {} of bits or hex. Give {} for the pattern{}", file_.name(),
           head_.typical_line, Counted(codes.size(), "string"), ColumnsAdvice(codes),
           bits ? ", or --coding for numbers" : "");
  }

  void Describe() {
    const auto any = [&](auto test) {
      return std::ranges::any_of(values_, [&](size_t k) { return test(columns_[k]); });
    };
    using Column = const ColumnCounts&;
    const bool truths = any([](Column c) { return c.kinds[Cell::kTruth] > 0; }) &&
                        !any([](Column c) { return c.kinds[Cell::kNumber] > 0; });
    const bool large = any([](Column c) { return c.least < -0x1p31 || c.most >= 0x1p31; });
    const bool words = any([](Column c) { return c.texts() + c.words + c.kinds[Cell::kCode] > 0; });
    const bool one = values_.size() == 1 || head_.syntax.text;
    source_.dtype = one && !options_.plain_numbers && (head_.syntax.text || words) ? "str"
                    : truths                                                       ? "bool"
                    : any([](Column c) { return !c.whole; })                       ? "float64"
                    : large                                                        ? "int64"
                                                                                   : "int32";
    if (source_.dtype == "bool") source_.levels = {0, 1};
    const bool keyed = head_.syntax.labels() && layout_.name_column;
    if (keyed || (one && HeadingAt(values_[0]) == Heading::kLabel))
      source_.medium = Coding::Medium::kLabels;
    layout_.marks = source_.dtype != "str" && any([](Column c) { return c.marks; });
    layout_.value_columns = values_;
    if (!one && !head_.headings.empty() && !head_.numbered) {
      for (const size_t k : values_) source_.columns.push_back(head_.headings[k]);
    }

    const Shape& size = options_.values.size;
    if (block_height_ == 0 || layout_.name_column) return;
    if (size.empty()
            ? options_.model || !head_.headings.empty() || source_.rows == options_.values.partners
            : size[0] == 1 || size[0] == block_height_ || values_.size() % CappedSize(size) == 0)
      return;
    const size_t width = values_.size() > 1 ? values_.size() : columns_[values_[0]].length;
    Reject(
        "{} has blocks of {} rows between empty lines. Give {} if each block is a picture, or {} "
        "if each row is a pattern",
        file_.name(), block_height_, options_.Flag("size", ShapeText({block_height_, width})),
        options_.Flag("size", ShapeText({1, width})));
  }

  const ByteStore& file_;
  const ReadOptions& options_;
  const std::string kept_ = options_.model && options_.Expects(Coding::Medium::kText)
                                ? Join(options_.stored()->coding.columns)
                                : "";
  TableLayout layout_;
  TableHead& head_ = layout_.head;
  Source& source_ = layout_.source;
  std::vector<ColumnCounts> columns_;
  std::vector<size_t> values_, taken_;  // The columns of values, and of labels.
  std::optional<size_t> chosen_;        // By --label-column.
  std::pair<size_t, size_t> shortest_;  // The fewest cells in a row, and its line.
  size_t block_height_ = 0;
};

}  // namespace

TableLayout FindTableLayout(const ByteStore& file, const ReadOptions& options) {
  return ColumnFinder(file, options).Find();
}

}  // namespace robam::io
