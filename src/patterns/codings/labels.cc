#include "patterns/codings/labels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/printable.h"
#include "core/random.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "patterns/codings/codec.h"
#include "patterns/codings/levels.h"
#include "patterns/pattern_index.h"
#include "robam/limits.h"

namespace robam {
namespace {

bool IsWholeLabel(double value) { return value == std::floor(value) && std::abs(value) < 0x1p53; }

// Keeps leading zeros, as in 007.
std::string WholeSpelling(const std::string& label) {
  const size_t mark = label.find_first_of(".,");
  if (mark == std::string::npos || (mark > 1 && label[0] == '0')) return label;
  std::string plain = label;
  plain[mark] = '.';
  const std::optional<double> value = ParseNumber<double>(plain);
  // "1,000" and "1.000" may as well be a thousand.
  if (!value || !IsWholeLabel(*value) || label.size() == mark + 4 || label.ends_with('.'))
    return label;
  return std::to_string(static_cast<int64_t>(*value));
}

// A cue for a side of labels may also be a damaged code.
bool IsLabelCode(const Source& values, const Encoder& encoder) {
  const size_t width = encoder.stored()->bits.cols();
  if (values.text && !values.numbers) {
    const std::string first = values.text(0);
    return first.size() == width && IsBitString(first) && !LabelFinder(*encoder.pairs())(first);
  }
  if (values.width() > 1) return true;
  if (values.text && values.text(0).size() == width) return IsBitString(values.text(0));
  if (values.rows != width) return false;
  const double least = RangeOf(values, {}).least;
  return least < 0 && !LabelFinder(*encoder.pairs())(fmt::format("{}", least));
}

bool TakesLabels(const Source& values, const Encoder& encoder, Asked asked) {
  const size_t partners = encoder.options().partners;
  if (const Patterns* stored = encoder.stored()) {
    if (stored->coding.medium != Coding::Medium::kLabels) return false;
    if (partners == 0) return !IsLabelCode(values, encoder);
    asked = Asked::kYes;
  }
  if (partners == 0 || values.folder || values.width() > 1) return false;
  if (asked != Asked::kNo || values.medium == Coding::Medium::kLabels) return true;
  if (CodecNamed("bits")->takes(values, encoder, asked) || values.bits) return false;
  if (!values.numbers) return true;
  // A vector beside one pattern is its partner, and one bit can tell only two pairs apart.
  if (values.shape.empty() || values.rows > 2) return !values.shape.empty() || partners > 1;
  const ValueRange range = RangeOf(values, {});
  if (encoder.options().levels || !range.whole) return false;
  return (!range.trits() && range.most != 255) || (partners == 2 && range.least == range.most);
}

Source UnpackLabels(const Source& values, const Encoder& encoder) {
  Source labels = values;
  labels.medium = Coding::Medium::kLabels;
  labels.shape = {};
  labels.numbers = nullptr;
  const bool as_typed =
      values.text && (encoder.options().medium == labels.medium || encoder.pairs() != nullptr);
  if (!values.numbers || as_typed) {
    labels.dtype = "str";
  } else {
    labels.text = [values](size_t row) -> std::string {
      const double value = values.numbers(row)[0];
      if (std::isnan(value)) return "";
      if (!IsWholeLabel(value)) {
        Reject(
            "{}: {} is not a label. Use whole numbers below 2^53, --coding ,labels to take a text "
            "file's lines as they are, or --coding ,packed for words of 64 bits",
            values.Place(row), value);
      }
      const bool digits = values.text && values.dtype != "bool";
      return digits ? values.text(row) : std::to_string(static_cast<int64_t>(value));
    };
  }
  if (!encoder.options().cues) return labels;

  const Pairs& pairs = *encoder.pairs();
  Source codes =
      BitRows(labels, Coding::Medium::kArray, {pairs.width(Side::kB)},
              [labels, pairs, find = std::make_shared<LabelFinder>(pairs)](size_t row,
                                                                           std::span<int8_t> bits) {
                const std::string label = labels.text(row);
                if (const std::optional<size_t> pair = (*find)(label)) {
                  std::ranges::copy(pairs.bits(Side::kB).Row(*pair), bits.begin());
                } else if (!label.empty() && label != "?") {
                  Reject(
                      "{}: the model has no label {}. The nearest is {}. To recall from misspelt "
                      "names, train with --coding text",
                      labels.Place(row), Quoted(label), Quoted(NearestLabel(pairs, label)));
                }
              });
  codes.names = [text = labels.text](size_t row) {
    const std::string label = text(row);
    return label.empty() ? "?" : label;
  };
  return codes;
}

// A state that is no label's code is unknown: ? in text, NaN among numbers.
Source DecodeLabels(const Source& states, const Encoder& encoder) {
  const auto label_at = [states, pairs = *encoder.pairs(), side = encoder.side(),
                         state = std::vector<float>(states.width())](size_t row) mutable {
    states.numbers(row).CopyAs(ElementType::Of<float>(), state.data());
    const std::optional<size_t> pair = IndexOf(pairs, side).Find(state);
    return pair ? pairs.Label(*pair) : "?";
  };
  Source labels{.rows = states.rows,
                .dtype = encoder.stored()->coding.dtype,
                .text = label_at,
                .medium = Coding::Medium::kLabels};
  if (labels.dtype == "str") return labels;
  labels.numbers = [text = labels.text, number = 0.0](size_t row) mutable {
    number = ParseNumber<double>(text(row)).value_or(NAN);
    return Numbers::In(std::span(&number, 1));
  };
  const ElementType type = ElementType::Named(labels.dtype);
  for (size_t row = 0; row < labels.rows; ++row) {
    if (!type.Holds(labels.numbers(row)[0])) labels.dtype = "float64";
  }
  return labels;
}

Encoded EncodeLabels(const Source& labels, const Encoder& encoder) {
  std::vector<std::string> texts(labels.rows);
  for (size_t row = 0; row < labels.rows; ++row) {
    RequireLabel(texts[row] = labels.text(row), labels, row);
    if (texts[row].empty()) Reject("{}: the label is missing. Fill it in", labels.Place(row));
  }
  const Patterns* stored = encoder.stored();
  Coding coding{.medium = Coding::Medium::kLabels, .dtype = labels.dtype};
  if ((stored != nullptr ? stored->coding : coding).dtype != "str") Respell(texts);
  if (stored != nullptr) {
    const LabelFinder find(*encoder.pairs());
    for (std::string& text : texts) {
      const std::optional<size_t> pair = find(text);
      const std::string known = pair ? encoder.pairs()->Label(*pair) : text;
      if (Composed(known) == Composed(text)) text = known;
    }
  } else if (!std::ranges::all_of(texts, [](const std::string& text) {
               return std::to_string(ParseNumber<int64_t>(text).value_or(0)) == text;
             })) {
    coding.dtype = "str";  // As numbers, 007 and 1.0 would not come back as they were written.
  }
  Matrix<int8_t> codes = LabelCodes(texts);
  return {{.bits = std::move(codes), .coding = coding, .source = labels.name}, std::move(texts)};
}

// Levenshtein's distance.
size_t EditsBetween(std::u32string_view from, std::u32string_view to) {
  std::vector<size_t> edits(to.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  for (const char32_t character : from) {
    size_t diagonal = edits[0]++;
    for (size_t k = 1; k < edits.size(); ++k) {
      const size_t replaced = diagonal + (character != to[k - 1]);
      diagonal = std::exchange(edits[k], std::min({replaced, edits[k] + 1, edits[k - 1] + 1}));
    }
  }
  return edits.back();
}

}  // namespace

Matrix<int8_t> LabelCodes(const std::vector<std::string>& labels) {
  std::unordered_map<std::string_view, size_t> numbers;
  for (const std::string& label : labels) numbers.try_emplace(label, numbers.size());
  const bool orthogonal = numbers.size() < 1024;
  const size_t width = orthogonal ? std::max<size_t>(64, std::bit_ceil(numbers.size() + 1)) : 256;
  RequireMemory(static_cast<double>(labels.size()) * width, "the codes of the labels");

  Matrix<int8_t> codes(labels.size(), width);
  for (size_t row = 0; row < labels.size(); ++row) {
    const size_t number = numbers[labels[row]];
    Random random(0, {number});
    for (size_t k = 0; k < width; ++k) {
      // Row number + 1 of Sylvester's Hadamard matrix; row 0 is uniform, and would look blank.
      const uint64_t odd = orthogonal ? std::popcount((number + 1) & k) : random.Bits();
      codes(row, k) = odd & 1 ? -1 : 1;
    }
  }
  return codes;
}

std::string LabelKey(const std::string& label) { return Composed(WholeSpelling(label)); }

void Respell(std::vector<std::string>& labels) {
  const auto plain = [](const std::string& label) { return WholeSpelling(label) == label; };
  if (std::ranges::all_of(labels, plain)) return;
  std::unordered_map<std::string, std::string_view> spellings;
  for (const std::string& label : labels) {
    const std::string whole = WholeSpelling(label);
    // Among labels such as 1.0 and 1.5, or 2.0 and beta, the point is part of the name.
    if (!ParseNumber<int64_t>(whole) || spellings.try_emplace(whole, label).first->second != label)
      return;
  }
  std::ranges::transform(labels, labels.begin(), WholeSpelling);
}

void RequireLabel(const std::string& label, const Source& source, size_t row) {
  if (label.size() > kMaxLabelBytes) {
    Reject("{}: the label {} passes the limit of {} bytes. Shorten it", source.Place(row),
           Quoted(label), kMaxLabelBytes);
  }
  if (!CodePoints(label)) {
    Reject("{}: the label {} is not UTF-8. Save the text, or name the file, in UTF-8",
           source.Place(row), Quoted(label));
  }
}

LabelFinder::LabelFinder(const Pairs& pairs) {
  std::unordered_map<std::string, size_t> others;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    const std::string label = pairs.Label(pair);
    if (!pairs_.try_emplace(label, pair).second) continue;
    for (std::string other : {Printable(label), LabelKey(label)}) {
      if (other != label) others.try_emplace(std::move(other), pair);
    }
  }
  pairs_.merge(others);
}

std::optional<size_t> LabelFinder::operator()(const std::string& label) const {
  auto found = pairs_.find(label);
  if (found == pairs_.end()) found = pairs_.find(LabelKey(label));
  return found == pairs_.end() ? std::nullopt : std::optional(found->second);
}

std::string NearestLabel(const Pairs& pairs, const std::string& mistyped) {
  const auto folded = [](const std::string& text) {
    constexpr size_t kCompared = 64;
    return CodePoints(Lower(LabelKey(text))).value_or(U"").substr(0, kCompared);
  };
  const std::u32string given = folded(mistyped);
  std::pair<size_t, size_t> best(SIZE_MAX, 0);
  for (size_t pair = 0; pair < pairs.size(); ++pair)
    best = std::min(best, {EditsBetween(given, folded(pairs.Label(pair))), pair});
  return pairs.Label(best.second);
}

Codec LabelCodec() {
  return {Coding::Medium::kLabels, "labels", TakesLabels, UnpackLabels, DecodeLabels, EncodeLabels};
}

}  // namespace robam
