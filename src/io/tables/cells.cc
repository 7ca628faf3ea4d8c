#include "io/tables/cells.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/reject.h"
#include "io/source.h"
#include "robam/limits.h"

namespace robam::formats {
namespace {

constexpr std::string_view kFormulaStarts = "=+-@";
constexpr int kMostLinesInCell = 16;

bool ParseCellNumber(std::string_view text, double& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || error == std::errc::invalid_argument) return false;
  if (error == std::errc::result_out_of_range) {
    value = Lower(text).find("e-") != std::string::npos ? 0 : HUGE_VAL;
  }
  return true;
}

// Removes thousands marks where they leave no doubt: "1,234.5", "1.234,5", "1,234,567".
void DropThousandsMarks(std::string& number) {
  for (size_t at; (at = number.find("\u00a0")) != std::string::npos;) number.erase(at, 1)[at] = '_';
  const size_t first = number.find_first_of(",._");
  if (first == std::string::npos) return;
  const char mark = number[first];
  if (mark != '_' && number.find_last_of(",.") == first) return;
  for (size_t at = first; at != std::string::npos; at = number.find(mark, at + 1)) {
    if (std::min(number.find_first_not_of("0123456789", at + 1), number.size()) != at + 4) return;
  }
  std::erase(number, mark);
}

bool ParseLocalNumber(std::string_view text, Cell& cell) {
  if (text.size() > 64) return false;
  std::string plain(text);
  // Word processors and web pages write a minus as U+2212 or an en dash.
  if (text.starts_with("\u2212") || text.starts_with("\u2013")) plain.erase(0, 2).front() = '-';
  DropThousandsMarks(plain);
  const size_t comma = plain.find(',');
  if (comma != std::string::npos) plain[comma] = '.';
  if (plain.ends_with('.') || !ParseCellNumber(plain, cell.value)) return false;
  cell.decimal_comma = comma != std::string::npos;
  return true;
}

// The closing quote of a cell that opens at `open`.
size_t ClosingQuote(std::string_view line, size_t open) {
  size_t quote = line.find('"', open + 1);
  while (quote != std::string_view::npos && line.substr(quote + 1).starts_with('"')) {
    quote = line.find('"', quote + 2);
  }
  return quote;
}

// A row pasted from Python or MATLAB: "[[1, 0, 1],".
std::string_view WithoutBrackets(std::string_view line) {
  const size_t first = line.find_first_not_of("[ "), last = line.find_last_not_of("], ;");
  const bool bracketed = first != std::string_view::npos && last != std::string_view::npos &&
                         first <= last && line.find('[') < first &&
                         line.find(']', last) != std::string_view::npos;
  return bracketed ? line.substr(first, last + 1 - first) : line;
}

// Drops a remark after a row of numbers, as in "1,0,1  # the first". A bare # may be a label.
void DropRemark(std::string& line) {
  const size_t at = line.find("# ");
  if (at == std::string::npos || at == 0 || Trim(std::string_view(line).substr(at)) == "#") return;
  const std::string_view row = Trim(std::string_view(line).substr(0, at));
  if (OnlyOf(row, "0123456789+-.eE?,; \t[]") && !OnlyOf(row.substr(row.size() - 1), ",;") &&
      line[at - 1] == ' ') {
    line.resize(at);
  }
}

}  // namespace

std::string Cell::Text() const {
  // A spreadsheet may show the label 7 as 7.0.
  if (kind == kNumber && value == std::floor(value) && std::abs(value) < 0x1p53 &&
      text.find_first_of(".,") != std::string_view::npos) {
    return std::to_string(static_cast<int64_t>(value));
  }
  std::string plain;
  for (size_t k = 0; k < text.size(); k += text.substr(k).starts_with("\"\"") ? 2 : 1) {
    plain += text[k];
  }
  // Undoes TextCell.
  if (plain.starts_with('\'') && OnlyOf(plain.substr(1, 1), kFormulaStarts)) plain.erase(0, 1);
  return plain;
}

Cell ParseCell(std::string_view text) {
  // Most cells of most tables are one digit.
  if (text.size() == 1 && text[0] >= '0' && text[0] <= '9') {
    return {text, static_cast<double>(text[0] - '0'), Cell::kNumber};
  }
  if (text == "-1") return {text, -1, Cell::kNumber};
  Cell cell{.text = Trim(text)};
  if (ParseCellNumber(cell.text, cell.value) || ParseLocalNumber(cell.text, cell)) {
    cell.kind = std::isnan(cell.value) ? Cell::kUnknown : Cell::kNumber;
    return cell;
  }
  cell.value = std::nan("");
  const std::string word = Lower(cell.text.substr(0, 6));
  if (word == "true" || word == "false") {
    cell.kind = Cell::kTruth;
    cell.value = word == "true";
  } else if (word == "?" || word == "na" || word == "n/a" || word == "#n/a" || word == "null") {
    cell.kind = Cell::kUnknown;
  } else if (!word.empty()) {
    const bool bits = OnlyOf(cell.text, "01?") || (word.size() > 1 && OnlyOf(cell.text, "+-?"));
    cell.kind = bits ? Cell::kBits : Cell::kText;
  }
  return cell;
}

