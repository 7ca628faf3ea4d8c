#include "coding/labels.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "coding/codec.h"
#include "coding/levels.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "patterns/pattern_keys.h"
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
  // Several values beside one pattern are its partner, and one bit can tell only two pairs apart.
  if (values.shape.empty()) return partners > 1 || (values.rows == 1 && !encoder.options().levels);
  if (values.rows > 2) return true;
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
                  std::ranges::copy(pairs.patterns(Side::kB).bits.Signs(*pair), bits.begin());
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

// In the type of the training data, if that holds them all. ? is NaN among numbers.
Source TypedLabels(size_t rows, std::function<std::string(size_t)> text, const Coding& coding) {
  Source labels{.rows = rows,
                .dtype = coding.dtype,
                .text = std::move(text),
                .medium = Coding::Medium::kLabels};
  if (labels.dtype == "str") return labels;
  const auto numbers = std::make_shared<std::vector<double>>(rows);
  const ElementType type = ElementType::Named(labels.dtype);
  for (size_t row = 0; row < rows; ++row) {
    (*numbers)[row] = ParseNumber<double>(labels.text(row)).value_or(NAN);
    if (!type.Holds((*numbers)[row])) labels.dtype = "float64";
  }
  labels.numbers = [numbers](size_t row) { return Numbers::In(std::span(&(*numbers)[row], 1)); };
  return labels;
}

// A state that is no label's code is unknown.
Source DecodeLabels(const Source& states, const Encoder& encoder) {
  const auto label_at = [states, pairs = *encoder.pairs(), side = encoder.side(),
                         state = std::vector<int8_t>(states.width())](size_t row) mutable {
    states.numbers(row).CopyAs(ElementType::Of<int8_t>(), state.data());
    const std::optional<size_t> pair = KeysOf(pairs, side).Find(std::span<const int8_t>(state));
    return pair ? pairs.Label(*pair) : "?";
  };
  return TypedLabels(states.rows, label_at, encoder.stored()->coding);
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
  PatternBits codes = PatternBits::CodesOf(texts);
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

Source LabelsAsGiven(const Pairs& pairs) {
  return TypedLabels(
      pairs.size(), [pairs](size_t pair) { return pairs.Label(pairs.group(pair)); },
      pairs.patterns(Side::kB).coding);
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

LabelFinder::LabelFinder(Pairs pairs) : pairs_(std::move(pairs)), exact_(pairs_.labels().size()) {
  const std::vector<std::string>& labels = pairs_.labels();
  const auto has_one_spelling = [](char c) { return c >= ' ' && c <= '~' && c != '.' && c != ','; };
  for (size_t pair = 0; pair < labels.size(); ++pair) {
    const std::string& label = labels[pair];
    if (exact_.Add(pair, [&](size_t at) -> std::string_view { return labels[at]; }) != pair ||
        std::ranges::all_of(label, has_one_spelling))
      continue;
    for (std::string other : {Printable(label), LabelKey(label)}) {
      if (other != label) others_.try_emplace(std::move(other), pair);
    }
  }
}

std::optional<size_t> LabelFinder::Spelled(const std::string& label) const {
  const std::vector<std::string>& labels = pairs_.labels();
  if (labels.empty()) {
    const size_t pair = ParseNumber<size_t>(label).value_or(SIZE_MAX);
    return pair < pairs_.size() && pairs_.Label(pair) == label ? std::optional(pair) : std::nullopt;
  }
  if (const auto pair =
          exact_.Find(label, [&](size_t at) -> std::string_view { return labels[at]; }))
    return pair;
  const auto found = others_.find(label);
  return found == others_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> LabelFinder::operator()(const std::string& label) const {
  const std::optional<size_t> pair = Spelled(label);
  return pair ? pair : Spelled(LabelKey(label));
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
