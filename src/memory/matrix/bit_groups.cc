#include "memory/matrix/bit_groups.h"

#include <algorithm>
#include <map>

namespace robam {

BitGroups GroupBits(const Matrix<double>& rows, std::span<const double> thresholds) {
  const auto value = [&](size_t bit, size_t at) {
    if (at < rows.cols()) return rows(bit, at);
    return thresholds.empty() ? 0 : thresholds[bit];
  };
  // Rows are compared with their first value that is not zero made positive.
  std::vector<int8_t> orientation(rows.rows());
  for (size_t bit = 0; bit < rows.rows(); ++bit) {
    size_t at = 0;
    while (at < rows.cols() && value(bit, at) == 0) ++at;
    orientation[bit] = value(bit, at) < 0 ? -1 : 1;
  }
  const auto before = [&](size_t x, size_t y) {
    for (size_t at = 0; at <= rows.cols(); ++at) {
      const double left = orientation[x] * value(x, at), right = orientation[y] * value(y, at);
      if (left != right) return left < right;
    }
    return false;
  };

  BitGroups groups;
  std::map<size_t, size_t, decltype(before)> group_of_leader(before);
  for (size_t bit = 0; bit < rows.rows(); ++bit) {
    const auto [found, is_new] = group_of_leader.try_emplace(bit, groups.leaders.size());
    if (is_new) groups.leaders.push_back(bit);
    groups.group.push_back(found->second);
    groups.sign.push_back(orientation[bit] * orientation[found->first]);
  }
  return groups;
}

}  // namespace robam
