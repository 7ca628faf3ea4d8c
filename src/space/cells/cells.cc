#include "robam/cells.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/reject.h"
#include "core/visit_numbers.h"
#include "kernels/passes/lane_sum.h"
#include "robam/limits.h"

namespace robam {
namespace {

// The character that has exactly these values, or else -1. Each half of a row of Sylvester's matrix
// is the other, or its negative.
template <typename T>
int CharacterSpelledBy(std::span<const T> cell, size_t symbols) {
  size_t symbol = 0;
  int faults = cell[0] != -1;
  for (size_t half = 1; half < cell.size(); half *= 2) {
    const T sign = cell[half] > 0 ? -1 : 1;
    if (sign < 0) symbol |= half;
    for (size_t k = 0; k < half; ++k) faults |= cell[half + k] != sign * cell[k];
  }
  return faults == 0 && symbol < symbols ? static_cast<int>(symbol) : -1;
}

template <typename T>
double LevelOfCell(std::span<const T> cell) {
  const size_t unknown = std::count(cell.begin(), cell.end(), 0);
  if (unknown >= std::min<size_t>(2, cell.size())) return NAN;
  return (kernels::LaneSum(cell.size(), [&](size_t k) { return cell.data()[k]; }) + cell.size()) /
         2;
}

// The Walsh-Hadamard transform gives the cell's overlap with every code.
template <typename T>
double CharacterOfCell(std::span<const T> cell, size_t symbols, std::vector<double>& overlaps) {
  overlaps.resize(cell.size());
  std::ranges::transform(cell, overlaps.begin(), std::negate());
  for (size_t half = 1; half < cell.size(); half *= 2) {
    for (size_t k = 0; k < cell.size(); k = (k + half + 1) & ~half) {
      const double low = overlaps[k], high = overlaps[k + half];
      overlaps[k] = low + high;
      overlaps[k + half] = low - high;
    }
  }
  overlaps.resize(symbols);
  const auto best = std::ranges::max_element(overlaps);
  if (std::ranges::count(overlaps, *best) > 1) return NAN;
  return static_cast<double>(best - overlaps.begin());
}

}  // namespace

Cells::Cells(const Coding& coding)
    : ordered_(coding.medium != Coding::Medium::kText),
      symbols_(ordered_ ? coding.grey_levels : coding.alphabet.size() + 1),
      bits_(ordered_ ? symbols_ - 1 : std::bit_ceil(std::max<size_t>(symbols_, 4))),
      real_bytes_(coding.medium != Coding::Medium::kVector ? 0
                  : coding.dtype == "float16"              ? 2
                                                           : 4),
      angles_(coding.distance == "cosine"),
      edits_(coding.distance == "edits") {}

void Cells::RequireRoomForBits(double count) const {
  if (!has_bits()) Reject("this needs bits, which vectors lack. Read them with --levels 2");
  RequireMemory(count / 8, "spelling the stored patterns in bits");
}

bool HasBits(const Pairs& pairs) {
  return Cells(pairs, Side::kA).has_bits() && Cells(pairs, Side::kB).has_bits();
}

const Cells::Words& Cells::words() const {
  static constexpr Words kOfBits{"bit", "flip", "flipped bits", "flipped bits", "flipped bit"};
  static constexpr Words kOfGreys{"pixel",
                                  "step",
                                  "steps",
                                  "changed pixels",
                                  "step",
                                  " of one grey level",
                                  "steps of one grey level, added up over the pixels"};
  static constexpr Words kOfText{"character",
                                 "character",
                                 "characters",
                                 "changed characters",
                                 "wrong or unknown character",
                                 "",
                                 "wrong or unknown characters, place by place"};
  static constexpr Words kOfEdits{
      "character",
      "edit",
      "edits",
      "edited at",
      "edit",
      "",
      "edits: characters that are changed, inserted, deleted or swapped"};
  static constexpr Words kOfAngles{
      "value", "degree", "degrees", "changed values", "degree", "", "degrees between two vectors"};
  static constexpr Words kOfVectors{"value",
                                    "data unit",
                                    "data units",
                                    "changed values",
                                    "data unit",
                                    "",
                                    "the data's own units, in a straight line"};
  if (!has_bits()) return angles_ ? kOfAngles : kOfVectors;
  return plain() ? kOfBits : ordered_ ? kOfGreys : edits_ ? kOfEdits : kOfText;
}

int Cells::UnitsWithin(int flips, size_t width) const {
  if (ordered_ || flips < 0) return flips;
  return std::min(flips / flips_per_unit(), static_cast<int>(width / bits_));
}

template <typename T>
void Cells::Spell(double symbol, std::span<T> cell) const {
  if (!has_bits()) {
    cell[0] = sizeof(T) == 1 ? 0 : static_cast<T>(symbol);
  } else if (std::isnan(symbol)) {
    std::fill_n(cell.data(), bits_, 0);
  } else if (ordered_) {
    const double level = std::clamp<double>(symbol, 0, bits_);
    const size_t whole = std::min(static_cast<size_t>(level), bits_ - 1);
    std::fill_n(cell.data(), whole, 1);
    std::fill_n(cell.data() + whole, bits_ - whole, -1);
    cell[whole] = static_cast<T>(2 * (level - whole) - 1);
  } else {
    cell[0] = -1;
    for (size_t half = 1; half < bits_; half *= 2) {
      const T sign = (static_cast<size_t>(symbol) & half) != 0 ? -1 : 1;
      for (size_t k = 0; k < half; ++k) cell[half + k] = sign * cell[k];
    }
  }
}
template void Cells::Spell(double, std::span<int8_t>) const;
template void Cells::Spell(double, std::span<float>) const;

template <typename T>
void Cells::SpellRow(const Numbers& symbols, std::span<T> bits) const {
  VisitNumbers(symbols, [&](auto values) {
    for (size_t k = 0; k < values.size(); ++k) Spell(values[k], bits.subspan(k * bits_, bits_));
  });
}
template void Cells::SpellRow(const Numbers&, std::span<int8_t>) const;
template void Cells::SpellRow(const Numbers&, std::span<float>) const;

template <typename T>
std::vector<double> Cells::Read(std::span<const T> bits) const {
  if (!has_bits() && sizeof(T) == 1) return std::vector<double>(bits.size(), NAN);
  if (!has_bits()) return {bits.begin(), bits.end()};
  std::vector<double> symbols(bits.size() / bits_), overlaps;
  for (size_t k = 0; k < symbols.size(); ++k) {
    const std::span<const T> cell = bits.subspan(k * bits_, bits_);
    int exact = ordered_ ? -1 : CharacterSpelledBy(cell, symbols_);
    if constexpr (sizeof(T) == 1) exact = ordered_ ? SymbolOf(cell) : exact;
    symbols[k] = exact >= 0 ? exact
                 : ordered_ ? LevelOfCell(cell)
                            : CharacterOfCell(cell, symbols_, overlaps);
  }
  return symbols;
}
template std::vector<double> Cells::Read(std::span<const int8_t>) const;
template std::vector<double> Cells::Read(std::span<const float>) const;

template <typename T>
Matrix<float> Cells::ReadRows(MatrixView<const T> bits) const {
  Matrix<float> symbols(bits.rows(), bits.cols() / bits_);
  for (size_t row = 0; row < bits.rows(); ++row)
    std::ranges::copy(Read(bits.Row(row)), &symbols(row, 0));
  return symbols;
}
template Matrix<float> Cells::ReadRows(MatrixView<const int8_t>) const;
template Matrix<float> Cells::ReadRows(MatrixView<const float>) const;

template <typename T>
Matrix<T> Cells::SpellRows(MatrixView<const float> symbols) const {
  RequireMemory(1.0 * sizeof(T) * symbols.rows() * symbols.cols() * bits_, "the bits of the cues");
  Matrix<T> bits(symbols.rows(), symbols.cols() * bits_);
  for (size_t row = 0; row < bits.rows(); ++row)
    SpellRow(Numbers::In(symbols.Row(row)), bits.Row(row));
  return bits;
}
template Matrix<int8_t> Cells::SpellRows(MatrixView<const float>) const;
template Matrix<float> Cells::SpellRows(MatrixView<const float>) const;

int Cells::SymbolOf(std::span<const int8_t> cell) const {
  if (!has_bits()) return -1;
  if (ordered_) {
    // Every thermometer code is a window on this.
    static const std::vector<int8_t> edge = [] {
      std::vector<int8_t> bits(2 * kMaxGreyLevels, -1);
      std::fill_n(bits.begin(), kMaxGreyLevels, 1);
      return bits;
    }();
    const auto* off = static_cast<const int8_t*>(std::memchr(cell.data(), -1, bits_));
    const int level = static_cast<int>(off != nullptr ? off - cell.data() : bits_);
    return std::memcmp(cell.data(), &edge[kMaxGreyLevels - level], bits_) == 0 ? level : -1;
  }
  return CharacterSpelledBy(cell, symbols_);
}

std::optional<size_t> Cells::ReadExactly(std::span<const int8_t> bits, SymbolTable& table,
                                         size_t row) const {
  std::vector<float> symbols(table.cols());
  for (size_t k = 0; k < symbols.size(); ++k) {
    symbols[k] = static_cast<float>(SymbolOf(bits.subspan(k * bits_, bits_)));
    if (symbols[k] < 0) return k;
  }
  table.SetRow(row, Numbers::In(symbols));
  return std::nullopt;
}

void Cells::KeepInRange(std::span<float> symbols) const {
  if (!has_bits()) {
    int too_large = 0;
    for (const float value : symbols) too_large |= std::abs(value) > float{kMaxVectorValue};
    if (too_large == 0) return;
    Reject("a cue holds a value past +-{:g}. Use NaN for an unknown one", kMaxVectorValue);
  }
  const auto top = static_cast<float>(symbols_ - 1);
  int doubtful = 0;  // Most cues need no change, and this loop is vectorised.
  for (const float symbol : symbols) doubtful |= (symbol < 0) | (symbol > top);
  if (ordered_ && doubtful == 0) return;
  for (float& symbol : symbols) {
    const float within = std::clamp(symbol, 0.0F, top);
    symbol = ordered_ || symbol == std::floor(within) ? within : NAN;
  }
}

int64_t Cells::OnesIn(const Numbers& symbols) const {
  return VisitNumbers(symbols, [&](auto values) {
    if (ordered_)
      return std::accumulate(values.begin(), values.end(), int64_t{0}, std::plus<int64_t>());
    return (std::ssize(values) - std::ranges::count(values, 0)) * flips_per_unit();
  });
}

std::vector<size_t> Cells::FlipsTowards(std::span<const int8_t> own, std::span<const int8_t> other,
                                        size_t units) const {
  std::vector<size_t> flips;
  const size_t wanted = units * flips_per_unit();
  for (size_t first = 0; first < own.size() && flips.size() < wanted; first += bits_) {
    const auto before = std::ssize(flips);
    for (size_t bit = first; bit < first + bits_; ++bit) {
      if (own[bit] != other[bit]) flips.push_back(bit);
    }
    // A level falls from its top.
    if (std::ssize(flips) > before && own[flips.back()] > 0)
      std::reverse(flips.begin() + before, flips.end());
  }
  flips.resize(std::min(flips.size(), wanted));
  return flips;
}

void RequireValid(const Coding& coding) {
  const bool text = coding.medium == Coding::Medium::kText;
  const std::string& distance = coding.distance;
  const int most_levels = coding.medium <= Coding::Medium::kPicture ? kMaxGreyLevels : 2;
  const bool of_vectors = coding.distance == "cosine" || coding.distance == "euclidean";
  if (of_vectors != (coding.medium == Coding::Medium::kVector) || coding.grey_levels < 2 ||
      coding.grey_levels > most_levels || text == coding.alphabet.empty() ||
      coding.alphabet.size() > kMaxAlphabet || (coding.dna && coding.alphabet != U"ACGT") ||
      (text ? !distance.empty() && distance != "edits" && distance != "places"
            : distance == "edits")) {
    Reject("the coding of a side is not valid");
  }
}

bool HasLightInk(const Coding& coding) {
  const bool greys =
      coding.medium == Coding::Medium::kPicture || coding.grey_levels > 2 || coding.paper > 0;
  return greys && coding.plus > coding.minus;
}

}  // namespace robam
