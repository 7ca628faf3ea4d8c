#include "formats/pairing.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/reject.h"
#include "formats/cells.h"
#include "formats/labels.h"
#include "robam/limits.h"

namespace robam::formats {
namespace {

using RowsByName = std::unordered_map<std::string, size_t>;

size_t RowsToTake(const SourceInfo& info, std::optional<size_t> wanted) {
  const size_t count = wanted.value_or(info.rows);
  if (count > info.rows) {
    Reject("--pairs {} asks for more than the {} in {}. Lower it, or leave it out.", count,
           info.rows, info.name);
  }
  if (count > kMaxPairs) {
    Reject("{} holds {} patterns, over the limit of {}. Take fewer with --pairs.", info.name, count,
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
  Reject("{} has no partner of the same name in {}. Add one, or remove it.", source.Place(row),
         other.info().name);
}

}  // namespace

std::vector<std::string> ReadNames(Source& source, size_t count) {
  std::vector<std::string> names;
  for (size_t row = 0; source.info().named && row < count; ++row) {
    RequireLabel(names.emplace_back(source.Name(row)), source, row);
  }
  return names;
}

Pairing PairWithItself(Source& source, std::optional<size_t> wanted) {
  const std::vector<size_t> rows = FirstRows(RowsToTake(source.info(), wanted));
  return {{rows, rows}, ReadNames(source, rows.size())};
}

Pairing PairRows(Source& a, Source& b, std::optional<size_t> wanted) {
  const bool labels = b.info().kind == SourceKind::kLabels;
  const bool folders = a.info().folder || b.info().folder;
  Pairing pairing = PairWithItself(a, wanted);
  const size_t count = pairing.rows.a.size();

  // A plain list of labels names nothing but itself, unless a folder has nothing else to go by.
  const RowsByName partners = a.info().named && (folders || !labels) ? IndexNames(b) : RowsByName();
  std::vector<size_t> by_name;
  std::vector<bool> used(partners.size());
  std::optional<size_t> lonely;
  for (size_t row = 0; row < count && !partners.empty(); ++row) {
    const std::string& name = pairing.names[row];
    const auto found = partners.find(a.info().folder ? name : WithoutPictureExtension(name));
    if (found == partners.end() || used[found->second]) {
      lonely = lonely.value_or(row);
      continue;
    }
    used[found->second] = true;
    by_name.push_back(found->second);
  }
  const bool both_folders = a.info().folder && b.info().folder;
  const bool names_decide = both_folders || (folders && !labels && !by_name.empty());
  if (names_decide && lonely) RejectUnpartnered(a, *lonely, b);
  if (by_name.size() == count && (names_decide || wanted || count == b.info().rows)) {
    const auto unused = std::find(used.begin(), used.end(), false);
    if (!wanted && unused != used.end()) RejectUnpartnered(b, unused - used.begin(), a);
    // Digits named by their own class, say, are numbered files and not a match by name.
    if (!labels || !NumberedInOrder(a)) {
      RowsToTake(b.info(), count);
      pairing.rows.b = std::move(by_name);
      return pairing;
    }
  }

  if (!wanted && count != b.info().rows) {
    Reject(
        "{} holds {} pattern{}, but {} holds {}. Give each one a partner{}.", a.info().name, count,
        count == 1 ? "" : "s", b.info().name, b.info().rows,
        labels && b.info().rows == count + 1
            ? ", or give --header ,yes if the first label is a heading"
            : fmt::format(", or take the first with --pairs {}", std::min(count, b.info().rows)));
  }
  for (Source* side : {&a, &b}) {
    if (!side->info().folder || side->info().rows == 1 || NumberedInOrder(*side)) continue;
    Reject(
        "{} is a folder, which pairs by name, but {} does not hold its file names. Give it a "
        "column of those names, or number the files 0, 1, 2 in its order.",
        side->info().name, (side == &a ? b : a).info().name);
  }
  pairing.rows.b = FirstRows(RowsToTake(b.info(), count));
  if (pairing.names.empty() && !labels) pairing.names = ReadNames(b, count);
  return pairing;
}

SourcePointer LabelsByFileName(Source& folder, Source& labels, std::optional<size_t> wanted) {
  const RowsByName files = IndexNames(folder);
  std::vector<std::string> found(folder.info().rows);
  std::vector<Cell> cells;
  std::optional<size_t> stranger;
  size_t matched = 0;
  for (size_t row = 0; row < labels.info().rows; ++row) {
    const std::string line = labels.Name(row);
    auto file = files.end();
    for (const char delimiter : {',', ';', '\t', ' '}) {
      if (file != files.end() || !SplitCells(line, delimiter, cells) || cells.size() != 2) continue;
      file = files.find(WithoutPictureExtension(cells[0].Text()));
    }
    if (file == files.end()) {
      if (matched > 0) stranger = stranger.value_or(row);  // Above the first is a title or header.
      continue;
    }
    if (!found[file->second].empty()) {
      Reject("{}: {} is named a second time. Remove one line.", labels.Place(row),
             Quoted(file->first));
    }
    found[file->second] = cells[1].Text();
    ++matched;
  }
  if (matched == 0) return nullptr;
  if (stranger && !wanted) RejectUnpartnered(labels, *stranger, folder);
  found.resize(RowsToTake(folder.info(), wanted));
  const auto missing = std::ranges::find(found, "");
  if (missing != found.end()) RejectUnpartnered(folder, missing - found.begin(), labels);
  SourceInfo info = labels.info();
  info.rows = found.size();
  return HoldRows(std::move(info), {}, std::move(found));
}

}  // namespace robam::formats
