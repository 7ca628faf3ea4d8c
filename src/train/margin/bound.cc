#include "train/margin/bound.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "kernels/products/multiply.h"

namespace robam::margin {
namespace {

// The weighted sum of margins whose coefficients are the multipliers, split by direction.
template <typename T>
struct WeightedMargins {
  PerSide<Matrix<T>> slope;           // Each direction's share of G: width(A) x width(B).
  PerSide<std::vector<double>> mass;  // The sum of the multipliers of each bit.

  double TotalMass() const {
    return std::reduce(mass.a.begin(), mass.a.end()) + std::reduce(mass.b.begin(), mass.b.end());
  }
};

// A free threshold drops out of the sum only if its bit's +1 and -1 constraints weigh the same, so
// the heavier kind is scaled down.
template <typename T>
void BalanceClasses(const Matrix<float>& targets, Matrix<T>& multipliers) {
  std::vector<double> plus(targets.cols()), minus(targets.cols());
  for (size_t i = 0; i < targets.rows(); ++i) {
    for (size_t k = 0; k < targets.cols(); ++k) {
      (targets(i, k) > 0 ? plus : minus)[k] += multipliers(i, k);
    }
  }
  for (size_t i = 0; i < targets.rows(); ++i) {
    for (size_t k = 0; k < targets.cols(); ++k) {
      if (multipliers(i, k) == 0) continue;
      const double own = (targets(i, k) > 0 ? plus : minus)[k];
      multipliers(i, k) *= static_cast<T>(std::min(plus[k], minus[k]) / own);
    }
  }
}

template <typename T>
WeightedMargins<T> WeighMargins(const Problem& problem, const PerConstraint& multipliers) {
  using kernels::kPlain, kernels::kTransposed;
  WeightedMargins<T> sum;
  for (const Side from : kSides) {
    const Matrix<float>& targets = problem.targets(from);
    auto pulls = Matrix<T>::From(multipliers[from]);
    if (problem.fit_thresholds()) BalanceClasses(targets, pulls);
    sum.mass[from].resize(pulls.cols());
    for (size_t i = 0; i < pulls.rows(); ++i) {
      for (size_t k = 0; k < pulls.cols(); ++k) {
        sum.mass[from][k] += pulls(i, k);
        pulls(i, k) *= targets(i, k);
      }
    }
    const auto cues = Matrix<T>::From(problem.patterns(from));
    sum.slope[from] = from == Side::kA ? kernels::Product(cues, kTransposed, pulls, kPlain)
                                       : kernels::Product(pulls, kTransposed, cues, kPlain);
  }
  return sum;
}

// The most that weighted margins can sum to: all of them, and those of each bit alone.
struct LargestSums {
  double whole = 0;
  PerSide<std::vector<double>> by_bit;
};

template <typename T>
LargestSums MaximiseOverWeights(const Problem& problem, const WeightedMargins<T>& sum) {
  const size_t rows = problem.width(Side::kA), cols = problem.width(Side::kB);
  LargestSums largest{.by_bit = {std::vector<double>(cols), std::vector<double>(rows)}};
  for (size_t j = 0; j < rows; ++j) {
    double whole_row = 0, row_alone = 0;
    for (size_t k = 0; k < cols; ++k) {
      const auto most = [&, is_stuck = problem.IsStuck(j, k)](double slope) {
        return is_stuck ? slope * problem.stuck()(j, k) : std::abs(slope);
      };
      const double from_a = sum.slope.a(j, k), from_b = sum.slope.b(j, k);
      whole_row += most(from_a + from_b);
      row_alone += most(from_b);
      largest.by_bit.a[k] += most(from_a);
    }
    largest.whole += whole_row;
    largest.by_bit.b[j] = row_alone;
  }
  return largest;
}

}  // namespace

Bound EstimateBound(const Problem& problem, PerConstraint multipliers) {
  const auto sum = WeighMargins<float>(problem, multipliers);
  const LargestSums largest = MaximiseOverWeights(problem, sum);
  const double total = sum.TotalMass();
  if (total == 0) return {};

  double value = largest.whole / total;
  std::optional<std::pair<Side, size_t>> hardest;
  for (const Side from : kSides) {
    for (size_t k = 0; k < sum.mass[from].size(); ++k) {
      if (sum.mass[from][k] > 0 && largest.by_bit[from][k] / sum.mass[from][k] < value) {
        value = largest.by_bit[from][k] / sum.mass[from][k];
        hardest = {from, k};
      }
    }
  }
  if (!hardest) return {value, std::move(multipliers)};
  const auto [from, bit] = *hardest;
  Bound bound{value, problem.Zeros()};
  for (size_t i = 0; i < problem.size(); ++i) {
    bound.multipliers[from](i, bit) = multipliers[from](i, bit);
  }
  return bound;
}

double ProveBound(const Problem& problem, const PerConstraint& multipliers) {
  // No field passes the number of bits that feed it, and with thresholds no half gap does.
  const auto widest = static_cast<double>(
      std::min(problem.unmerged_width(Side::kA), problem.unmerged_width(Side::kB)));
  if (multipliers.a.empty()) return widest;
  const auto sum = WeighMargins<double>(problem, multipliers);
  if (sum.TotalMass() == 0) return widest;

  // Every sum above has at most pairs + bits terms, and the magnitudes that they add up come to at
  // most `bits` times the total mass. So does a threshold times what is left of its imbalance.
  const auto bits =
      static_cast<double>(problem.unmerged_width(Side::kA) + problem.unmerged_width(Side::kB));
  const double allowance = 8 * std::numeric_limits<double>::epsilon() *
                           (static_cast<double>(problem.size()) + bits) * bits;
  return std::min(widest, MaximiseOverWeights(problem, sum).whole / sum.TotalMass() + allowance);
}

}  // namespace robam::margin
