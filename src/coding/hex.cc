// Hashes and the like as hex digits, high bit first. A ? stands for four unknown bits.
#include <algorithm>
#include <cstring>

#include "coding/codec.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"

namespace robam {
namespace {

std::string_view HexDigits(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X") ? text.substr(2) : text;
}

// Of the first that is hex, or 0.
size_t DigitsOfFirst(const std::vector<std::string>& texts) {
  const auto first = std::ranges::find_if(texts, IsHex);
  return first == texts.end() ? 0 : HexDigits(*first).size();
}

bool TakesHex(const Source& values, const Encoder& encoder, Asked asked) {
  if (!values.text || asked == Asked::kYes) return values.text != nullptr;
  const std::vector<std::string> texts = FirstTexts(values);
  const size_t digits = DigitsOfFirst(texts);
  if (digits == 0) return false;
  if (const Patterns* stored = encoder.stored()) {
    const bool expected = asked != Asked::kNo || stored->coding.medium == Coding::Medium::kHex;
    if (expected && 4 * digits == stored->bits.cols()) return true;
    if (digits == stored->bits.cols() || stored->coding.medium == Coding::Medium::kLabels)
      return false;
  }
  const size_t hex = std::ranges::count_if(texts, IsHex);
  if (2 * hex <= texts.size()) return false;
  // Short numbers on side B are labels.
  if (asked != Asked::kNo) return encoder.options().partners == 0 || digits >= 4;
  // Digits alone may be a number, and a few letters among strings of bits are slips.
  const auto lettered = [](const std::string& text) { return !OnlyOf(text, "0123456789?"); };
  return !values.numbers && std::ranges::any_of(texts, lettered) &&
         2 * static_cast<size_t>(std::ranges::count_if(texts, IsBitString)) < texts.size();
}

Source UnpackHex(const Source& values, const Encoder& /*encoder*/) {
  const size_t width = 4 * DigitsOfFirst(FirstTexts(values));
  if (width == 0) Reject("{}: {} is not hex. Correct it", values.Place(0), Quoted(values.text(0)));
  Source rows =
      BitRows(values, Coding::Medium::kHex, {width}, [values](size_t row, std::span<int8_t> bits) {
        const std::string text = Lower(values.text(row));
        if (text.empty()) return;
        const std::string_view digits = HexDigits(text);
        if (!IsHex(text) || 4 * digits.size() != bits.size()) {
          Reject("{}: {} is not {} hex digits. Correct it, and keep any leading zeros",
                 values.Place(row), Quoted(text), bits.size() / 4);
        }
        for (size_t k = 0; k < digits.size(); ++k) {
          const int mark = digits[k], digit = (mark & 15) + 9 * (mark >> 6);
          // Each bit, the high one first, goes to a byte of its own, and 0 becomes -1.
          const uint32_t signs = ~(0xfe * (digit * 0x08040201U >> 3 & 0x01010101));
          if (mark != '?') std::memcpy(&bits[4 * k], &signs, 4);
        }
      });
  rows.dtype = "str";
  return rows;
}

Source DecodeHex(const Source& states, const Encoder& /*encoder*/) {
  return {.rows = states.rows,
          .dtype = "str",
          .text = [states, state = std::vector<int8_t>(states.width())](size_t row) mutable {
            states.numbers(row).CopyAs(ElementType::Of<int8_t>(), state.data());
            std::string text;
            for (size_t first = 0; first < state.size(); first += 4) {
              text += "0123456789abcdef?"[BitsAsNumber(state, first, 4).value_or(16)];
            }
            return text;
          }};
}

}  // namespace

bool IsHex(std::string_view text) {
  const std::string_view digits = HexDigits(text);
  uint8_t other = digits.empty();
  for (const uint8_t c : digits)
    other |= (uint8_t(c - '0') > 9) & (uint8_t((c | 32) - 'a') > 5) & (c != '?');
  return other == 0;
}

Codec HexCodec() { return {Coding::Medium::kHex, "hex", TakesHex, UnpackHex, DecodeHex}; }

}  // namespace robam
