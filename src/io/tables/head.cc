// Finds a table's separator, and its first row among titles and headers.
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "coding/codec.h"
#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "io/dataset/pairing.h"
#include "io/tables/layout.h"

namespace robam::io {
namespace {

// A line goes by the first that gives it a value. So "Sample 1<tab>0" is not split at its space.
constexpr std::string_view kSeparators = "\t;,| \n";

using Line = const TableLine&;

bool IsLetter(char c) { return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c & 128) != 0; }

bool HasKnownHeading(Line line) {
  return std::ranges::any_of(
      line.cells, [](const Cell& cell) { return HeadingOf(cell.text) != Heading::kOther; });
}

bool IsHeader(Line line) { return line.filled() > 1 && HasKnownHeading(line); }

// How many values the line has if they count up from 0 or 1, as pandas' column numbers do; else 0.
size_t RampLength(Line line) {
  const auto first = std::ranges::find_if(line.cells, &Cell::is_value);
  const size_t length = line.values();
  for (size_t k = 0; k < length; ++k) {
    if (first[k].value != k + (first->value == 1)) return 0;
  }
  return length;
}

class HeadFinder {
 public:
  HeadFinder(const ByteStore& file, const ReadOptions& options) : file_(file), options_(options) {}

  TableHead Find() {
    const bool labels = options_.Expects(Coding::Medium::kLabels);
    const bool hex = options_.Expects(Coding::Medium::kHex);
    if (options_.Requires(Coding::Medium::kText)) return WordsHead(true);
    Sample({VotedSeparator(hex), hex});
    // One --coding text for both sides leaves a table of numbers alone.
    const auto numeric = [](Line line) {
      return line.values() > std::max<size_t>(1, line.Count(Cell::kText));
    };
    if (options_.Expects(Coding::Medium::kText) && !Most(numeric)) return WordsHead(true);
    const bool takes_labels = options_.side == Side::kB && (labels || options_.values.partners > 0);
    if (!hex && !takes_labels && !options_.plain_numbers && UsualValues() <= 1) {
      // Without numbers, the patterns may be hex.
      const TableSyntax plain = head_.syntax;
      const size_t values = UsualValues();
      Sample({VotedSeparator(true), true});
      const auto code = [](const Cell& c) { return c.kind == Cell::kCode && c.text.size() > 3; };
      const auto coded = [&](Line row) { return std::ranges::any_of(row.cells, code); };
      if (values > 0 && std::ranges::none_of(sample_, coded)) Sample(plain);
    }
    const size_t values = UsualValues();
    const auto value = std::ranges::find_if(typical_->cells, &Cell::is_value);
    const bool code = values == 1 && value->text.size() > 1 && (hex || IsBitString(value->text));
    // Cues for labels may also be their codes, which have at least 64 bits.
    const bool list = labels ? values < 64 : takes_labels ? values <= 1 && !code : false;
    const bool chosen = !asked_.empty() && !options_.values.shared.contains("columns");
    if (list && !chosen) return WordsHead(false);
    if (values > 0 || chosen) return PatternHead();
    RefuseCellsOfWords();
    Sample({});  // One column of words is for the Encoder to judge.
    return StartAt(0);
  }

 private:
  char VotedSeparator(bool hex) const {
    size_t votes[kSeparators.size()] = {}, sampled = 0;
    LineReader lines(file_);
    for (TableLine line; sampled < size_t{1} << 17 && lines.Next(line.text);) {
      if (line.is_hint()) return line.text[4];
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
      if (sample_.emplace_back().ReadNext(lines, syntax)) continue;
      sample_.pop_back();
      break;
    }
    if (sample_.empty()) Reject("{} holds no patterns or labels. Save it again", file_.name());
    const auto kind = [&](Line line) {
      const bool row = syntax.words ? line.cells.size() > 1 : line.values() > 0;
      return std::tuple(!line.empty(), row, !line.looks_like_remark(), line.cells.size());
    };
    std::map<decltype(kind(sample_[0])), size_t> votes;
    for (const TableLine& line : sample_) ++votes[kind(line)];
    typical_ = &*std::ranges::max_element(sample_, {}, [&](Line line) {
      const auto [filled, values, plain, cells] = kind(line);
      return std::tuple(filled, values, plain, votes[kind(line)], line.values(), cells);
    });
    head_.width = typical_->cells.size();
    head_.typical_line = typical_->number;
  }

