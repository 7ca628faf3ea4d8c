#include "coding/text.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "coding/codec.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "robam/cells.h"
#include "robam/limits.h"

namespace robam {
namespace {

std::u32string CharactersAt(const Source& lines, size_t row, const Coding& coding) {
  const std::string text = lines.text(row);
  std::optional<std::u32string> characters = CodePoints(Composed(text));
  if (!characters) Reject("{}: {} is not UTF-8. Save it so", lines.Place(row), Quoted(text));
  if (coding.dna) {
    std::erase(*characters, U'+');  // Between two indexes.
    for (char32_t& base : *characters) base -= base >= 'a' && base <= 'z' ? 'a' - 'A' : 0;
  }
  return std::move(*characters);
}

bool IsDna(std::string_view text) { return OnlyOf(text, "ACGTNacgtn+"); }

size_t FirstIndexOf(std::string_view text) {
  return text.find('+') == text.npos ? 0 : text.find('+');
}

const char* FaultOfDna(const std::string& text, const Coding& coding) {
  const size_t joint = FirstIndexOf(text);
  if (!text.empty() && !IsDna(text)) return "is not DNA. Write A, C, G and T, with N for any base";
  if (joint != coding.first_index)
    return "differs from the others in the length of its first index. Fill up the shorter with N";
  if (coding.distance != "edits" || text.find_first_of("Nn+") == text.npos) return nullptr;
  return "has an N or two indexes, which edits cannot count. Give --distance places";
}

class LineSpeller {
 public:
  // In a pattern of DNA, N is symbol 0. In a read it is a base that was not made out, and under
  // places so is each one that the read lacks.
  LineSpeller(const Coding& coding, bool cues)
      : filling_(cues && coding.dna && coding.distance != "edits" ? NAN : 0) {
    for (const char32_t character : coding.alphabet)
      symbols_.emplace(character, symbols_.size() + 1);
    if (coding.dna && !cues) symbols_.emplace(U'N', 0);
  }

  // At least `length` symbols. An empty line is all unknown.
  Numbers operator()(std::u32string_view line, size_t length) {
    row_.assign(std::max(length, line.size()), line.empty() ? NAN : filling_);
    for (size_t k = 0; k < line.size(); ++k) row_[k] = SymbolOf(line[k]);
    return Numbers::In(row_);
  }

 private:
  float SymbolOf(char32_t character) const {
    const auto found = symbols_.find(character);
    return found == symbols_.end() ? NAN : found->second;
  }

