#include "io/tables/cells.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "coding/codec.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "robam/limits.h"

namespace robam::io {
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
std::string_view WithoutRemark(std::string_view line) {
  const size_t at = line.find('#');
  if (at == std::string::npos || at == 0 || line[at - 1] != ' ' ||
      !Trim(line.substr(at)).starts_with("# "))
    return line;
  const std::string_view row = Trim(line.substr(0, at));
  const bool numbers =
      OnlyOf(row, "0123456789+-.eE?,; \t[]") && !OnlyOf(row.substr(row.size() - 1), ",;");
  return numbers ? row : line;
}

}  // namespace

std::string Cell::Text() const {
  std::string plain;
  for (size_t k = 0; k < text.size(); k += quoted && text.substr(k).starts_with("\"\"") ? 2 : 1) {
    plain += text[k];
  }
  // Undoes TextCell.
  if (plain.starts_with('\'') && OnlyOf(plain.substr(1, 1), kFormulaStarts)) plain.erase(0, 1);
  return Composed(std::move(plain));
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
  if (word == "true" || word == "false" || word == "yes" || word == "no") {
    cell.kind = Cell::kTruth;
    cell.value = word == "true" || word == "yes";
  } else if (word == "?" || word == "na" || word == "n/a" || word == "#n/a" || word == "null") {
    cell.kind = Cell::kUnknown;
  } else if (!word.empty()) {
    const bool bits = OnlyOf(cell.text, "01?") || (word.size() > 1 && OnlyOf(cell.text, "+-?"));
    cell.kind = bits ? Cell::kCode : Cell::kText;
  }
  return cell;
}

bool SplitCells(std::string_view line, TableSyntax syntax, std::vector<Cell>& cells) {
  const char separator = syntax.separator;
  const bool loose = separator == ' ' || separator == '\n';
  cells.clear();
  if (loose) line = Trim(line);
  if (!syntax.words) line = WithoutBrackets(WithoutRemark(line));
  // A spreadsheet pads a list with separators.
  if (separator == '\n' && line.size() > 1) line = line.substr(0, line.find_last_not_of(",;") + 1);
  const char other = separator == ' ' ? '\t' : separator;
  for (size_t at = 0; at <= line.size() && cells.size() <= kMaxBits + 1;) {
    while (at < line.size() && (line[at] == ' ' || (separator == ' ' && line[at] == '\t'))) ++at;
    bool quoted = at < line.size() && line[at] == '"';
    // Among words, a quote that is never closed is a character.
    if (quoted && separator == ' ' && syntax.words) quoted = ClosingQuote(line, at) != line.npos;
    size_t end = quoted ? ClosingQuote(line, at) : at;
    if (end == std::string_view::npos) return false;
    const size_t closing = end;
    while (end < line.size() && line[end] != separator && line[end] != other) ++end;
    quoted = quoted && Trim(line.substr(closing, end - closing)).size() == 1;
    const std::string_view text =
        quoted ? line.substr(at + 1, closing - at - 1) : line.substr(at, end - at);
    if (cells.size() == cells.capacity() && cells.size() >= (size_t{1} << 20)) {
      RequireMemory(2.0 * cells.size() * sizeof(Cell), "a table of so many columns");
    }
    Cell& cell = cells.emplace_back(ParseCell(text));
    cell.quoted = quoted;
    // There a bare comma may as well be the true separator as a decimal mark.
    if (loose && !quoted && text.find(',') != std::string_view::npos)
      cell = {text, NAN, Cell::kText};
    if (cell.kind == Cell::kText &&
        (syntax.hex ? text.size() > 1 && IsHex(cell.text)
                    : syntax.text && cell.text.size() > 3 && OnlyOf(cell.text, "ACGTNU?acgtnu+")))
      cell.kind = Cell::kCode;
    at = end + 1;
  }
  return true;
}

bool TableLine::ReadNext(LineReader& lines, TableSyntax syntax, bool blank) {
  const char mark = syntax.separator == '\t' ? '\t' : '\n';
  do {
    if (!lines.Next(text)) return false;
  } while (blank ? lines.fence() : Trim(text).empty() && text.find(mark) == text.npos);
  number = lines.number();
  std::string more;
  for (int extra = 0; !SplitCells(text, syntax, cells); ++extra) {
    if (extra == kMostLinesInCell || !lines.Next(more)) {
      Reject("{}, line {}: a quote is opened and never closed. Close or remove it", lines.name(),
             number);
    }
    text += ' ' + more;
  }
  if (cells.size() > kMaxBits + 1) {
    Reject("{}, line {}: more than the limit of {} cells. Make the patterns smaller", lines.name(),
           number, kMaxBits);
  }
  return true;
}

bool TableLine::looks_like_remark() const {
  const std::string_view start = Trim(text).substr(0, 2);
  return OnlyOf(start.substr(0, 1), "#%") && OnlyOf(start, "#% ");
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

}  // namespace robam::io