  // The values of the typical line, or none if it is only an odd one in a list of words.
  size_t UsualValues() const {
    const auto first = std::ranges::find_if(sample_, [](Line line) { return line.values() > 0; });
    int lead = 0;
    for (auto line = first; line != sample_.end(); ++line) {
      const bool row = line->values() > 0 || (line->cells.size() == head_.width && head_.width > 1);
      if (!line->empty() && !line->looks_like_remark()) lead += row ? 1 : -1;
    }
    return lead < 0 ? 0 : typical_->values();
  }

  // Whether `test` holds for most lines, or for the last two or more and none above them.
  bool Most(const std::function<bool(Line)>& test) const {
    size_t lines = 0, passed = 0, run = 0;
    for (const TableLine& line : sample_) {
      if (line.empty() || line.looks_like_remark()) continue;
      ++lines;
      passed += test(line);
      run = test(line) ? run + 1 : 0;
    }
    return 2 * passed > lines || (run == passed && run > 1);
  }

  // Says which lines above `first` are left out, of those that could have been rows.
  void NoteLeftOut(size_t first, const std::function<bool(Line)>& like_row) {
    std::vector<std::string> lines;
    for (size_t k = 0; k < first; ++k) {
      const TableLine& line = sample_[k];
      if (!line.empty() && !line.is_hint() && !head_.IsRemark(line) && like_row(line))
        lines.push_back(fmt::format("line {} ({})", line.number, Quoted(line.text)));
    }
    if (lines.empty()) return;
    head_.warnings.push_back(file_.name() +
                             ": left out as a heading or title: " + Abridged(lines, 4) + ". " +
                             options_.Flag("header", "no") + " keeps such lines");
  }

  TableHead StartAt(size_t index) {
    head_.first_line = index < sample_.size() ? sample_[index].number : SIZE_MAX;
    return head_;
  }

  // R leaves out the heading over the rows' names.
  bool LacksCorner(Line header) const {
    return header.cells.size() + 1 == head_.width && typical_->cells.back().kind != Cell::kEmpty &&
           (header.cells[0].quoted || typical_->cells[0].kind == Cell::kText);
  }

  void TakeHeadings(Line header) {
    head_.headings.assign(LacksCorner(header), "");
    for (const Cell& cell : header.cells) head_.headings.push_back(cell.Text());
    head_.headings.resize(head_.width);
  }

  // Lines such as "7,cat" and "a.png,cat" are a key and a label.
  bool IsKeyed(Line line) const {
    if (line.cells.size() < 2 || line.cells[0].is_empty()) return false;
    const std::string key = line.cells[0].Text();
    if (options_.is_partner && options_.is_partner(key)) return true;
    return head_.syntax.separator != ' ' && (OnlyOf(key, "0123456789") || NameKey(key) != key);
  }

  size_t CountRows(size_t first) {
    size_t rows = 0;
    for (RowReader reader(file_, StartAt(first)); reader.Next();) ++rows;
    return rows;
  }

  // Whether the line has the heading that --columns names, or else the one that the model kept.
  bool NamesText(Line line) const {
    std::string name(SplitTrimmed(asked_, '+').front());
    if (name.empty() && options_.model) name = Join(options_.stored()->coding.columns);
    if (options_.dna()) name.resize(std::min(name.size(), name.find('+')));
    const auto same = [&](const Cell& cell) { return HeadingKey(cell.Text()) == HeadingKey(name); };
    return head_.syntax.text && ParseCell(name).kind == Cell::kText &&
           std::ranges::any_of(line.cells, same);
  }

