// A pattern is made of cells: bits, grey pixels, characters or real values. The bits of one cell
// lie side by side, and a side's shape, distances and certificate are in terms of its cells.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "robam/pairs.h"

namespace robam {

// How one cell's symbol, a number from 0, is spelled in bits.
//
// A grey level v has a thermometer code: bit k is 2 (v - k) - 1, kept within -1..+1. The distance
// to a whole level is then the difference of the two, even if v is not whole. A bit is the case of
// two levels.
//
// Character s has row s of Sylvester's Hadamard matrix, negated. Any two rows differ in half their
// bits, and an unknown character is that far from each. Symbol 0 fills up a short line.
//
// A vector's value has no bits. It takes the place of one: as a float it is itself, with NaN for
// unknown, and as an int8_t it is always unknown.
class Cells {
 public:
  explicit Cells(const Coding& coding);
  Cells(const Pairs& pairs, Side side) : Cells(pairs.patterns(side).coding) {}

  size_t symbols() const { return symbols_; }
  size_t bits() const { return bits_; }
  bool plain() const { return bits_ == 1 && has_bits(); }  // The cells are the bits.
  bool ordered() const { return ordered_; }  // Symbols are levels, and not characters.
  bool grey() const { return ordered_ && bits_ > 1; }
  bool has_bits() const { return real_bytes_ == 0; }
  size_t bits_per_place() const { return has_bits() ? 1 : 8 * real_bytes_; }  // In storage.
  bool angles() const { return angles_; }  // Vectors are compared by their cosine.
  // Throws InputError if there are none, or so many would not fit in memory.
  void RequireRoomForBits(double count) const;

  // Whether a pattern may have this shape. Text is flat.
  bool Allows(const Shape& shape) const { return ordered_ || shape.size() == 1; }
  // Whether patterns and cues are kept as symbols, and the type that holds one.
  bool has_symbols() const { return !plain(); }
  ElementType symbol_type() const {
    return has_bits() ? ElementType{'u', symbols_ <= 256 ? 1U : 2U} : ElementType{'f', real_bytes_};
  }

  // How messages and reports speak of such a side.
  struct Words {
    std::string_view cell, unit;       // "pixel", "step"
    std::string_view amounts, places;  // Headings: "steps", "changed pixels"
    std::string_view damage, of_what;  // "3 steps" " of one grey level"
    std::string_view distances;        // What those count; empty if that needs no saying.
  };
  const Words& words() const;
  std::string_view name() const { return words().cell; }
  std::string_view unit() const { return words().unit; }  // Of distance.
  int flips_per_unit() const { return ordered_ ? 1 : static_cast<int>(bits_ / 2); }
  // The whole units within so many flips of a pattern of `width` bits. -1 stays -1.
  int UnitsWithin(int flips, size_t width) const;

  // NaN is unknown, and gives zeros. For int8_t and float.
  template <typename T>
  void Spell(double symbol, std::span<T> cell) const;
  template <typename T>
  void SpellRow(const Numbers& symbols, std::span<T> bits) const;
  // The symbol of each cell of a cue or state. It is NaN for a pixel with several unknown bits, and
  // where no one character is the nearest.
  template <typename T>
  std::vector<double> Read(std::span<const T> bits) const;
  // Both of those for whole rows. A cue that an Encoder made comes back as it was.
  template <typename T>
  Matrix<float> ReadRows(MatrixView<const T> bits) const;
  template <typename T>
  Matrix<T> SpellRows(MatrixView<const float> symbols) const;
  // The symbol that has exactly these bits, or else -1.
  int SymbolOf(std::span<const int8_t> cell) const;
  // Puts those of a whole pattern into a row of `table`. Returns the first cell that has none.
  std::optional<size_t> ReadExactly(std::span<const int8_t> bits, SymbolTable& table,
                                    size_t row) const;
  // A level past an end counts as that end, and a number that is no character as unknown. Throws
  // InputError for a vector's value past kMaxVectorValue.
  void KeepInRange(std::span<float> symbols) const;
  // How many bits of these symbols' codes are +1.
  int64_t OnesIn(const Numbers& symbols) const;

  // The bits to flip so that `own` comes `units` nearer to `other`, or reaches it, and still spells
  // symbols. A cell's flips come together.
  std::vector<size_t> FlipsTowards(std::span<const int8_t> own, std::span<const int8_t> other,
                                   size_t units) const;

  // Whether they are spelled alike.
  bool operator==(const Cells& other) const {
    return ordered_ == other.ordered_ && symbols_ == other.symbols_ &&
           real_bytes_ == other.real_bytes_ && angles_ == other.angles_;
  }

 private:
  bool ordered_;
  size_t symbols_, bits_;
  size_t real_bytes_;
  bool angles_, edits_;
};

// Whether both sides have bits. Weights, settling and most aimed attacks need them.
bool HasBits(const Pairs& pairs);

// Throws InputError unless the coding's levels and alphabet make cells.
void RequireValid(const Coding& coding);

// Whether a picture of this side shows +1 as white. Grey levels are drawn as the greys they are.
bool HasLightInk(const Coding& coding);

}  // namespace robam
