#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "recall/cell_cues.h"
#include "recall/resemblance.h"
#include "robam/cells.h"

namespace robam {

// Only the places count where the cue is known and one of the two has a character.
bool ResemblesText(const Pairs& pairs, Side side, std::span<const float> cue, size_t pair) {
  const Cells cells(pairs, side);
  const std::vector<double> given = cells.Read(cue);
  const auto stored = pairs.symbols(side).Row(pair);
  std::unordered_map<int, std::pair<double, double>> counts;  // In the cue, and in the pattern.
  double places = 0, equal = 0;
  for (size_t k = 0; k < given.size(); ++k) {
    if (std::isnan(given[k]) || given[k] + stored[k] == 0) continue;
    ++places;
    equal += given[k] == stored[k];
    ++counts[static_cast<int>(given[k])].first;
    ++counts[stored[k]].second;
  }
  if (equal == 0) return false;

  // How often a shuffled cue would agree, and Chernoff's bound on agreeing this often.
  double chance = 0;
  for (const auto& [symbol, count] : counts) chance += count.first * count.second / places / places;
  if (equal == places) chance = std::min(chance, 1.0 / (cells.symbols() - 1));
  const double share = equal / places;
  const auto term = [](double p, double q) { return p > 0 ? p * std::log(p / q) : 0; };
  const double deviations =
      share > chance ? std::sqrt(2 * places * (term(share, chance) + term(1 - share, 1 - chance)))
                     : 0;
  // A word is too short to beat chance by much. There one slip is allowed, or else as many as a
  // random word would come within for some pair only once in 20 times.
  const double hit = 1.0 / (cells.symbols() - 1);
  double tail = 0;
  for (int k = static_cast<int>(equal); k <= places && places <= 64; ++k) {
    double ways = 1;
    for (int j = 0; j < k; ++j) ways *= (places - j) / (j + 1);
    tail += ways * std::pow(hit, k) * std::pow(1 - hit, places - k);
  }
  const bool one_slip = equal >= 2 && equal + 1 >= places;
  if (2 * equal < places || (!one_slip && tail * pairs.size() > 0.05))
    return BeatsChance(deviations, SIZE_MAX / 2, pairs.size());
  const double information = places * std::log2(cells.symbols() - 1.0);
  return BeatsChance(deviations, static_cast<size_t>(information), pairs.size());
}

}  // namespace robam