  // Lines of words are whole unless a separator parts most of them. Labels also need keys or a
  // header to show it, and spaces part text only from DNA.
  void SampleWords(bool text) {
    // No line holds a '\0', and unlike '\n' it keeps the commas at a line's end.
    const TableSyntax whole{text ? '\0' : '\n', false, true, text};
    const bool told = !asked_.empty() || options_.label_column;
    Sample(whole);
    if (text && options_.label_column == LabelColumn::kNone && asked_.empty()) return;
    for (const char mark : kSeparators.substr(0, NamesText(sample_[0]) ? 0 : 5)) {
      // Cues for a model of whole lines are whole too.
      if (options_.Stores(mark) && options_.stored()->coding.columns.empty() && !told) continue;
      if (!Most([&](Line row) { return row.text.find(mark) != row.text.npos; })) continue;
      Sample({mark, false, true, text});
      const auto parted = [&](Line row) {
        if (!text) return row.filled() > 1 && IsKeyed(row);
        return row.cells.size() > 1 && (mark != ' ' || row.Count(Cell::kCode) > 0);
      };
      if (Most(parted) || (!text && mark != ' ' && std::ranges::any_of(sample_, IsHeader))) return;
      Sample(whole);
    }
  }

  // Whether most of a cell's characters are foreign to the values below it, as "barcode" is to DNA,
  // or to a small alphabet that the cells below use over and over.
  bool IsForeign(size_t index, size_t k) const {
    const auto value = [&](Line row) { return k < row.cells.size() && row.cells[k].is_value(); };
    const bool values = (head_.coded || head_.width > 1) && Most(value);
    if (!values && typical_->filled() > 1 && asked_ != std::to_string(k + 1)) return false;
    std::u32string own, below;
    for (size_t at = index; at < sample_.size(); ++at) {
      const TableLine& row = sample_[at];
      if (k >= row.cells.size() || (values && value(row) == (at == index))) continue;
      (at == index ? own : below) += CodePoints(row.cells[k].text).value_or(U"");
    }
    const std::set<char32_t> letters(below.begin(), below.end());
    const size_t known = std::ranges::count_if(own, [&](auto c) { return letters.contains(c); });
    // A strange cue is still a cue, unless it is too long to be one.
    const size_t longest_cue = options_.values.cues ? options_.stored()->shape[0] : 0;
    if (below.empty() || (head_.width == 1 && own.size() <= longest_cue)) return false;
    const bool small = letters.size() <= 20 && below.size() >= 4 * letters.size();
    return 2 * known < own.size() && (values || small);
  }

  // Any line of words may be a row, so a header needs more to show for it.
  bool IsHeaderOfWords(size_t index) {
    const TableLine& line = sample_[index];
    if (head_.coded && line.Count(Cell::kCode) > 0) return false;
    if (IsHeader(line) || (head_.keyed && !IsKeyed(line))) return true;
    for (size_t k = 0; head_.syntax.text && k < std::min<size_t>(head_.width, 100); ++k) {
      if (IsForeign(index, k)) return true;
    }
    if (head_.syntax.text || head_.width > 1) return false;
    // In a list of labels, the count decides.
    const size_t partners = options_.values.partners, rows = CountRows(index);
    const bool stored =
        options_.model && std::ranges::count(options_.model->labels(), line.cells[0].Text()) > 0;
    return (HasKnownHeading(line) && rows != partners && !stored) ||
           (line.values() == 0 && head_.remarks && partners > 0 && rows == partners + 1);
  }

