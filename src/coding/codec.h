// The ways in which values stand for bits. To add one, write its file and list it in codecs.cc.
#pragma once

#include <cstring>
#include <span>
#include <string_view>

#include "robam/cells.h"
#include "robam/encoder.h"

namespace robam {

// How far --coding has asked for a codec.
enum class Asked { kNo, kForEitherSide, kYes };

struct Codec {
  Coding::Medium medium;
  std::string_view name;  // In --coding and in the model file.
  // Whether the values are in this coding. If asked for, it need only be able to read them.
  bool (*takes)(const Source& values, const Encoder& encoder, Asked asked);
  // The values as numbers, one for each cell, which levels.h then scales. Or else as text.
  Source (*unpack)(const Source& values, const Encoder& encoder);
  Source (*decode)(const Source& states, const Encoder& encoder);
  // For patterns that `unpack` leaves as text. It makes cues into symbols by itself.
  Encoded (*encode)(const Source& values, const Encoder& encoder) = nullptr;
};

// The first that takes the values. Throws InputError if none does.
const Codec& ChooseCodec(Source& values, const Encoder& encoder);
const Codec& CodecOf(Coding::Medium medium);
const Codec* CodecNamed(std::string_view name);

// Rows of `shape` whose bits `fill` sets to -1 or +1, or leaves at 0 for unknown.
Source BitRows(const Source& values, Coding::Medium medium, Shape shape,
               std::function<void(size_t row, std::span<int8_t> bits)> fill);

// Up to 8 bits of a state from `first` on, as a number with the high bit first. Those past its end
// are 0. Nothing if one is unknown.
inline std::optional<unsigned> BitsAsNumber(std::span<const int8_t> state, size_t first,
                                            size_t count) {
  constexpr uint64_t kLowBits = 0x0101010101010101;
  uint64_t eight = ~uint64_t{0};
  if (first + count <= state.size()) {
    std::memcpy(&eight, &state[first], count);
  } else if (first < state.size()) {
    std::memcpy(&eight, &state[first], state.size() - first);
  }
  if ((eight & kLowBits) != kLowBits) return std::nullopt;
  // The product gathers the inverted sign of byte i at bit 63 - i.
  return (~eight >> 7 & kLowBits) * 0x8040201008040201 >> (64 - count);
}

// Throws InputError if `rows` patterns of `count` cells pass a limit.
SymbolTable RoomForCells(size_t rows, size_t count, const Cells& cells, std::string_view name);
// The symbols of one row of states, which may be given as those or as bits.
std::vector<double> SymbolsAt(const Source& states, size_t row, const Cells& cells);
// Rows of `count` symbols, which `fill` sets or leaves at NaN for unknown.
Source SymbolRows(const Source& values, size_t count,
                  std::function<void(size_t row, std::span<float> symbols)> fill);

// The text of the first rows, from which a codec is chosen.
std::vector<std::string> FirstTexts(const Source& values);
bool IsBitString(std::string_view text);  // Of 0 and 1, - and +, or . and #, with ? for unknown.
bool IsHex(std::string_view text);        // After any 0x, with ? for unknown.

}  // namespace robam
