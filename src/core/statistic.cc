#include "robam/statistic.h"

#include <algorithm>
#include <cmath>

namespace robam {

Statistic StatisticOf(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  // Measured from the least, so that equal values give it back exactly, with no spread.
  double excess = 0, squares = 0;
  for (const double value : values) excess += value - values.front();
  const double mean = values.front() + excess / values.size();
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, values.size() > 1 ? std::sqrt(squares / (values.size() - 1)) : 0, values.front(),
          values.back()};
}

}  // namespace robam