bool SplitCells(std::string_view line, char delimiter, std::vector<Cell>& cells) {
  cells.clear();
  line = WithoutBrackets(delimiter == ' ' ? Trim(line) : line);
  const auto ends_cell = [&](char c) { return c == delimiter || (delimiter == ' ' && c == '\t'); };
  for (size_t at = 0; at <= line.size() && cells.size() <= kMaxBits + 1;) {
    while (at < line.size() && (line[at] == ' ' || (delimiter == ' ' && line[at] == '\t'))) ++at;
    const bool quoted = at < line.size() && line[at] == '"';
    size_t end = quoted ? ClosingQuote(line, at) : at;
    if (end == std::string_view::npos) return false;
    while (end < line.size() && !ends_cell(line[end])) ++end;
    std::string_view text = line.substr(at, end - at);
    if (quoted && Trim(text).ends_with('"')) text = text.substr(1, Trim(text).size() - 2);
    if (cells.size() == cells.capacity() && cells.size() >= (size_t{1} << 20)) {
      RequireMemory(2.0 * cells.size() * sizeof(Cell), "a table of so many columns");
    }
    cells.push_back(ParseCell(text));
    // Between spaces, a bare comma may as well be the true delimiter as a decimal mark.
    if (delimiter == ' ' && !quoted && text.find(',') != std::string_view::npos) {
      cells.back() = {text, std::nan(""), Cell::kText};
    }
    at = end + 1;
  }
  return true;
}

char GuessDelimiter(const Blob& blob) {
  constexpr std::string_view kDelimiters = "\t;,| ";
  size_t scores[kDelimiters.size()] = {}, sampled = 0;
  LineReader lines(blob);
  std::vector<Cell> cells;
  for (std::string line; sampled < (size_t{1} << 18) && lines.Next(line);) {
    if (line.starts_with("sep=") && line.size() == 5) return line[4];  // Excel's own hint.
    DropRemark(line);
    sampled += std::min<size_t>(line.size() + 1, 1 << 14);
    for (size_t k = 0; k < kDelimiters.size(); ++k) {
      SplitCells(std::string_view(line).substr(0, 1 << 14), kDelimiters[k], cells);
      if (cells.size() < 2) continue;
      for (const Cell& cell : cells) scores[k] += cell.is_value() ? cell.text.size() : 0;
    }
  }
  const size_t* best = std::ranges::max_element(scores);
  return *best > 0 ? kDelimiters[best - scores] : ',';
}

bool RecordReader::Next(bool keep_empty) {
  while (lines_.Next(text_)) {
    const size_t first_line = line();
    std::string more;
    DropRemark(text_);
    for (int extra = 0; !SplitCells(text_, delimiter_, cells_); ++extra) {
      if (extra == kMostLinesInCell || !lines_.Next(more)) {
        Reject("{}, line {}: a quote is opened and never closed. Close or remove it", blob_->name(),
               first_line);
      }
      text_ += ' ' + more;
    }
    if (cells_.size() > kMaxBits + 1) {
      Reject("{}, line {}: more than the limit of {} cells. Make the patterns smaller",
             blob_->name(), first_line, kMaxBits);
    }
    const bool values = std::ranges::any_of(cells_, &Cell::is_value);
    // Above the values, such a line may be the header.
    if (in_values_ && !values && text_.starts_with("# ")) continue;
    in_values_ = in_values_ || values;
    if (keep_empty && cells_.size() > 1) return true;
    if (std::ranges::any_of(cells_, [](const Cell& cell) { return cell.kind != Cell::kEmpty; })) {
      return true;
    }
  }
  return false;
}

size_t RecordReader::CountRest() {
  const char blanks[] = {delimiter_, ' ', '\t', '\0'};
  size_t count = 0;
  while (lines_.Next(text_)) {
    count += text_.find_first_not_of(blanks) != std::string::npos && !text_.starts_with("# ");
  }
  return count;
}

Heading HeadingOf(std::string_view text) {
  const std::string word = Lower(text.substr(0, 16));
  const auto among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
  };
  if (among({"label", "labels", "name", "names", "class", "target"})) return Heading::kLabel;
  return among({"id", "index", "file", "filename"}) ? Heading::kKey : Heading::kOther;
}

std::string TextCell(std::string_view text) {
  const bool formula = OnlyOf(text.substr(0, 1), kFormulaStarts);
  std::string cell = formula && ParseCell(text).kind != Cell::kNumber ? "\"'" : "\"";
  for (const char c : Printable(text)) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace robam::formats
