#include "io/dataset/pairing.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "coding/labels.h"
#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "io/pictures/picture.h"
#include "robam/limits.h"

namespace robam::io {
namespace {

// Whether the files are called 0, 1, 2, ... or img001, img002, ...: such a name is a row number.
bool NumberedInOrder(const Source& folder) {
  const auto split = [&](size_t row) {
    const std::string name = folder.names(row);
    const size_t digits = name.find_last_not_of("0123456789") + 1;
    return std::pair(name.substr(0, digits), ParseNumber<size_t>(name.substr(digits)));
  };
  const auto [stem, origin] = split(0);
  for (size_t row = 0; row < folder.rows; ++row) {
    if (!origin || *origin > 1 || split(row) != std::pair(stem, std::optional(*origin + row)))
      return false;
  }
  return true;
}

[[noreturn]] void RejectUnpartnered(const Source& source, size_t row, const Source& other) {
  Reject("{} has no partner of the same name in {}. Add one, or remove it", source.Place(row),
         other.name);
}

class NameMatch {
 public:
  // A name that comes twice on side A is a class, and identifies nothing.
  NameMatch(const Source& a, const Source& b, size_t count)
      : a_(a), b_(b), partners_(a.names ? count : 0) {
    if (!a.names || !b.names || b.rows > kMaxPairs) return;
    const auto key = [](const Source& side, size_t row) {
      return side.folder ? LabelKey(side.names(row)) : NameKey(side.names(row));
    };
    std::unordered_map<std::string, size_t> rows_of_a;
    for (size_t row = 0; row < count; ++row) {
      if (!rows_of_a.emplace(a.folder && b.folder ? a.names(row) : key(a, row), row).second) return;
    }
    for (size_t row = 0; row < b.rows; ++row) {
      const auto found = rows_of_a.find(a.folder && b.folder ? b.names(row) : key(b, row));
      if (found == rows_of_a.end()) {
        stranger_ = stranger_.value_or(row);
      } else if (partners_[found->second]) {
        twice_ = twice_.value_or(row);
      } else {
        partners_[found->second] = row;
        ++matched;
        moved += row != found->second;
      }
    }
  }

  std::vector<size_t> Rows(bool all) const {
    if (twice_)
      Reject("{}: {} is named a second time. Remove one", b_.Place(*twice_),
             Quoted(b_.names(*twice_)));
    std::vector<size_t> rows;
    for (const std::optional<size_t>& partner : partners_) {
      if (!partner) RejectUnpartnered(a_, rows.size(), b_);
      rows.push_back(*partner);
    }
    if (all && stranger_) RejectUnpartnered(b_, *stranger_, a_);
    return rows;
  }
  bool repeats() const { return twice_.has_value(); }

  size_t matched = 0, moved = 0;

