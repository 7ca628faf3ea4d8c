// The layout of a file for --coding text: whole lines, or a column of a table.
#include <algorithm>
#include <deque>
#include <set>

#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "io/tables/layout.h"

namespace robam::io {
namespace {

// No line holds it, and unlike '\n' it keeps the commas at a line's end.
constexpr char kWholeLines = '\0';

std::deque<TableLine> FirstLines(const ByteStore& file, char separator) {
  std::deque<TableLine> sample(1);
  LineReader lines(file);
  while (sample.size() <= 100 && lines.offset() < size_t{1} << 20 &&
         sample.back().ReadNext(lines, {separator, false, true}, file.name())) {
    sample.emplace_back();
  }
  sample.pop_back();
  if (sample.empty()) Reject("{} holds no text. Save it again", file.name());
  return sample;
}

// The separator that parts every line alike. In prose a space follows it, as in "Smith, Jo".
char SeparatorOfText(const ByteStore& file, const ReadOptions& options) {
  const bool chosen = !options.values.columns.empty();
  if (options.label_column == LabelColumn::kNone && !chosen) return kWholeLines;
  const std::deque<TableLine> lines = FirstLines(file, kWholeLines);
  for (const char separator : {'\t', ';', ','}) {
    const auto parted = [&](const TableLine& line) {
      const size_t at = line.text.find(separator);
      return at != line.text.npos && (chosen || separator == '\t' || line.text[at + 1] != ' ');
    };
    if (!std::ranges::all_of(lines, parted)) continue;
    if (FirstLines(file, separator).front().cells.size() > 1) return separator;
  }
  return kWholeLines;
}

bool IsTableOfNumbers(const ByteStore& file) {
  TableLine last = std::move(FirstLines(file, kWholeLines).back());
  return std::ranges::any_of(std::string_view("\t;, "), [&](char separator) {
    SplitCells(last.text, {separator}, last.cells);
    return last.values() > std::max<size_t>(1, last.Count(Cell::kText));
  });
}

// Whether most of the first cell's characters are foreign to a small alphabet that the cells below
// it use over and over, as "barcode" is to DNA.
bool IsForeignToColumn(const std::deque<TableLine>& sample, size_t column) {
  const auto characters = [&](const TableLine& line) {
    return column < line.cells.size() ? CodePoints(line.cells[column].text).value_or(U"") : U"";
  };
  std::u32string below;
  for (size_t k = 1; k < sample.size(); ++k) below += characters(sample[k]);
  const std::set<char32_t> alphabet(below.begin(), below.end());
  const std::u32string first = characters(sample.front());
  const size_t known =
      std::ranges::count_if(first, [&](char32_t c) { return alphabet.contains(c); });
  constexpr size_t kSmallAlphabet = 20;
  return !below.empty() && alphabet.size() <= kSmallAlphabet &&
         below.size() >= 4 * alphabet.size() && 2 * known < first.size();
}

size_t ColumnOfText(const ByteStore& file, const ReadOptions& options,
                    const std::vector<std::string>& first_cells) {
  const size_t width = first_cells.size();
  if (options.values.columns.empty()) {
    if (width <= 2) return options.label_column == LabelColumn::kLast ? 0 : width - 1;
    Reject("{} has {} columns. Choose the one that holds the text with --columns", file.name(),
           width);
  }
  const auto given = ColumnsNamed(options.values.columns, width, first_cells, file.name());
  if (given.size() == 1) return given.front();
  Reject("--columns {} names {} columns of {}, but text is one cell. Name one",
         Quoted(options.values.columns), given.size(), file.name());
}

std::optional<size_t> ColumnOfNames(const ReadOptions& options, const TableLayout& layout) {
  const size_t text = layout.value_columns.front(), width = layout.head.width;
  if (width == 1 || options.label_column == LabelColumn::kNone) return std::nullopt;
  size_t names = options.label_column == LabelColumn::kLast ? width - 1 : 0;
  for (size_t k = layout.head.headings.size(); !options.label_column && k-- > 0;) {
    if (k != text && HeadingOf(layout.head.headings[k]) == Heading::kLabel) names = k;
  }
  return names != text ? std::optional(names) : std::nullopt;
}

}  // namespace

std::optional<TableLayout> FindTextLayout(const ByteStore& file, const ReadOptions& options) {
  if (!options.Expects(Coding::Medium::kText)) return std::nullopt;
  if (!options.Requires(Coding::Medium::kText) && IsTableOfNumbers(file)) return std::nullopt;
  const char separator = SeparatorOfText(file, options);
  const std::deque<TableLine> sample = FirstLines(file, separator);
  std::vector<std::string> first_cells;
  for (const Cell& cell : sample.front().cells) first_cells.push_back(cell.Text());
  const size_t column = ColumnOfText(file, options, first_cells), line = sample.front().number;

  TableLayout layout{.head = {.syntax = {separator, false, true},
                              .first_line = line,
                              .width = first_cells.size(),
                              .typical_line = line,
                              .remarks = false},
                     .empty_rows = options.values.cues,
                     .value_columns = {column},
                     .numbers = false};
  const std::string& columns = options.values.columns;
  const auto known = [](const std::string& cell) { return HeadingOf(cell) != Heading::kOther; };
  const bool headed = (!columns.empty() && !ParseNumber<size_t>(columns)) ||
                      (first_cells.size() > 1 && std::ranges::any_of(first_cells, known));
  // A strange cue is still a cue, unless it is too long to be one.
  const bool may_be_cue =
      options.values.cues &&
      CodePoints(first_cells[column]).value_or(U"").size() <= options.stored()->shape[0];
  const bool foreign =
      !headed && !options.header && !may_be_cue && IsForeignToColumn(sample, column);
  if (options.header.value_or(headed || foreign)) {
    layout.head.headings = first_cells;
    ++layout.head.first_line;
  }
  if (foreign) {
    layout.warnings.push_back(
        Message("{}, line {}: {} is taken for a heading. Say so, or keep it, with --header",
                file.name(), line, Quoted(first_cells[column])));
  }
  layout.name_column = ColumnOfNames(options, layout);

  for (RowReader reader(file, layout.head, layout.empty_rows); reader.Next(); ++layout.rows) {
    if (reader.cells_read() == layout.head.width) continue;
    Reject("{}, line {} has {} cells, but line {} has {}. Put quotes round text that holds a {}",
           file.name(), reader.row().number, reader.cells_read(), line, layout.head.width,
           separator == '\t' ? "tab" : Quoted({&separator, 1}));
  }
  if (layout.rows == 0)
    Reject("{} has a header but no rows. Add them, or give --header no", file.name());
  return layout;
}

}  // namespace robam::io
