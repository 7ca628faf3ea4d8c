#include "io/dataset/pairing.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/reject.h"
#include "io/dataset/labels.h"
#include "io/tables/cells.h"
#include "robam/limits.h"

namespace robam::formats {
namespace {

using RowsByName = std::unordered_map<std::string, size_t>;

size_t RowsToTake(const SourceInfo& info, std::optional<size_t> wanted) {
  const size_t count = wanted.value_or(info.rows);
  if (count > info.rows) {
    Reject("--pairs {} asks for more than the {} in {}. Lower it, or leave it out", count,
           info.rows, info.name);
  }
  if (count > kMaxPairs) {
    Reject("{} holds {} patterns, over the limit of {}. Take fewer with --pairs", info.name, count,
           kMaxPairs);
  }
  RequireMemory(
      static_cast<double>(count) * (info.width() + (info.named ? 160 : 64)),
      fmt::format("reading {} patterns of {} bits from {}", count, info.width(), info.name));
  return count;
}

std::vector<size_t> FirstRows(size_t count) {
  std::vector<size_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

// A table may name a picture with or without its extension.
std::string WithoutPictureExtension(const std::string& name) {
  const std::string lower = Lower(name);
  for (const std::string_view extension : {".png", ".jpg", ".jpeg", ".pbm", ".pgm"}) {
    if (lower.ends_with(extension)) return name.substr(0, name.size() - extension.size());
  }
  return name;
}

// Empty if a name comes twice, since such names are classes and identify nothing.
RowsByName IndexNames(Source& source) {
  RowsByName rows;
  if (!source.info().named || source.info().rows > kMaxPairs) return rows;
  for (size_t row = 0; row < source.info().rows; ++row) {
    const std::string name = source.Name(row);
    if (!rows.emplace(source.info().folder ? name : WithoutPictureExtension(name), row).second) {
      return {};
    }
  }
  return rows;
}

// Whether the files are called 0, 1, 2, ... or img001, img002, ...: such a name is a row number.
bool NumberedInOrder(Source& folder) {
  for (size_t row = 0; row < folder.info().rows; ++row) {
    const std::string name = folder.Name(row), first = folder.Name(0);
    const auto digits = [](const std::string& text) {
      return text.find_last_not_of("0123456789") + 1;
    };
    const size_t start = digits(name);
    if (start == name.size() || name.size() - start > 9) return false;
    if (name.substr(0, start) != first.substr(0, digits(first))) return false;
    const size_t origin = std::stoul(first.substr(start));
    if (origin > 1 || std::stoul(name.substr(start)) != origin + row) return false;
  }
  return true;
}

[[noreturn]] void RejectUnpartnered(Source& source, size_t row, const Source& other) {
  Reject("{} has no partner of the same name in {}. Add one, or remove it", source.Place(row),
         other.info().name);
}

// For each of `names`, the row of `b` that has it. A row is given out once.
std::vector<std::optional<size_t>> RowsNamed(const std::vector<std::string>& names, bool file_stems,
                                             Source& b) {
  RowsByName partners = names.empty() ? RowsByName() : IndexNames(b);
  std::vector<std::optional<size_t>> rows;
  rows.reserve(names.size());
  for (const std::string& name : names) {
    const auto found = partners.extract(file_stems ? name : WithoutPictureExtension(name));
    rows.push_back(found ? std::optional(found.mapped()) : std::nullopt);
  }
  return rows;
}

bool NamesDecide(Source& a, Source& b, const std::vector<std::optional<size_t>>& partners) {
  size_t matched = 0, moved = 0;
  for (size_t row = 0; row < partners.size(); ++row) {
    matched += partners[row].has_value();
    moved += partners[row].value_or(row) != row;
  }
  if (b.info().kind == SourceKind::kLabels) {
    // Numbered files go with the lines of a list, even if its labels are the same numbers.
    return a.info().folder && matched == partners.size() && !NumberedInOrder(a);
  }
  if (a.info().folder || b.info().folder)
    return matched > 0 || (a.info().folder && b.info().folder);
  if (moved == 0 || 2 * matched <= partners.size()) return false;
  Reject(
      "{} and {} share their labels, but in another order. Give --pair-by name or --pair-by "
      "position",
      a.info().name, b.info().name);
}

std::vector<size_t> RowsOfPartners(Source& a, Source& b,
                                   const std::vector<std::optional<size_t>>& partners, bool all) {
  std::vector<size_t> rows;
  std::vector<bool> used(b.info().rows);
  for (const std::optional<size_t>& partner : partners) {
    if (!partner) RejectUnpartnered(a, rows.size(), b);
    rows.push_back(*partner);
    used[*partner] = true;
  }
  const auto unused = std::find(used.begin(), used.end(), false);
  if (all && unused != used.end()) RejectUnpartnered(b, unused - used.begin(), a);
  RowsToTake(b.info(), rows.size());
  return rows;
}

// The two cells of a line such as "7,cat", or none.
std::vector<Cell> KeyAndLabel(std::string_view line, std::string_view delimiters) {
  std::vector<Cell> cells;
  for (const char delimiter : delimiters) {
    if (SplitCells(line, delimiter, cells) && cells.size() == 2) return cells;
  }
  return {};
}

// Where a header such as "label,file,note" puts the key and the label.
struct KeyedColumns {
  static std::optional<KeyedColumns> OfHeader(std::string_view line) {
    std::vector<Cell> cells;
    for (const char delimiter : {'\t', ';', ','}) {
      SplitCells(line, delimiter, cells);
      const auto column = [&](Heading heading) -> size_t {
        const auto of_cell = [](const Cell& cell) { return HeadingOf(cell.text); };
        return std::ranges::find(cells, heading, of_cell) - cells.begin();
      };
      const KeyedColumns found{delimiter, column(Heading::kKey), column(Heading::kLabel)};
      if (std::max(found.key, found.label) < cells.size()) return found;
    }
    return std::nullopt;
  }

  std::vector<Cell> Pick(std::string_view line) const {
    std::vector<Cell> cells;
    if (!SplitCells(line, delimiter, cells) || std::max(key, label) >= cells.size()) return {};
    return {cells[key], cells[label]};
  }

  char delimiter;
  size_t key, label;
};

}  // namespace

std::vector<std::string> ReadNames(Source& source, size_t count) {
  std::vector<std::string> names;
  for (size_t row = 0; source.info().named && row < count; ++row) {
    RequireLabel(names.emplace_back(source.Name(row)), source, row);
    if (names.back().empty()) Reject("{}: the label is missing. Fill it in", source.Place(row));
  }
  return names;
}

Pairing PairWithItself(Source& source, std::optional<size_t> wanted) {
  const std::vector<size_t> rows = FirstRows(RowsToTake(source.info(), wanted));
  return {{rows, rows}, ReadNames(source, rows.size())};
}

Pairing PairRows(Source& a, Source& b, std::optional<size_t> wanted, const Reading& reading) {
  const std::optional<bool> by_name = reading.by_name;
  const bool labels = b.info().kind == SourceKind::kLabels;
  Pairing pairing = PairWithItself(a, wanted);
  const size_t count = pairing.rows.a.size();

  if (by_name == true && !(a.info().named && b.info().named)) {
    Reject("--pair-by name needs labels on both sides, but {} has none. Add them, or leave it out",
           (a.info().named ? b : a).info().name);
  }
  if (by_name != false && a.info().named && b.info().named) {
    const auto partners = RowsNamed(pairing.names, a.info().folder, b);
    if (by_name || NamesDecide(a, b, partners)) {
      pairing.rows.b = RowsOfPartners(a, b, partners, !wanted);
      return pairing;
    }
  }

  // --pairs must not hide that every label has slipped by one.
  const size_t a_total = a.info().rows + a.info().unread, b_total = b.info().rows + b.info().unread;
  if (labels && b.info().dtype == "str" && b_total == a_total + 1 && !reading.header) {
    Reject(
        "{} holds {} patterns, but {} holds {} labels. Give each one a partner, or give --header "
        ",yes if {} is a heading",
        a.info().name, a_total, b.info().name, b_total, Quoted(b.Name(0)));
  }
  if (!wanted && count == 1 && b.info().rows > 1 && a.info().width() == b.info().rows) {
    Reject(
        "{0} is one pattern of {1} values, but {2} holds {1} patterns. If those values are labels, "
        "swap the two: labels belong on side B",
        a.info().name, b.info().rows, b.info().name);
  }
  if (!wanted && count != b.info().rows) {
    Reject(
        "{} holds {} pattern{}, but {} holds {}. Give each one a partner, or take the first with "
        "--pairs {}",
        a.info().name, count, count == 1 ? "" : "s", b.info().name, b.info().rows,
        std::min(count, b.info().rows));
  }
  for (Source* side : {&a, &b}) {
    if (by_name || !side->info().folder || side->info().rows == 1 || NumberedInOrder(*side))
      continue;
    Reject(
        "{} is a folder, which pairs by name, but {} does not hold its file names. Give it a "
        "column of those names, or give --pair-by position to take the files in sorted order",
        side->info().name, (side == &a ? b : a).info().name);
  }
  pairing.rows.b = FirstRows(RowsToTake(b.info(), count));
  if (pairing.names.empty() && !labels) pairing.names = ReadNames(b, count);
  return pairing;
}

SourcePointer LabelsByKey(Source& patterns, Source& labels, std::optional<size_t> wanted) {
  const RowsByName keys = IndexNames(patterns);
  std::vector<std::string> found(patterns.info().rows);
  const std::string_view delimiters = patterns.info().folder ? "\t;, " : "\t;,";
  std::optional<KeyedColumns> columns;
  std::optional<size_t> stranger;
  size_t matched = 0;
  for (size_t row = 0; row < labels.info().rows; ++row) {
    const std::string line = labels.Name(row);
    if (OnlyOf(line, delimiters)) continue;  // An empty row, as a spreadsheet saves it.
    if (!columns && matched == 0) {
      columns = KeyedColumns::OfHeader(line);
      if (columns) continue;
    }
    const std::vector<Cell> cells = columns ? columns->Pick(line) : KeyAndLabel(line, delimiters);
    const auto key =
        cells.empty() ? keys.end() : keys.find(WithoutPictureExtension(cells[0].Text()));
    if (key == keys.end()) {
      // Above the first may be a title or a header.
      if (matched > 0 || columns) stranger = stranger.value_or(row);
      continue;
    }
    if (!found[key->second].empty()) {
      Reject("{}: {} is named a second time. Remove one line", labels.Place(row),
             Quoted(key->first));
    }
    if (cells[1].kind == Cell::kEmpty || (cells[1].text == "?" && labels.info().dtype != "str")) {
      Reject("{}: the label of {} is missing. Fill it in", labels.info().name, Quoted(key->first));
    }
    found[key->second] = cells[1].Text();
    ++matched;
  }
  if (matched == 0) return nullptr;
  if (stranger && !wanted) RejectUnpartnered(labels, *stranger, patterns);
  found.resize(RowsToTake(patterns.info(), wanted));
  const auto missing = std::ranges::find(found, "");
  if (missing != found.end()) RejectUnpartnered(patterns, missing - found.begin(), labels);
  SourceInfo info = labels.info();
  info.rows = found.size();
  return HoldRows(std::move(info), {}, std::move(found));
}

SourcePointer WithoutKeys(SourcePointer labels) {
  std::vector<std::string> found;
  size_t label_cell = 1;
  bool header = false;
  for (size_t row = 0; row < std::min(labels->info().rows, kMaxPairs); ++row) {
    const std::string line = labels->Name(row);
    const std::vector<Cell> cells = KeyAndLabel(line, "\t;,");
    if (cells.empty()) return labels;
    if (OnlyOf(line, "\t;,")) continue;
    const Heading first = HeadingOf(cells[0].text), second = HeadingOf(cells[1].text);
    if (row == 0 && std::max(first, second) != Heading::kOther && !cells[0].is_value()) {
      header = true;
      label_cell = first > second && first == Heading::kLabel ? 0 : 1;
      continue;
    }
    const std::string key = cells[0].Text();
    if (!header && !OnlyOf(key, "0123456789") && WithoutPictureExtension(key) == key) return labels;
    found.push_back(cells[label_cell].Text());
  }
  if (found.empty()) return labels;
  SourceInfo info = labels->info();
  info.rows = found.size();
  return HoldRows(std::move(info), {}, std::move(found));
}

}  // namespace robam::formats
