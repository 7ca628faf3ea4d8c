#include "memory/matrix/fault_map.h"

#include <algorithm>
#include <cmath>

#include "core/reject.h"

namespace robam {

double StuckLevel(double fraction, double full_scale) {
  // Three decimals of 1/3 or 1/7, or four of 1/127, come this near their level.
  constexpr double kTypingError = 0.007;
  const double level = fraction * full_scale;
  return std::abs(level - std::round(level)) <= kTypingError ? std::round(level) : level;
}

Matrix<double> CheckFaultMap(const Matrix<double>& table, size_t rows, size_t cols,
                             double full_scale) {
  const bool upright = table.rows() == rows && table.cols() == cols;
  if (!upright && !(table.rows() == cols && table.cols() == rows)) {
    Reject(
        "faults is a {} x {} table, but the weights are {} x {}. Give one value for every "
        "weight{}, with NaN or an empty cell where it is healthy",
        table.rows(), table.cols(), rows, cols,
        table.cols() == 2 || table.cols() == 3 ? " (a list of positions is not read)" : "");
  }
  for (size_t row = 0; row < table.rows(); ++row) {
    for (size_t col = 0; col < table.cols(); ++col) {
      if (std::abs(table(row, col)) > 1) {
        Reject(
            "faults has {} in row {}, column {} (counting from 1). Give a stuck value as a "
            "fraction of full scale, from -1 to 1; if it is a level, divide it by {}",
            table(row, col), row + 1, col + 1, full_scale);
      }
    }
  }
  if (std::ranges::none_of(table.values(), [](double value) { return std::isnan(value); })) {
    Reject(
        "faults leaves no cell healthy, because 0 means stuck at zero. Mark healthy cells with NaN "
        "or leave them empty, as in numpy.where(is_stuck, stuck_value, numpy.nan)");
  }
  return upright ? table : table.Transposed();
}

}  // namespace robam