  // For labels or text.
  TableHead WordsHead(bool text) {
    SampleWords(text);
    const bool cues = text && options_.values.cues;
    const bool table = Most([](Line line) { return line.filled() > 1; });
    const auto numeric = [](Line row) { return row.values() > 0 || row.looks_like_remark(); };
    head_.coded = text && Most([](Line line) { return line.Count(Cell::kCode) > 0; });
    head_.keyed = Most([&](Line line) { return IsKeyed(line); });
    head_.labelled = head_.width > 1;
    const bool numbers =
        typical_->values() > 0 && std::all_of(sample_.begin() + 1, sample_.end(), numeric);
    const bool stored = options_.Stores('#') || options_.Stores('%');
    head_.remarks = head_.labelled || (!stored && (head_.coded || cues || numbers));
    size_t first = sample_[0].is_hint();
    const TableLine *header = nullptr, *rival = nullptr;  // The rival may be the true header.
    for (size_t k = first; k < sample_.size() && options_.header != false; ++k) {
      const TableLine& line = sample_[k];
      if (line.empty()) continue;
      const bool thin = table && line.filled() == 1 && !line.cells[0].is_empty();
      // Only DNA, keys or a header of labels below can show that a further line is no row.
      const bool marked = text ? head_.coded && line.Count(Cell::kCode) == 0
                          : head_.keyed
                              ? !IsKeyed(line)
                              : header == nullptr && std::ranges::any_of(sample_, IsHeader);
      if (header != nullptr && (!marked || NamesText(*header) || HasKnownHeading(*header))) {
        if (table && OnlyOf(line.text, "-=:|+ ")) first = k + 1;
        break;
      }
      if (line.looks_like_remark() && (head_.remarks || (text && !stored))) {
        first += first == k;
      } else if (!thin && (NamesText(line) || (options_.header && header == nullptr) ||
                           IsHeaderOfWords(k))) {
        const bool second = header != nullptr && header->values() == 0 && !IsGap(first - 1);
        if (second && options_.header) break;
        rival = second && (table || cues) && !HasKnownHeading(line) ? header : nullptr;
        std::tie(header, first) = std::pair(&line, k + 1);
      } else if (thin && (marked || (!cues && header == nullptr && IsGap(k)))) {
        first = k + 1;
      } else if (!thin && !(marked && table)) {
        break;
      }
    }
    if (header != nullptr) TakeHeadings(*header);
    const bool sure = header != nullptr &&
                      (options_.header || (text ? NamesText(*header) : HasKnownHeading(*header)));
    if (rival != nullptr && !sure) RejectTitle(*rival, "yes");
    NoteLeftOut(first, [&](Line line) { return &line != header || !sure; });
    // Elsewhere, one cell above the only empty line is in doubt.
    bool lone = text && header == nullptr && !options_.header && table == cues &&
                first + 3 < sample_.size() && sample_[first].filled() == 1 &&
                sample_[first].values() == 0 && IsGap(first);
    for (size_t k = first + 2; lone && k < sample_.size(); ++k) lone = !IsGap(k);
    if (lone) RejectTitle(sample_[first], "no");
    // An empty line is a cue even at the top, but not below a title.
    const bool titled = first > 0 && !sure && !table;
    while (titled && first < sample_.size() && sample_[first].empty()) ++first;
    StartAt(first);
    if (head_.width == 1 && !titled) head_.first_line = sure ? header->number + 1 : 1;
    return head_;
  }

  // Whether an empty line or row follows.
  bool IsGap(size_t k) const {
    if (k + 1 == sample_.size()) return false;
    return sample_[k + 1].empty() || sample_[k + 1].number > sample_[k].number + 1;
  }

  [[noreturn]] void RejectTitle(Line line, std::string_view header) const {
    Reject(
        "{}, line {}: neither a row like the others nor clearly a title. Correct or remove it, or "
        "give {} if it is {}",
        file_.name(), line.number, options_.Flag("header", header),
        header == "no" ? "a row" : "the header");
  }

  void RefuseCellsOfWords() {
    for (const char separator : kSeparators.substr(0, 4)) {
      if (sample_.back().text.find(separator) == std::string::npos) continue;
      Sample({separator});
      const TableLine& row = sample_[sample_.size() > 1 && options_.header != false];
      if (row.cells.size() < 2) break;
      size_t k = 1;
      while (k > 0 && row.cells[k].kind != Cell::kText) k = (k + 1) % row.cells.size();
      Reject("{}, line {}, column {}: {} is not a number. Write numbers, or yes and no{}",
             file_.name(), row.number, k + 1, Quoted(row.cells[k].text),
             options_.model ? "" : ", or give " + options_.Flag("coding", "text"));
    }
  }

