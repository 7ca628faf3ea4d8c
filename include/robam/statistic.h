#pragma once

#include <vector>

namespace robam {

// Of a figure over trials or seeds.
struct Statistic {
  double mean = 0;
  double spread = 0;  // The sample standard deviation; 0 for a single value.
  double least = 0, most = 0;

  bool operator==(const Statistic&) const = default;
};

// The order of the values cannot change the rounding. All zeros if there are none.
Statistic StatisticOf(std::vector<double> values);

}  // namespace robam