 private:
  const Source &a_, &b_;
  std::vector<std::optional<size_t>> partners_;
  std::optional<size_t> stranger_, twice_;
};

// Keys such as 3, 1, 2 that name no row of side A still say that the lines are out of order.
bool KeysAreShuffled(const Source& labels) {
  std::vector<size_t> keys;
  for (size_t row = 0; row < labels.rows; ++row) {
    const std::optional<size_t> key = ParseNumber<size_t>(labels.names(row));
    if (!key) return false;
    keys.push_back(*key);
  }
  return !std::ranges::is_sorted(keys);
}

void RequireOneEach(const Source& a, const Source& b, std::optional<size_t> wanted) {
  // --pairs must not hide that every label has slipped by one.
  if (!b.numbers && b.dtype == "str" && b.rows + b.unread == a.rows + a.unread + 1 &&
      b.options_used.contains("header")) {
    Reject(
        "{} holds {} patterns, but {} holds {} labels. Give each one a partner, or give --header "
        ",yes if {} is a heading",
        a.name, a.rows + a.unread, b.name, b.rows + b.unread, Quoted(b.text(0)));
  }
  if (wanted || a.rows == b.rows) return;
  if (a.rows == 1 && a.width() == b.rows) {
    Reject(
        "{0} is one pattern of {1} values, but {2} holds {1} patterns. If those values are labels, "
        "swap the two: labels belong on side B",
        a.name, b.rows, b.name);
  }
  Reject("{} holds {}, but {} holds {}. Give each a partner, or take the first with --pairs {}",
         a.name, Counted(a.rows, "pattern"), b.name, b.rows, std::min(a.rows, b.rows));
}

}  // namespace

std::string NameKey(const std::string& name) {
  return LabelKey(HasPictureExtension(name) ? name.substr(0, name.rfind('.')) : name);
}

std::vector<std::string> ReadNames(const Source& source) {
  std::vector<std::string> names;
  for (size_t row = 0; source.names && row < source.rows; ++row) {
    RequireLabel(names.emplace_back(source.names(row)), source, row);
    if (names.back().empty()) Reject("{}: the label is missing. Fill it in", source.Place(row));
  }
  if (!source.folder) Respell(names);
  return names;
}

std::vector<std::string> LabelsFromNames(const Source& source) {
  std::vector<std::string> names = ReadNames(source);
  for (std::string& name : names) {
    if (source.folder) name.resize(std::min(name.find('/'), name.size()));
  }
  return names;
}

std::function<bool(const std::string&)> NameTest(const Source& source) {
  return [source, keys = std::unordered_set<std::string>()](const std::string& name) mutable {
    for (size_t row = keys.empty() ? 0 : source.rows; row < source.rows; ++row)
      keys.insert(NameKey(source.names(row)));
    return keys.contains(NameKey(name));
  };
}

Source FirstRows(const Source& source, std::optional<size_t> wanted) {
  const size_t count = wanted.value_or(source.rows);
  if (count > source.rows) {
    Reject("--pairs {} asks for more than the {} in {}. Lower it, or leave it out", count,
           source.rows, source.name);
  }
  if (count > kMaxPairs) {
    Reject("{} holds {} patterns, over the limit of {}. Take fewer with --pairs", source.name,
           count, kMaxPairs);
  }
  RequireMemory(
      static_cast<double>(count) * (source.width() / 4.0 + (source.names ? 160 : 64)),
      fmt::format("reading {} patterns of {} bits from {}", count, source.width(), source.name));
  Source first = source;
  first.rows = count;
  return first;
}

std::vector<size_t> PartnerRows(const Source& a, const Source& b, std::optional<size_t> wanted,
                                std::optional<bool> by_name) {
  const size_t count = FirstRows(a, wanted).rows;
  const bool labels = !b.numbers, keyed = labels && b.names;
  // Labels that are a folder's file names stay with their files, unless those are only numbered.
  Source named = b;
  if (labels && !keyed && (by_name == true || (a.folder && !NumberedInOrder(a))))
    named.names = b.text;
  if (by_name == true && !(a.names && named.names)) {
    Reject("--pair-by name needs labels on both sides, but {} has none. Add them, or leave it out",
           (a.names ? b : a).name);
  }
  if (by_name != false) {
    const NameMatch match(a, named, count);
    const bool by_key = keyed || (!labels && (a.folder || b.folder));
    if (by_name || (a.folder && b.folder) ||
        (by_key ? match.matched > 0 : labels && match.matched == count)) {
      return match.Rows(!wanted);
    }
    if (keyed ? KeysAreShuffled(b)
              : !labels && match.moved > 0 && 2 * match.matched > count && !match.repeats()) {
      Reject("{} and {} {}. Give --pair-by name or --pair-by position", a.name, b.name,
             keyed ? "do not name the same rows, and the keys are out of order"
                   : "share their labels, but in another order");
    }
  }
  RequireOneEach(a, b, wanted);
  for (const Source* side : {&a, &b}) {
    if (by_name || !side->folder || side->rows == 1 || NumberedInOrder(*side)) continue;
    Reject(
        "{} is a folder, which pairs by name, but {} does not hold its file names. Give it a "
        "column of those names, or give --pair-by position to take the files in sorted order",
        side->name, (side == &a ? b : a).name);
  }
  std::vector<size_t> rows(FirstRows(b, count).rows);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace robam::io
