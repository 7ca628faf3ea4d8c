// Finds a table's separator, and its first row among titles and headers.
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "coding/codec.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "io/dataset/pairing.h"
#include "io/tables/layout.h"

namespace robam::io {
namespace {

// A line goes by the first that gives it a value. So "Sample 1<tab>0" is not split at its space.
constexpr std::string_view kSeparators = "\t;,| \n";

bool IsLetter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

bool HasKnownHeading(const TableLine& line) {
  return std::ranges::any_of(
      line.cells, [](const Cell& cell) { return HeadingOf(cell.text) != Heading::kOther; });
}

// How many values the line has if they count up from 0 or 1, as pandas' column numbers do; else 0.
size_t RampLength(const TableLine& line) {
  const auto first = std::ranges::find_if(line.cells, &Cell::is_value);
  size_t length = 0;
  while (first + length != line.cells.end() && first[length].value == first->value + length)
    ++length;
  return length > 0 && length == line.values() && (first->value == 0 || first->value == 1) ? length
                                                                                           : 0;
}

class HeadFinder {
 public:
  HeadFinder(const ByteStore& file, const ReadOptions& options) : file_(file), options_(options) {}

  TableHead Find() {
    const bool labels = options_.Expects(Coding::Medium::kLabels);
    const bool hex = options_.Expects(Coding::Medium::kHex);
    Sample({VotedSeparator(hex), hex});
    const bool takes_labels = options_.side == Side::kB && (labels || options_.values.partners > 0);
    if (!hex && !takes_labels && !options_.plain_numbers && UsualValues() <= 1) {
      // Without numbers, the patterns may be hex.
      const TableSyntax plain = head_.syntax;
      const size_t values = UsualValues();
      Sample({VotedSeparator(true), true});
      const auto long_code = [](const Cell& cell) {
        return cell.kind == Cell::kCode && cell.text.size() > 3;
      };
      const auto coded = [&](const TableLine& line) {
        return std::ranges::any_of(line.cells, long_code);
      };
      if (values > 0 && std::ranges::none_of(sample_, coded)) Sample(plain);
    }
    const size_t values = UsualValues();
    const auto value = std::ranges::find_if(typical_->cells, &Cell::is_value);
    const bool code = values == 1 && value->text.size() > 1 && (hex || IsBitString(value->text));
    // Cues for labels may also be their codes, which have at least 64 bits.
    const bool list = labels ? values < 64 : takes_labels ? values <= 1 && !code : false;
    const bool chosen =
        !options_.values.columns.empty() && !options_.values.shared.contains("columns");
    if (list && !chosen) return ListHead();
    return values == 0 && !chosen ? TextHead() : PatternHead();
  }

 private:
  char VotedSeparator(bool hex) const {
    size_t votes[kSeparators.size()] = {}, sampled = 0;
    LineReader lines(file_);
    for (TableLine line; sampled < size_t{1} << 17 && lines.Next(line.text);) {
      if (line.text.starts_with("sep=") && line.text.size() == 5)
        return line.text[4];  // Excel's hint.
      line.text.resize(std::min<size_t>(line.text.size(), 1 << 14));
      sampled += line.text.size() + 256;
      for (size_t k = 0; k < kSeparators.size(); ++k) {
        SplitCells(line.text, {kSeparators[k], hex}, line.cells);
        if ((line.cells.size() < 2 && kSeparators[k] != '\n') || line.values() == 0) continue;
        // A title or a remark may hold a number too, so rows count for more.
        const bool wordy = line.Count(Cell::kText) > line.values();
        votes[k] += line.looks_like_remark() ? 1
                    : wordy                  ? 8
                                             : 16 * std::min<size_t>(line.values(), 3);
        break;
      }
    }
    const size_t* best = std::ranges::max_element(votes);
    return *best > votes[kSeparators.size() - 1] ? kSeparators[best - votes] : '\n';
  }