  std::unordered_map<char32_t, float> symbols_;
  float filling_;
  std::vector<float> row_;
};

bool TakesText(const Source& values, const Encoder& encoder, Asked asked) {
  const Patterns* stored = encoder.stored();
  if (stored != nullptr && stored->coding.medium == Coding::Medium::kText) {
    if (values.text) return true;
    Reject("{} holds {}, but side {} of the model is text. Give strings", values.name,
           values.medium == Coding::Medium::kPicture ? "pictures" : "numbers",
           SideName(encoder.side()));
  }
  const bool drawn = values.bits && !values.shape.empty();
  if (stored != nullptr || asked == Asked::kNo || !values.text || drawn) return false;
  // One --coding dna for both sides leaves the samples' names as labels.
  return !encoder.options().dna || asked == Asked::kYes || encoder.options().partners == 0 ||
         std::ranges::all_of(FirstTexts(values), IsDna);
}

Source UnpackText(const Source& values, const Encoder& encoder) {
  Source lines = values;
  lines.medium = Coding::Medium::kText;
  lines.dtype = "str";
  lines.shape = {};
  lines.numbers = nullptr;
  const std::string& distance = encoder.options().distance;
  if (encoder.stored() == nullptr && (distance == "edits" || distance == "places"))
    lines.options_used.emplace("distance");
  if (!encoder.options().cues) return lines;

  const Patterns& stored = *encoder.stored();
  const size_t length = stored.shape[0];
  Source cues = SymbolRows(lines, length, nullptr);
  cues.numbers = [lines, length, coding = stored.coding,
                  spell = LineSpeller(stored.coding, true)](size_t row) mutable {
    return spell(CharactersAt(lines, row, coding), length);
  };
  if (!cues.names && length <= kMaxLabelBytes / 4) {
    cues.names = [text = lines.text](size_t row) {
      const std::string line = text(row);
      return line.size() > kMaxLabelBytes ? Quoted(line) : line;
    };
  }
  return cues;
}

// New pairs for a model keep its symbols, and may bring more characters and longer lines.
Encoded EncodeText(const Source& lines, const Encoder& encoder) {
  const Patterns* stored = encoder.stored();
  Coding coding =
      stored != nullptr ? stored->coding : Coding{.medium = Coding::Medium::kText, .dtype = "str"};
  if (stored == nullptr && lines.columns.size() == 1) coding.columns = lines.columns;
  if (const EncoderOptions& options = encoder.options(); stored == nullptr) {
    coding.dna = options.dna;
    if (coding.dna) {
      coding.alphabet = U"ACGT";
      coding.distance = "places";
      coding.first_index = FirstIndexOf(lines.text(0));
    }
    if (lines.options_used.contains("distance")) coding.distance = options.distance;
  }
  size_t length = stored != nullptr ? stored->shape[0] : 0;
  std::set<char32_t> fresh;
  for (size_t row = 0; row < lines.rows; ++row) {
    const std::u32string line = CharactersAt(lines, row, coding);
    if (line.empty()) Reject("{}: the text is missing. Fill it in", lines.Place(row));
    if (line.find(U'?') != line.npos) {
      Reject("{}: {} has a ?, which means unknown, but text to be stored needs every character",
             lines.Place(row), Quoted(lines.text(row)));
    }
    if (const char* fault = coding.dna ? FaultOfDna(lines.text(row), coding) : nullptr)
      Reject("{}: {} {}", lines.Place(row), Quoted(lines.text(row)), fault);
    if (!coding.dna) fresh.insert(line.begin(), line.end());
    length = std::max(length, line.size());
  }
  for (const char32_t known : coding.alphabet) fresh.erase(known);
  coding.alphabet.append(fresh.begin(), fresh.end());
  if (coding.alphabet.size() > kMaxAlphabet) {
    Reject("{} has {} different characters, over the limit of {}", lines.name,
           coding.alphabet.size(), kMaxAlphabet);
  }

  SymbolTable table = RoomForCells(lines.rows, length, Cells(coding), lines.name);
  std::vector<std::string> labels;
  LineSpeller spell(coding, false);
  constexpr size_t kLongestName = 64;
  for (size_t row = 0; row < lines.rows; ++row) {
    const std::u32string line = CharactersAt(lines, row, coding);
    table.SetRow(row, spell(line, length));
    if (length <= kLongestName) labels.push_back(Utf8(line).value_or(""));
  }
  return {{{std::move(table), Cells(coding)}, {length}, coding, lines.name}, std::move(labels)};
}

Source DecodeText(const Source& states, const Encoder& encoder) {
  const auto text_at = [states, coding = encoder.stored()->coding](size_t row) {
    std::vector<double> symbols = SymbolsAt(states, row, Cells(coding));
    const bool any_base = coding.dna && coding.distance != "edits";
    while (!any_base && symbols.size() > 1 && symbols.back() == 0) symbols.pop_back();
    std::u32string line;
    for (const double symbol : symbols)
      line += symbol > 0                ? coding.alphabet[static_cast<size_t>(symbol) - 1]
              : any_base && symbol == 0 ? U'N'
                                        : U'?';
    return Utf8(line).value_or("");
  };
  return {.rows = states.rows, .dtype = "str", .text = text_at, .medium = Coding::Medium::kText};
}

}  // namespace

Patterns RespelledLike(const Patterns& text, const Patterns& wider) {
  const Cells cells(wider.coding);
  SymbolTable table = RoomForCells(text.bits.rows(), wider.shape[0], cells, text.source);
  for (size_t row = 0; row < table.rows(); ++row) table.SetRow(row, text.bits.symbols().Row(row));
  Coding coding = text.coding;
  coding.alphabet = wider.coding.alphabet;
  return {{std::move(table), cells}, wider.shape, coding, text.source};
}

Pairs WithTextDistance(const Pairs& pairs, std::string_view from, std::string_view to) {
  PerSide<Patterns> sides{pairs.patterns(Side::kA), pairs.patterns(Side::kB)};
  bool changed = false;
  for (Coding* coding : {&sides.a.coding, &sides.b.coding}) {
    if (coding->medium != Coding::Medium::kText || coding->distance != from) continue;
    coding->distance = to;
    changed = true;
  }
  return changed ? Pairs(sides.a, sides.b, pairs.labels()) : pairs;
}

Codec TextCodec() {
  return {Coding::Medium::kText, "text", TakesText, UnpackText, DecodeText, EncodeText};
}

}  // namespace robam
