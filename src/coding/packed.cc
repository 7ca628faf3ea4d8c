// Bits packed into bytes, as numpy.packbits does it, or into wider words. The high bit comes first.
// A signed byte is the unsigned one less 128, as in the binary embeddings of sentence-transformers.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "coding/codec.h"
#include "coding/levels.h"
#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "kernels/bits/hamming.h"
#include "robam/limits.h"

namespace robam {
namespace {

// Python's bytes are rows of bytes. A column of a table holds 64-bit words, which no double does.
Source WordsOf(const Source& values) {
  if (!values.text) return values;
  Source words = values;
  words.text = nullptr;
  if (values.numbers) {
    words.shape = {};
    words.dtype = "uint64";
    words.numbers = [values, word = uint64_t{}](size_t row) mutable {
      const std::string text = values.text(row);
      const auto negative = ParseNumber<int64_t>(text);
      const auto number =
          negative ? std::optional<uint64_t>(*negative) : ParseNumber<uint64_t>(text);
      if (!number)
        Reject("{}: {} is not a 64-bit word. Correct it", values.Place(row), Quoted(text));
      word = *number;
      return Numbers::In(std::span(&word, 1));
    };
    return words;
  }
  words.shape = {values.text(0).size()};
  words.numbers = [values, size = words.width(), bytes = std::string()](size_t row) mutable {
    bytes = values.text(row);
    if (bytes.size() != size) {
      Reject("{} has {} bytes, but the first has {}. Make them one length", values.Place(row),
             bytes.size(), size);
    }
    return Numbers{ElementType::Of<uint8_t>(), bytes.data(), size};
  };
  return words;
}

// The type of one word. Tables, lists and arrays with NaN hold bytes in a type that is too wide.
ElementType WordType(const Source& words, const Patterns* stored) {
  const ElementType type = ElementType::Named(words.dtype);
  if (type.kind == 'u' || type.bytes == 1) return type;
  const bool integers = type.kind == 'i' && words.numbers(0).type == type;
  if (integers && stored != nullptr && stored->coding.dtype == words.dtype &&
      stored->coding.medium == Coding::Medium::kPacked)
    return type;
  const ValueRange range = RangeOf(words, {});
  if (integers && (range.least < -128 || range.most > 255)) return type;
  const bool known = stored != nullptr && stored->coding.medium == Coding::Medium::kPacked;
  return {(known ? stored->coding.dtype == "int8" : range.least < 0) ? 'i' : 'u', 1};
}

bool TakesPacked(const Source& values, const Encoder& encoder, Asked asked) {
  if (values.dtype == "bytes") {  // Unless they spell hex.
    const std::vector<std::string> texts = FirstTexts(values);
    return asked != Asked::kNo || texts.front().size() < 8 || !std::ranges::all_of(texts, IsHex);
  }
  if (!values.numbers || values.bits || values.levels ||
      values.medium == Coding::Medium::kPicture) {
    return false;
  }
  if (asked == Asked::kYes) return true;
  const Patterns* stored = encoder.stored();
  if (stored != nullptr && stored->coding.medium == Coding::Medium::kPacked) {
    const size_t bits = stored->bits.cols();
    const bool one_cue =
        values.shape.empty() && values.rows == bits && values.dtype != stored->coding.dtype;
    if (asked == Asked::kNo) return !encoder.options().levels && values.width() != bits && !one_cue;
  }
  // On side B, a vector is labels and a table of 0 and 1 is bits already.
  if (asked == Asked::kNo || encoder.options().partners == 0) return asked != Asked::kNo;
  return values.width() == 1 ? values.dtype == "uint64" : !RangeOf(values, {}).trits();
}

Source UnpackWords(const Source& values, const Encoder& encoder) {
  const Patterns* stored = encoder.stored();
  const auto held = std::make_shared<Source>(WordsOf(values));
  Source& words = *held;
  const ElementType type = WordType(words, stored);
  const size_t word_bits = 8 * type.bytes;
  if (stored != nullptr && type.name() == "int8" && stored->coding.dtype != "int8" &&
      !encoder.options().medium) {
    Reject(
        "{} holds signed bytes, which are written in two ways. Give --coding packed if each is the "
        "unsigned byte less 128, or else view them as uint8",
        values.name);
  }
  // A vector of bytes is one pattern, and so are words that only together fill a stored one.
  if (words.shape.empty() || words.rows > 1) {
    Shape whole = words.shape;
    whole.insert(whole.begin(), words.rows);
    if ((words.shape.empty() && type.bytes == 1) ||
        (stored != nullptr && words.rows > 1 && whole == stored->coding.packed_shape)) {
      words = Reshaped(words, whole);
    }
  }

  // numpy.packbits pads the last axis with zeros, which a known size drops again.
  Shape shape = words.shape.empty() ? Shape{1} : words.shape;
  const size_t padded = shape.back() *= word_bits;
  const Shape& wanted = stored != nullptr ? stored->shape : encoder.options().size;
  const size_t line = shape.size() > 1 && !wanted.empty() ? wanted.back() : CappedSize(wanted);
  if (!wanted.empty() && line < padded && padded - line < word_bits) shape.back() = line;

  const size_t kept = shape.back();
  Source rows = BitRows(
      words, Coding::Medium::kPacked, std::move(shape), [=](size_t row, std::span<int8_t> bits) {
        const Numbers numbers = held->numbers(row);
        if (numbers.type == type && type.bytes == 1 && kept == padded) {
          kernels::UnpackHighBitFirst(static_cast<const uint8_t*>(numbers.data), bits);
          for (size_t k = 0; type.kind == 'i' && k < bits.size(); k += 8) bits[k] *= -1;
          return;
        }
        for (size_t k = 0; k < numbers.size; ++k) {
          uint64_t word = 0;
          if (numbers.type == type) {
            std::memcpy(&word, numbers.bytes().data() + k * type.bytes, type.bytes);
          } else if (const double value = numbers[k]; type.Holds(value) && type.bytes == 1) {
            word = static_cast<int>(value) & 255;
          } else if (std::isnan(value)) {
            continue;
          } else {
            Reject(
                "{}: {} is not a byte, so it cannot hold packed bits. Give whole numbers from {}",
                held->Place(row, k), value, type.kind == 'i' ? "-128 to 127" : "0 to 255");
          }
          if (type == ElementType::Of<int8_t>()) word ^= 128;
          const size_t first = k * word_bits % padded, count = std::min(word_bits, kept - first);
          int8_t* out = &bits[k * word_bits / padded * kept + first];
          for (size_t bit = 0; bit < count; ++bit) {
            out[bit] = static_cast<int8_t>(2 * (word >> (word_bits - 1 - bit) & 1) - 1);
          }
          if (count < word_bits && word << (64 - word_bits + count) != 0) {
            Reject("{}: bits are set past the first {}. Give packed patterns of {} bits",
                   held->Place(row, k), kept, bits.size());
          }
        }
      });
  rows.dtype = values.dtype == "bytes" ? values.dtype : type.name();
  rows.packed_shape = words.shape;
  return rows;
}

// A byte with an unknown bit is NaN, so such results are bytes as floats whatever the word was.
Source DecodePacked(const Source& states, const Encoder& encoder) {
  const Coding& coding = encoder.stored()->coding;
  const bool unknown = HasUnknownBit(states);
  const ElementType word = ElementType::Named(coding.dtype == "bytes" ? "uint8" : coding.dtype);
  Shape shape = coding.packed_shape.empty() ? Shape{1} : coding.packed_shape;
  const size_t line_bytes = shape.back() *= word.bytes,
               lines = CappedSize(shape) / std::max<size_t>(line_bytes, 1);
  if (lines == 0 || states.width() % lines != 0 || word.kind == 'f' ||
      CappedSize(shape) > kMaxBits) {
    Reject("the coding of side {} is not valid", SideName(encoder.side()));
  }
  const unsigned offset = word == ElementType::Of<int8_t>() ? 128 : 0;
  const auto read = [=, state = std::vector<int8_t>(states.width()),
                     bytes = std::vector<uint8_t>(CappedSize(shape)),
                     reals = std::vector<float>(CappedSize(shape))](size_t row) mutable {
    states.numbers(row).CopyAs(ElementType::Of<int8_t>(), state.data());
    const size_t kept = state.size() / lines;
    for (size_t line = 0, k = 0; line < lines; ++line) {
      const auto bits = std::span(state).subspan(line * kept, kept);
      for (size_t first = 0; first < 8 * line_bytes; first += 8, ++k) {
        const auto byte = BitsAsNumber(bits, first, 8);
        reals[k] = byte ? static_cast<float>(*byte) - offset : NAN;
        // The high byte of a word lies last.
        bytes[k ^ (word.bytes - 1)] = byte.value_or(0) ^ offset;
      }
    }
    return unknown ? Numbers::In(reals) : Numbers{word, bytes.data(), bytes.size() / word.bytes};
  };
  return {.rows = states.rows,
          .shape = unknown ? shape : coding.packed_shape,
          .dtype = unknown ? "float32" : word.name(),
          .numbers = read};
}

}  // namespace

Codec PackedCodec() {
  return {Coding::Medium::kPacked, "packed", TakesPacked, UnpackWords, DecodePacked};
}

}  // namespace robam