  // Reads the first lines. The typical one has the usual number of cells, and the most values.
  void Sample(TableSyntax syntax) {
    head_.syntax = syntax;
    sample_.clear();
    LineReader lines(file_);
    while (sample_.size() < 100 && (sample_.size() < 8 || lines.offset() < size_t{1} << 20)) {
      if (sample_.emplace_back().ReadNext(lines, syntax, file_.name())) continue;
      sample_.pop_back();
      break;
    }
    if (sample_.empty()) Reject("{} holds no patterns or labels. Save it again", file_.name());
    const auto kind = [&](const TableLine& line) {
      return std::tuple(!line.empty(), syntax.words || line.values() > 0, !line.looks_like_remark(),
                        line.cells.size());
    };
    std::map<decltype(kind(sample_[0])), size_t> votes;
    for (const TableLine& line : sample_) ++votes[kind(line)];
    typical_ = &*std::ranges::max_element(sample_, {}, [&](const TableLine& line) {
      const auto [filled, values, plain, cells] = kind(line);
      return std::tuple(filled, values, plain, votes[kind(line)], line.values(), cells);
    });
    head_.width = typical_->cells.size();
    head_.typical_line = typical_->number;
  }

  // The values of the typical line, or none if it is only an odd one in a list of words.
  size_t UsualValues() const {
    const auto first =
        std::ranges::find_if(sample_, [](const TableLine& line) { return line.values() > 0; });
    int lead = 0;
    for (auto line = first; line != sample_.end(); ++line) {
      if (!line->empty() && !line->looks_like_remark())
        lead +=
            line->values() > 0 || (line->cells.size() == head_.width && head_.width > 1) ? 1 : -1;
    }
    return lead < 0 ? 0 : typical_->values();
  }

  TableHead StartAt(size_t index) {
    if (index == sample_.size()) {
      Reject("{} has a header but no rows. Add them, or give --header no", file_.name());
    }
    head_.first_line = sample_[index].number;
    return head_;
  }

  // R leaves out the heading over the rows' names.
  bool LacksCorner(const TableLine& header) const {
    return header.cells.size() + 1 == head_.width && typical_->cells.back().kind != Cell::kEmpty &&
           (header.cells[0].quoted || typical_->cells[0].kind == Cell::kText);
  }

  void TakeHeadings(const TableLine& header) {
    head_.headings.assign(LacksCorner(header), "");
    for (const Cell& cell : header.cells) head_.headings.push_back(cell.Text());
    head_.headings.resize(head_.width);
  }

  // Lines such as "7,cat" and "a.png,cat" are a key and a label.
  bool IsKeyed(const TableLine& line) const {
    if (line.cells.size() < 2 || line.cells[0].kind == Cell::kEmpty) return false;
    const std::string key = line.cells[0].Text();
    if (options_.is_partner && options_.is_partner(key)) return true;
    return head_.syntax.separator != ' ' && (OnlyOf(key, "0123456789") || NameKey(key) != key);
  }

  // Labels: whole lines, unless a header or keys show that the lines have cells.
  TableHead ListHead() {
    const auto numeric = [](const TableLine& line) {
      return line.values() > 0 || line.looks_like_remark();
    };
    head_.remarks =
        std::all_of(sample_.begin() + 1, sample_.end(), numeric) && typical_->values() > 0;
    for (const char separator : kSeparators.substr(0, kSeparators.size() - 1)) {
      if (std::ranges::none_of(sample_, [&](const TableLine& line) {
            return line.text.find(separator) != std::string::npos;
          }))
        continue;
      try {
        Sample({separator, false, true});
      } catch (const InputError&) {  // A quote that only this separator leaves open.
        continue;
      }
      const auto filled = [](const TableLine& line) {
        return line.cells.size() - line.Count(Cell::kEmpty);
      };
      const size_t split =
          std::ranges::count_if(sample_, [&](const TableLine& line) { return filled(line) > 1; });
      const size_t whole =
          std::ranges::count_if(sample_, [&](const TableLine& line) { return filled(line) == 1; });
      if (split < whole || split == 0) continue;
      const auto header = std::ranges::find_if(sample_, [&](const TableLine& line) {
        return filled(line) > 1 && separator != ' ' && HasKnownHeading(line);
      });
      const auto keyed = [&](const TableLine& line) { return IsKeyed(line); };
      const auto first = std::ranges::find_if(sample_, keyed);
      head_.remarks = true;
      head_.labelled = true;
      if (header < first && options_.header != false) {
        TakeHeadings(*header);
        return StartAt(header - sample_.begin() + 1);
      }
      if (2 * static_cast<size_t>(std::ranges::count_if(sample_, keyed)) >= split) {
        return StartAt(options_.header == false
                           ? 0
                           : std::max<size_t>(first - sample_.begin(), options_.header == true));
      }
      head_.remarks = head_.labelled = false;
    }
    Sample({'\n', false, true});
    size_t first = 0;
    while (first + 1 < sample_.size() &&
           (sample_[first].empty() || (head_.remarks && sample_[first].looks_like_remark())))
      ++first;
    const size_t partners = options_.values.partners, rows = CountRows(first);
    const auto number = [](const TableLine& line) { return line.values() > 0 || line.empty(); };
    const bool over_numbers = sample_[first].values() == 0 &&
                              std::all_of(sample_.begin() + first + 1, sample_.end(), number);
    const bool header =
        (HasKnownHeading(sample_[first]) && rows != partners && !IsModelLabel(sample_[first])) ||
        (over_numbers && partners > 0 && rows == partners + 1);
    return StartAt(first + options_.header.value_or(header));
  }

