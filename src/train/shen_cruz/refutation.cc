#include "train/shen_cruz/refutation.h"

#include <algorithm>
#include <cmath>

#include "core/big_integer.h"

namespace robam::tolerance {
namespace {

using BigRow = std::vector<BigInteger>;

// One row for each weight and a last for the offsets, with an entry for each cut.
std::vector<BigRow> ExactTerms(const std::vector<Cut>& cuts) {
  std::vector<BigRow> terms(cuts.front().coefficients.size() + 1);
  int shift = 0;
  for (const Cut& cut : cuts) shift = std::max(shift, FractionBits(cut.offset));
  for (const Cut& cut : cuts) {
    for (size_t n = 0; n < cut.coefficients.size(); ++n) terms[n].emplace_back(cut.coefficients[n]);
    // Scaling a whole row by a power of two changes no sign.
    const int own = FractionBits(cut.offset);
    terms.back().push_back(BigInteger(std::ldexp(cut.offset, own)) *
                           (BigInteger(1) << (shift - own)));
  }
  return terms;
}

BigInteger Combine(const BigRow& row, const BigRow& multipliers) {
  BigInteger sum = 0;
  for (size_t cut = 0; cut < row.size(); ++cut) sum += row[cut] * multipliers[cut];
  return sum;
}

bool IsProof(const std::vector<BigRow>& terms, const BigRow& multipliers) {
  return std::ranges::all_of(multipliers, [](const BigInteger& y) { return y >= 0; }) &&
         std::ranges::any_of(multipliers, [](const BigInteger& y) { return y > 0; }) &&
         std::ranges::all_of(terms,
                             [&](const BigRow& row) { return Combine(row, multipliers) <= 0; });
}

// The rows whose sum is positive, or negative by no more than the solver's error.
std::vector<BigRow> TightRows(const std::vector<BigRow>& terms, const BigRow& multipliers) {
  std::vector<BigRow> tight;
  for (const BigRow& row : terms) {
    BigInteger size = 0;
    for (size_t cut = 0; cut < row.size(); ++cut) size += abs(row[cut]) * multipliers[cut];
    if (Combine(row, multipliers) * 1'000'000'000 >= -size) tight.push_back(row);
  }
  return tight;
}

// Multipliers that make every row's sum exactly zero, and are proportional to `near` wherever that
// leaves them free. This is Gauss-Jordan elimination in Bareiss's form, where every division is
// exact and every pivot ends up equal to the last.
BigRow SolveToZero(std::vector<BigRow> rows, BigRow near) {
  std::vector<size_t> pivots;
  BigInteger pivot = 1;
  for (size_t column = 0; column < near.size(); ++column) {
    const size_t rank = pivots.size();
    const auto found = std::find_if(rows.begin() + rank, rows.end(),
                                    [&](const BigRow& row) { return row[column] != 0; });
    if (found == rows.end()) continue;
    std::iter_swap(rows.begin() + rank, found);
    const BigInteger previous = std::exchange(pivot, rows[rank][column]);
    for (size_t row = 0; row < rows.size(); ++row) {
      if (row == rank) continue;
      const BigInteger factor = rows[row][column];
      for (size_t at = 0; at < near.size(); ++at) {
        rows[row][at] = (rows[row][at] * pivot - rows[rank][at] * factor) / previous;
      }
    }
    pivots.push_back(column);
    near[column] = 0;
  }
  BigRow solution = near;
  for (BigInteger& value : solution) value *= abs(pivot);
  for (size_t row = 0; row < pivots.size(); ++row) {
    solution[pivots[row]] = -pivot.sign() * Combine(rows[row], near);
  }
  return solution;
}

}  // namespace

std::vector<Cut> Refute(std::span<const Cut> cuts, std::span<const double> multipliers) {
  double largest = 0;
  for (const double multiplier : multipliers) largest = std::max(largest, multiplier);
  std::vector<Cut> used;
  BigRow rounded;
  for (size_t cut = 0; cut < cuts.size(); ++cut) {
    if (!(multipliers[cut] > 1e-10 * largest)) continue;
    used.push_back(cuts[cut]);
    rounded.emplace_back(std::llround(multipliers[cut] / largest * 0x1p52));
  }
  if (used.empty()) return {};

  const std::vector<BigRow> terms = ExactTerms(used);
  if (IsProof(terms, rounded)) return used;
  // Where the best margin is exactly zero, sums must cancel exactly, and any rounding spoils them.
  if (IsProof(terms, SolveToZero(TightRows(terms, rounded), rounded))) return used;
  return {};
}

}  // namespace robam::tolerance