  // Of a line's cells, those that stand where the typical row has values.
  struct Under {
    size_t places = 0, values = 0, texts = 0;
  };
  Under UnderValues(Line line) const {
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
  bool IsAboveRows(Line line, bool below_header) const {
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
    const bool words = std::ranges::any_of(text, IsLetter) || text.find("--") != text.npos ||
                       text.find("==") != text.npos;
    if (!words || line.Count(Cell::kText) == 0) return false;
    if (line.cells.size() < head_.width && line.values() == 0) return true;
    return texts > 0 && (2 * values < places || line.cells.size() != head_.width ||
                         (texts >= values && HasKnownHeading(line)));
  }

  void RefuseDoubtfulTitle(Line line) const {
    const auto count = [&](std::string_view marks) {
      return std::ranges::count_if(line.text, [&](char c) { return marks.find(c) != marks.npos; });
    };
    const bool mistyped_bits = count("01") >= 2 && count("23456789") == 0 &&
                               std::ranges::count_if(line.text, IsLetter) <= 1;
    // With a digit, it may be a string of bits or hex if it is as long, or has half the digits.
    const size_t length = typical_->text.size();
    const size_t digits = count(head_.syntax.hex ? "0123456789abcdefABCDEF?" : "01?");
    const bool as_long = line.text.size() == length;
    const bool mistyped_code =
        head_.width == 1 && length > 1 && count("0123456789") > 0 &&
        (count(" ") == 0 ? as_long || 2 * digits >= length : as_long && head_.syntax.hex);
    std::set<std::string_view> words;  // Only two, as in Y,N,N,Y, are values in other words.
    for (size_t k = 0; k < head_.width && line.cells.size() == head_.width; ++k) {
      if (typical_->cells[k].is_value() && line.cells[k].kind == Cell::kText)
        words.insert(line.cells[k].text);
    }
    const bool two_words = words.size() == 2 && typical_->values() > 2 &&
                           UnderValues(line).texts == typical_->values() && &line == &sample_[0] &&
                           sample_[1].values() > 0;
    if (options_.header != true && (mistyped_bits || mistyped_code || two_words))
      RejectTitle(line, "yes");
  }

  // In "x = (1,0,1)", the first cell would pass for a label and cost the row a value.
  void RefuseJoinedBracket(Line line) const {
    for (size_t k = 0; k + 1 < line.cells.size() && !line.looks_like_remark(); ++k) {
      const Cell& cell = line.cells[k];
      const size_t bracket =
          cell.kind == Cell::kText ? cell.text.find_last_of("([{") : cell.text.npos;
      if (bracket == cell.text.npos || !line.cells[k + 1].is_value()) continue;
      if (ParseCell(cell.text.substr(bracket + 1)).kind != Cell::kNumber) continue;
      Reject("{}, line {}: a bracket is joined to a value. Keep only the values, or save JSON",
             file_.name(), line.number);
    }
  }

  bool IsNumberedHeader(size_t index) const {
    const TableLine& line = sample_[index];
    const size_t ramp = RampLength(line);
    if (options_.plain_numbers || index + 1 == sample_.size()) return false;
    const auto cornered = [](Line row) { return row.cells[0].is_empty(); };
    if (cornered(line) && !cornered(sample_[index + 1]) && ramp > options_.values.cues) return true;
    // Headings such as years differ from each other, and are whole numbers and no bits.
    std::set<double> headings;
    for (const Cell& cell : line.cells) {
      if (cell.kind == Cell::kNumber && cell.value == std::floor(cell.value))
        headings.insert(cell.value);
    }
    if (headings.size() < std::max(2UL, line.values()) || *headings.rbegin() < 2) return false;
    if (HasKnownHeading(line)) return true;
    if (headings.size() < 3) return false;
    const auto binary = [](Line row) {  // The first column may number the rows.
      return std::none_of(row.cells.begin() + 1, row.cells.end(),
                          [](const Cell& cell) { return std::abs(cell.value) > 1; });
    };
    // Without --header, a first row of greys above rows of 0 and 1 could be either.
    const bool bits_below = std::all_of(sample_.begin() + index + 1, sample_.end(), binary);
    if (ramp > 256 || (bits_below && (ramp > 0 || *headings.begin() > 255))) return true;
    const bool ink = std::ranges::count(sample_[index + 1].cells, 1.0, &Cell::value) > 0;
    if (ramp == 0 && !(bits_below && ink)) return false;
    Reject("{}, line {}: its numbers all differ, so it may be a header or a pattern. Give {} or {}",
           file_.name(), line.number, options_.Flag("header", "yes"),
           options_.Flag("header", "no"));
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
      const bool wide = line.cells.size() + typical_->cells.back().is_empty() >= head_.width;
      const bool full =
          (wide || LacksCorner(line)) && (words.size() > 1 || typical_->filled() == 1 || texts > 1);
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
      const Under under = UnderValues(line);
      if (head_.IsRemark(line)) {
        if (first == k) ++first;
      } else if (2 * under.values > under.places && line.cells.size() == head_.width) {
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
    const bool titled = std::any_of(sample_.begin(), sample_.begin() + first,
                                    [](Line line) { return !line.looks_like_remark(); });
    for (; header == nullptr && !options_.keep_empty && &sample_[first] != typical_ &&
           sample_[first].values() == 0;
         ++first) {
      const TableLine& line = sample_[first];
      if (line.empty() || head_.IsRemark(line)) continue;
      if (options_.header == false || line.cells.size() != head_.width ||
          UnderValues(line).texts > 0)
        break;
      if (options_.values.cues && !options_.header && !sample_[first + 1].empty())
        RejectTitle(line, "no");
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
    // A line with a value could be a row. So could one word among cues, alone or repeated.
    const auto like_row = [&](Line line) {
      const bool word = options_.values.cues && line.cells[0].text == line.cells.back().text;
      return line.filled() == head_.width &&
             (line.values() > 0 || (word && !HasKnownHeading(line)));
    };
    const bool checked =
        options_.model && (head_.numbered || !options_.stored()->coding.columns.empty());
    if (!options_.header && !checked) NoteLeftOut(first, like_row);
    return StartAt(first);
  }

  const ByteStore& file_;
  const ReadOptions& options_;
  const std::string& asked_ = options_.values.columns;
  TableHead head_;
  std::deque<TableLine> sample_;
  const TableLine* typical_ = nullptr;
};

}  // namespace

bool TableHead::IsRemark(const TableLine& line) const {
  return remarks && line.looks_like_remark() &&
         !(labelled && line.cells.size() == width &&
           ((syntax.words && !coded) || line.values() > 0));
}

TableHead FindTableHead(const ByteStore& file, const ReadOptions& options) {
  return HeadFinder(file, options).Find();
}

bool RowReader::Next() {
  while (lines_.number() + 1 < head_.first_line && lines_.Next(row_.text)) continue;
  // In one column an empty row is "", as pandas writes it. Only in text is a blank line one too.
  const bool blank = head_.empty_rows && head_.width == 1 && head_.syntax.text;
  while (row_.ReadNext(lines_, head_.syntax, blank)) {
    const bool kept = head_.empty_rows && (head_.width > 1 || blank || row_.cells[0].quoted);
    if (row_.empty() ? !kept : head_.IsRemark(row_)) continue;
    cells_read_ = row_.cells.size();
    row_.cells.resize(std::max(cells_read_, head_.width), {"", NAN});
    return true;
  }
  return false;
}

}  // namespace robam::io