  bool IsModelLabel(const TableLine& line) const {
    return options_.model && std::ranges::count(options_.model->labels(), line.cells[0].Text()) > 0;
  }

  size_t CountRows(size_t first) {
    size_t rows = 0;
    for (RowReader reader(file_, StartAt(first), false); reader.Next();) ++rows;
    return rows;
  }

  // Nothing but words. One column of them is for the Encoder to judge.
  TableHead TextHead() {
    for (const char separator : kSeparators.substr(0, 4)) {
      if (sample_.back().text.find(separator) == std::string::npos) continue;
      Sample({separator});
      const size_t row = sample_.size() > 1 && options_.header != false;
      if (sample_[row].cells.size() < 2) break;
      const auto& cells = sample_[row].cells;
      const size_t column =
          std::max<size_t>(1,
                           std::find_if(cells.begin() + 1, cells.end(),
                                        [](const Cell& cell) { return cell.kind == Cell::kText; }) -
                               cells.begin()) %
          cells.size();
      Reject(
          "{}, line {}, column {}: {} is not a number. Write each value in a cell of its own, as a "
          "number, TRUE or FALSE, or yes or no",
          file_.name(), sample_[row].number, column + 1, Quoted(cells[column].text));
    }
    Sample({});
    return StartAt(0);
  }

  // Of a line's cells, those that stand where the typical row has values.
  struct Under {
    size_t places = 0, values = 0, texts = 0;
  };
  Under UnderValues(const TableLine& line) const {
    Under under;
    for (size_t k = 0; k < head_.width; ++k) {
      if (!typical_->cells[k].is_value() && typical_->values() > 0) continue;
      ++under.places;
      if (k >= line.cells.size()) continue;
      under.values += line.cells[k].is_value();
      under.texts += line.cells[k].kind == Cell::kText;
    }
    return under;
  }

  // A title or a header has words, and few values. Below a header, a line that has a label is a row
  // however faulty it is, and one that lacks it may hold units.
  bool IsAboveRows(const TableLine& line, bool below_header) const {
    const std::string& text = line.text;
    const auto [places, values, texts] = UnderValues(line);
    bool has_label = false;
    for (size_t k = 0; k < head_.width && line.cells.size() == head_.width; ++k) {
      const std::string label = line.cells[k].Text();
      if (typical_->cells[k].kind != Cell::kText) continue;
      if (NameKey(label) != label) return false;
      has_label = has_label || (!label.empty() && label != "-");
    }
    if (below_header && line.cells.size() == head_.width && places < head_.width &&
        !HasKnownHeading(line)) {
      return !has_label && values == 0 && texts > 0;
    }
    const bool words = std::ranges::any_of(text, [](char c) { return IsLetter(c) || c & 128; }) ||
                       text.find("--") != text.npos || text.find("==") != text.npos;
    if (!words || line.Count(Cell::kText) == 0) return false;
    if (line.cells.size() < head_.width && line.values() == 0) return true;
    return texts > 0 && (2 * values < places || line.cells.size() != head_.width ||
                         (texts >= values && HasKnownHeading(line)));
  }

