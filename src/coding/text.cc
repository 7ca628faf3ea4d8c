#include "coding/text.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "coding/codec.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/unicode.h"
#include "robam/cells.h"
#include "robam/limits.h"

namespace robam {
namespace {

std::u32string CharactersAt(const Source& lines, size_t row) {
  const std::string text = lines.text(row);
  std::optional<std::u32string> characters = CodePoints(Composed(text));
  if (!characters) Reject("{}: {} is not UTF-8. Save it so", lines.Place(row), Quoted(text));
  return std::move(*characters);
}

class LineSpeller {
 public:
  explicit LineSpeller(const Coding& coding) {
    for (const char32_t character : coding.alphabet)
      symbols_.emplace(character, symbols_.size() + 1);
  }

  void operator()(std::u32string_view line, std::span<float> symbols) const {
    for (size_t k = 0; k < symbols.size(); ++k)
      symbols[k] = k < line.size() ? SymbolOf(line[k]) : 0;
  }

 private:
  float SymbolOf(char32_t character) const {
    const auto found = symbols_.find(character);
    return found == symbols_.end() ? NAN : found->second;
  }

  std::unordered_map<char32_t, float> symbols_;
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
  return stored == nullptr && asked != Asked::kNo && values.text && !drawn;
}

Source UnpackText(const Source& values, const Encoder& encoder) {
  Source lines = values;
  lines.medium = Coding::Medium::kText;
  lines.dtype = "str";
  lines.shape = {};
  lines.numbers = nullptr;
  if (!encoder.options().cues) return lines;

  const Patterns& stored = *encoder.stored();
  Source cues = SymbolRows(
      lines, stored.shape[0],
      [lines, length = stored.shape[0], spell = std::make_shared<LineSpeller>(stored.coding)](
          size_t row, std::span<float> symbols) {
        const std::u32string line = CharactersAt(lines, row);
        if (line.size() > length) {
          Reject(
              "{}: {} has {} characters, but the longest stored text has {}. Insertions are not "
              "modelled: cut it to that length",
              lines.Place(row), Quoted(lines.text(row)), line.size(), length);
        }
        if (!line.empty()) (*spell)(line, symbols);
      });
  if (!cues.names && stored.shape[0] <= kMaxLabelBytes / 4) cues.names = lines.text;
  return cues;
}

// New pairs for a model keep its symbols, and may bring more characters and longer lines.
Encoded EncodeText(const Source& lines, const Encoder& encoder) {
  const Patterns* stored = encoder.stored();
  Coding coding =
      stored != nullptr ? stored->coding : Coding{.medium = Coding::Medium::kText, .dtype = "str"};
  if (stored == nullptr && lines.columns.size() == 1) coding.columns = lines.columns;
  size_t length = stored != nullptr ? stored->shape[0] : 0;
  std::set<char32_t> fresh;
  for (size_t row = 0; row < lines.rows; ++row) {
    const std::u32string line = CharactersAt(lines, row);
    if (line.empty()) Reject("{}: the text is missing. Fill it in", lines.Place(row));
    if (line.find(U'?') != line.npos) {
      Reject("{}: {} has a ?, which means unknown, but text to be stored needs every character",
             lines.Place(row), Quoted(lines.text(row)));
    }
    fresh.insert(line.begin(), line.end());
    length = std::max(length, line.size());
  }
  for (const char32_t known : coding.alphabet) fresh.erase(known);
  coding.alphabet.append(fresh.begin(), fresh.end());
  if (coding.alphabet.size() > kMaxAlphabet) {
    Reject("{} has {} different characters, over the limit of {}", lines.name,
           coding.alphabet.size(), kMaxAlphabet);
  }

  SymbolTable table = RoomForCells(lines.rows, length, Cells(coding), lines.name);
  std::vector<float> symbols(length);
  std::vector<std::string> labels;
  const LineSpeller spell(coding);
  constexpr size_t kLongestName = 64;
  for (size_t row = 0; row < lines.rows; ++row) {
    const std::u32string line = CharactersAt(lines, row);
    spell(line, symbols);
    table.SetRow(row, Numbers::In(symbols));
    if (length <= kLongestName) labels.push_back(Utf8(line).value_or(""));
  }
  return {{{std::move(table), Cells(coding)}, {length}, coding, lines.name}, std::move(labels)};
}

Source DecodeText(const Source& states, const Encoder& encoder) {
  const auto text_at = [states, coding = encoder.stored()->coding](size_t row) {
    std::vector<double> symbols = SymbolsAt(states, row, Cells(coding));
    while (symbols.size() > 1 && symbols.back() == 0) symbols.pop_back();
    std::u32string line;
    for (const double symbol : symbols)
      line += symbol > 0 ? coding.alphabet[static_cast<size_t>(symbol) - 1] : U'?';
    return Utf8(line).value_or("");
  };
  return {.rows = states.rows, .dtype = "str", .text = text_at, .medium = Coding::Medium::kText};
}

}  // namespace

Patterns RespelledLike(const Patterns& text, const Patterns& wider) {
  const Cells cells(wider.coding);
  SymbolTable table = RoomForCells(text.bits.rows(), wider.shape[0], cells, text.source);
  for (size_t row = 0; row < table.rows(); ++row) table.SetRow(row, text.bits.symbols().Row(row));
  return {{std::move(table), cells}, wider.shape, wider.coding, text.source};
}

Codec TextCodec() {
  return {Coding::Medium::kText, "text", TakesText, UnpackText, DecodeText, EncodeText};
}

}  // namespace robam
