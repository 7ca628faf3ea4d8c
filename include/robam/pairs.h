// The pattern pairs that a memory is asked to hold.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "robam/matrix.h"
#include "robam/pattern_bits.h"

namespace robam {

enum class Side { kA, kB };
inline constexpr Side kSides[] = {Side::kA, Side::kB};
constexpr Side Opposite(Side side) { return side == Side::kA ? Side::kB : Side::kA; }
constexpr std::string_view SideName(Side side) { return side == Side::kA ? "A" : "B"; }
// As flags, records and Python name a side: "a" or "b". SideCalled throws InputError for any other.
inline std::string SideKey(Side side) { return side == Side::kA ? "a" : "b"; }
Side SideCalled(std::string_view key);

// One value for each side.
template <typename T>
struct PerSide {
  T a, b;
  T& operator[](Side side) { return side == Side::kA ? a : b; }
  const T& operator[](Side side) const { return side == Side::kA ? a : b; }
  bool operator==(const PerSide&) const = default;
};

// The axes of one pattern: {rows, columns} for a picture, {bits} for a flat one.
using Shape = std::vector<size_t>;
std::string ShapeText(const Shape& shape);  // "53x40"

inline constexpr int kMaxGreyLevels = 256;
inline constexpr size_t kMaxAlphabet = 65535;

// How the training data wrote -1 and +1. Cues are read, and results written, in the same terms.
struct Coding {
  enum class Medium { kArray, kPicture, kLabels, kPacked, kHex, kText, kVector };
  Medium medium = Medium::kArray;
  // The values that stand for -1 and +1. Dark ink in a picture has minus = 255 and plus = 0.
  double minus = -1, plus = 1;
  // Where training data was cut, on the scale of -1..+1. Cues are centred on the same level.
  double threshold = 0;
  std::string dtype = "int8";        // NumPy's name for the type of the training data.
  std::vector<std::string> columns;  // The headings of its table, if it had any.
  Shape packed_shape;                // The axes of the words that one packed pattern came in.
  // For pictures: `minus` and `plus` are greys, and not each picture's own paper and ink.
  bool fixed_greys = false;
  // The levels that are kept from `minus` to `plus`, and the characters of text. See cells.h.
  int grey_levels = 2;
  std::u32string alphabet;
  bool greys_cut = false;  // The training data had levels in between, which were not kept.
  std::string distance;    // As --distance names it. Empty for that of bits, greys or characters.
  bool dna = false;        // Text of bases, in which symbol 0 is N.
  size_t first_index = 0;  // Of dual indexes, the bases of the first.
  // For pictures that came in other sizes. Either they were stretched to the side's shape, as its
  // cues then are, or they were put on this paper: -1 or +1. See also pose.h.
  bool resized = false;
  int paper = 0;

  bool operator==(const Coding&) const = default;
};

struct Patterns {
  PatternBits bits;  // Such as a Matrix<int8_t> of -1 and +1, with one row per pattern.
  Shape shape;       // Of its cells. Empty means flat.
  Coding coding;
  std::string source;  // The file's name, for messages; never saved.
};

class PatternKeys;
enum class Derived;

// Immutable, cheap to copy, and safe to share between threads.
class Pairs {
 public:
  // Row i of `a` goes with row i of `b`. Without `labels` a pair is called by its index from 0.
  // Throws InputError if the counts differ or patterns of A have two different partners, naming
  // them all. A pair may be given twice, and many patterns of A may share one partner.
  Pairs(Patterns a, Patterns b, std::vector<std::string> labels = {});

  size_t size() const { return patterns(Side::kA).bits.rows(); }
  size_t width(Side side) const { return patterns(side).bits.cols(); }
  const Patterns& patterns(Side side) const;
  // A byte of -1 or +1 for each bit. The first call unpacks the whole side, and keeps the result;
  // for a few patterns take `patterns(side).bits.Signs(pair)`.
  const Matrix<int8_t>& bits(Side side) const { return patterns(side).bits.signs(); }
  // The level, character or value of each cell, as in cells.h. Empty where the cells are bits.
  const SymbolTable& symbols(Side side) const { return patterns(side).bits.symbols(); }

  const std::vector<std::string>& labels() const;  // Empty if none were given.
  std::string Label(size_t pair) const;

  // The first pair with the same B. Pairs in different groups are rivals: recalling one for the
  // other is a mistake.
  size_t group(size_t pair) const { return groups()[pair]; }
  std::span<const uint32_t> groups() const;
  size_t group_count() const;
  std::vector<size_t> Members(size_t pair) const;
  // Whether different A patterns share a partner.
  bool many_to_one() const;

 private:
  friend const PatternKeys& KeysOf(const Pairs& pairs, Side side);
  friend const void* DerivedFrom(const Pairs& pairs, Side side, Derived kind,
                                 std::shared_ptr<const void> (*make)(const Pairs&, Side));
  struct Data;
  std::shared_ptr<const Data> data_;
};

// The sides whose cues can be damaged: both, or A alone where side B holds labels. A label is given
// whole and its code is our own choice, so it takes no part in a guarantee, a ceiling or a witness.
std::span<const Side> DamagedSides(const Pairs& pairs);

// Each set of pairs that have the same pattern on that side.
std::vector<std::vector<size_t>> Duplicates(const Pairs& pairs, Side side);

// Both throw InputError for a pair that is not there.
Pairs SelectPairs(const Pairs& pairs, std::span<const size_t> indices);
Pairs FirstPairs(const Pairs& pairs, size_t count);

}  // namespace robam