  void RefuseDoubtfulTitle(const TableLine& line) const {
    const auto count = [&](std::string_view marks) {
      return std::ranges::count_if(line.text, [&](char c) { return marks.find(c) != marks.npos; });
    };
    const bool mistyped_bits =
        count("01") >= 2 && count("23456789") == 0 &&
        std::ranges::count_if(line.text, [](char c) { return IsLetter(c) || c & 128; }) <= 1;
    const bool mistyped_hex = head_.syntax.hex && head_.width == 1 &&
                              line.text.size() == typical_->text.size() && count("0123456789") > 0;
    std::set<std::string_view> words;  // Only two, as in Y,N,N,Y, are values in other words.
    for (size_t k = 0; k < head_.width && line.cells.size() == head_.width; ++k) {
      if (typical_->cells[k].is_value() && line.cells[k].kind == Cell::kText)
        words.insert(line.cells[k].text);
    }
    const bool two_words = words.size() == 2 && typical_->values() > 2 &&
                           UnderValues(line).texts == typical_->values() && &line == &sample_[0] &&
                           sample_[1].values() > 0;
    if (options_.header == true || !(mistyped_bits || mistyped_hex || two_words)) return;
    Reject(
        "{}, line {}: neither a row like the others nor clearly a title. Correct it, or give "
        "--header yes to skip it",
        file_.name(), line.number);
  }

  // In "x = (1,0,1)", the first cell would pass for a label and cost the row a value.
  void RefuseJoinedBracket(const TableLine& line) const {
    for (size_t k = 0; k + 1 < line.cells.size() && !line.looks_like_remark(); ++k) {
      const Cell& cell = line.cells[k];
      const size_t bracket =
          cell.kind == Cell::kText ? cell.text.find_last_of("([{") : cell.text.npos;
      if (bracket == cell.text.npos || !line.cells[k + 1].is_value()) continue;
      if (ParseCell(cell.text.substr(bracket + 1)).kind != Cell::kNumber) continue;
      Reject(
          "{}, line {}: a bracket is joined to a value. Keep only the values, or save plain JSON "
          "with null for unknown",
          file_.name(), line.number);
    }
  }

  bool IsNumberedHeader(size_t index) const {
    const TableLine& line = sample_[index];
    const size_t ramp = RampLength(line);
    if (options_.plain_numbers || index + 1 == sample_.size()) return false;
    const auto cornered = [](const TableLine& row) { return row.cells[0].kind == Cell::kEmpty; };
    if (cornered(line) && !cornered(sample_[index + 1]) && ramp > options_.values.cues) return true;
    // Headings such as years differ from each other, and are whole numbers and no bits.
    std::set<double> headings;
    for (const Cell& cell : line.cells) {
      if (cell.kind == Cell::kNumber && cell.value == std::floor(cell.value))
        headings.insert(cell.value);
    }
    if (headings.size() < line.values() || headings.size() < 2 || *headings.rbegin() < 2)
      return false;
    if (HasKnownHeading(line)) return true;
    if (headings.size() < 3) return false;
    const auto binary = [](const TableLine& row) {  // The first column may number the rows.
      return std::none_of(row.cells.begin() + 1, row.cells.end(),
                          [](const Cell& cell) { return std::abs(cell.value) > 1; });
    };
    // Without --header, a first row of greys above rows of 0 and 1 could be either.
    const bool bits_below = std::all_of(sample_.begin() + index + 1, sample_.end(), binary);
    if (ramp > 256 || (bits_below && (ramp > 0 || *headings.begin() > 255))) return true;
    if (ramp == 0 && !bits_below) return false;
    if (ramp == 0 && !std::ranges::any_of(sample_[index + 1].cells,
                                          [](const Cell& cell) { return cell.value == 1; }))
      return false;
    Reject(
        "{}, line {}: its numbers all differ, so it may be a header or a pattern. Give "
        "--header yes or --header no",
        file_.name(), line.number);
  }

  // The line above the rows that names the most columns. One of units or of groups names fewer.
  const TableLine* FindHeader(size_t first) {
    const TableLine* header = nullptr;
    std::pair<bool, size_t> best;
    for (size_t k = 0; k < first; ++k) {
      TableLine& line = sample_[k];
      // numpy.savetxt writes its header as a remark.
      const bool saved = k + 1 == first && line.text.starts_with("# ") &&
                         line.text.rfind(' ') == 1 && head_.width > 1 &&
                         line.cells.size() == head_.width && line.cells[0].text.size() > 2;
      if (saved) line.cells[0].text.remove_prefix(2);
      if (line.looks_like_remark() && !saved) continue;
      std::set<std::string_view> words;
      for (size_t column = 0; column < std::min(line.cells.size(), head_.width); ++column) {
        const bool used = typical_->cells[column].kind != Cell::kEmpty || options_.values.cues;
        if (used && line.cells[column].kind != Cell::kEmpty) words.insert(line.cells[column].text);
      }
      const auto [places, values, texts] = UnderValues(line);
      const bool full =
          (line.cells.size() + (typical_->cells.back().kind == Cell::kEmpty) >= head_.width ||
           LacksCorner(line)) &&
          (words.size() > 1 || typical_->Count(Cell::kEmpty) + 1 == head_.width || texts > 1);
      const std::pair rank(HasKnownHeading(line), words.size());
      if (full && 2 * (texts + 1) > places && texts >= values && rank >= best)
        std::tie(header, best) = std::pair(&line, rank);
    }
    return header;
  }

