// The tables and figures that any comparison has.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/results/figures_text.h"
#include "robam/media/report.h"

namespace robam::report {

size_t SeedCount(const Comparison& comparison);
// "31", "≥4" for a lower bound, or "-" if some seed lost a pair.
std::string FlipsText(const CompareSummary& summary);

std::string VerdictText(const JudgedClaim& claim);
std::string FoundText(const JudgedClaim::Check& check);

// The distinct values of `key`, in order of first appearance.
template <typename Item, typename Key>
auto Distinct(const std::vector<Item>& items, Key key) {
  using Value = std::decay_t<std::invoke_result_t<Key, const Item&>>;
  std::vector<Value> values;
  std::set<Value> seen;
  for (const Item& item : items) {
    if (seen.insert(std::invoke(key, item)).second) values.push_back(std::invoke(key, item));
  }
  return values;
}

// Methods side by side: what they store, guarantee and cost, and then how they recall.
std::vector<Report::Table> ResultTables(const Comparison& comparison);
Report::Table SettingsTable(const Comparison& comparison);

// Curves, pictures and training histories, under headings. `captions` are by attack.
std::vector<Report::Block> ComparisonFigures(const Comparison& comparison,
                                             const std::map<std::string, std::string>& captions);

}  // namespace robam::report
