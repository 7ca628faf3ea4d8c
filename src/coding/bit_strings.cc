// Strings of 0 and 1, - and +, or . and #, with ? for unknown. They make a side of -1 and +1.
#include <algorithm>

#include "coding/codec.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"

namespace robam {
namespace {

size_t LongestBitString(const std::vector<std::string>& texts) {
  size_t longest = 0;
  for (const std::string& text : texts) {
    if (IsBitString(text)) longest = std::max(longest, text.size());
  }
  return longest;
}

// Among 1, 7 and 11, "10" is a number. Long strings of digits are bits, mistyped or not.
bool TakesBitStrings(const Source& values, const Encoder& /*encoder*/, Asked /*asked*/) {
  if (!values.text || values.bits) return values.text != nullptr;
  const std::vector<std::string> texts = FirstTexts(values);
  const size_t longest = LongestBitString(texts);
  const size_t others = texts.size() - std::ranges::count_if(texts, IsBitString);
  if (longest > 3) return 2 * others <= texts.size();
  const auto single = [](const std::string& text) { return text.size() == 1; };
  return longest > 0 && others == 0 &&
         (longest > 2 || !values.numbers || std::ranges::none_of(texts, single));
}

Source UnpackBitStrings(const Source& values, const Encoder& /*encoder*/) {
  const bool drawn = values.bits && !values.shape.empty();
  const Shape shape = drawn ? values.shape : Shape{LongestBitString(FirstTexts(values))};
  return BitRows(
      values, Coding::Medium::kArray, shape, [values](size_t row, std::span<int8_t> bits) {
        const std::string text = values.text(row);
        if (text.empty()) return;
        if (text.size() != bits.size() || !IsBitString(text)) {
          Reject(
              "{}: {} {}. Give each line {} of 0, 1 and ?, and remove lines that are labels or "
              "counts{}",
              values.Place(row), Quoted(text),
              IsBitString(text)
                  ? fmt::format("has {} bit{}", text.size(), text.size() == 1 ? "" : "s")
                  : "is not a string of bits",
              bits.size(),
              text.size() == bits.size() && IsHex(text)
                  ? "; or give --coding hex"
                  : " (a spreadsheet drops leading zeros; --size joins the lines of a picture)");
        }
        for (size_t k = 0; k < bits.size(); ++k) {
          const char mark = text[k];
          bits[k] =
              static_cast<int8_t>(2 * (mark == '1' || mark == '+' || mark == '#') - (mark != '?'));
        }
      });
}

}  // namespace

bool IsBitString(std::string_view text) {
  const auto only = [text](char minus, char plus) {
    size_t others = 0;
    for (const char mark : text) others += mark != minus && mark != plus && mark != '?';
    return others == 0;
  };
  return !text.empty() && (only('0', '1') || only('-', '+') || only('.', '#'));
}

Codec BitStringCodec() {
  return {Coding::Medium::kArray, "bits", TakesBitStrings, UnpackBitStrings};
}

}  // namespace robam