  TableHead PatternHead() {
    head_.labelled =
        typical_->cells[0].kind == Cell::kText || options_.label_column == LabelColumn::kFirst;
    // A full row is sure to be one. The rows start after the last title or header above it.
    size_t first = 0;
    bool below_header = false;
    for (size_t k = 0; &sample_[k] != typical_; ++k) {
      const TableLine& line = sample_[k];
      const auto [places, values, texts] = UnderValues(line);
      if (head_.IsRemark(line)) {
        if (first == k) ++first;
      } else if (2 * values > places && line.cells.size() == head_.width) {
        break;
      } else if (options_.header != false && IsAboveRows(line, below_header)) {
        if (options_.header != true) RefuseJoinedBracket(line);
        RefuseDoubtfulTitle(line);
        first = k + 1;
        below_header = below_header || (HasKnownHeading(line) && line.cells.size() == head_.width);
      }
    }
    for (size_t k = first; k < sample_.size(); ++k) RefuseJoinedBracket(sample_[k]);
    const TableLine* header = options_.header == false ? nullptr : FindHeader(first);
    // One word above short strings on side B is a label too, if the count says so.
    if (first > 0 && head_.width == 1 && !options_.header && options_.values.partners > 0 &&
        CountRows(0) == options_.values.partners)
      return StartAt(0);

    // Without a header, a label with no values is a title that a spreadsheet has padded.
    const bool titled =
        std::any_of(sample_.begin(), sample_.begin() + first,
                    [](const TableLine& line) { return !line.looks_like_remark(); });
    for (; header == nullptr && !options_.keep_empty && &sample_[first] != typical_ &&
           sample_[first].values() == 0;
         ++first) {
      const TableLine& line = sample_[first];
      if (line.empty() || head_.IsRemark(line)) continue;
      if (options_.header == false || line.cells.size() != head_.width ||
          UnderValues(line).texts > 0)
        break;
      if (options_.values.cues && !options_.header && !sample_[first + 1].empty()) {
        Reject("{}, line {} may be a title or a cue with nothing known. Give --header yes or no",
               file_.name(), line.number);
      }
      if (options_.header == true) return StartAt(first + 1);
    }
    if (header == nullptr &&
        (options_.header ? *options_.header && (!titled || RampLength(sample_[first]) > 1)
                         : IsNumberedHeader(first))) {
      header = &sample_[first++];
      head_.numbered = RampLength(*header) > 0;
    }
    if (header != nullptr) TakeHeadings(*header);
    if (header != nullptr && HeadingOf(head_.headings[0]) != Heading::kOther) head_.labelled = true;
    return StartAt(first);
  }

  const ByteStore& file_;
  const ReadOptions& options_;
  TableHead head_;
  std::deque<TableLine> sample_;
  const TableLine* typical_ = nullptr;
};

}  // namespace

bool TableHead::IsRemark(const TableLine& line) const {
  return remarks && line.looks_like_remark() &&
         !(labelled && line.cells.size() == width && (syntax.words || line.values() > 0));
}

TableHead FindTableHead(const ByteStore& file, const ReadOptions& options) {
  return HeadFinder(file, options).Find();
}

bool RowReader::Next() {
  while (lines_.number() + 1 < head_.first_line && lines_.Next(row_.text)) continue;
  while (row_.ReadNext(lines_, head_.syntax, name_)) {
    if (row_.empty() ? !empty_rows_ || head_.width == 1 : head_.IsRemark(row_)) continue;
    cells_read_ = row_.cells.size();
    row_.cells.resize(std::max(cells_read_, head_.width), {"", NAN});
    return true;
  }
  return false;
}

}  // namespace robam::io
