// The tables and figures that any comparison has.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "report/results/figures_text.h"
#include "robam/media/report.h"
#include "robam/support/lists.h"

namespace robam::report {

size_t SeedCount(const Comparison& comparison);
// The first summary or run of each name and number of pairs.
template <typename Item>
std::vector<Item> OneForEachModel(const std::vector<Item>& items) {
  return FirstOfEach(items, [](const Item& item) { return std::pair(item.name, item.pairs); });
}
// "flipped bits", or what else guarantees count on these pairs.
std::string DamageUnits(const Pairs& pairs);
// "20", or "8.3 ± 2.0" if the seeds differ.
std::string CountText(const Statistic& count);
// "31", "≥4" for a lower bound, or "-" if some seed lost a pair.
std::string FlipsText(const CompareSummary& summary);

std::string VerdictText(const JudgedClaim& claim);
std::string FoundText(const JudgedClaim::Check& check);

// Methods side by side: what they store, guarantee and cost, and then how they recall.
std::vector<Report::Table> ResultTables(const Comparison& comparison);
Report::Table SettingsTable(const Comparison& comparison);

// Nothing unless there are several numbers of pairs.
std::vector<Report::Block> CapacityTable(const Comparison& comparison);
std::vector<Report::Block> ComparisonFindings(const Comparison& comparison);

// The colour and marker of each name and family. They differ within a report, and a method that
// goes by its own name has the same in every report.
using Styles = std::map<std::string, size_t>;
Styles StylesOf(const std::vector<CompareRow>& rows);

std::vector<Report::Block> ComparisonCurves(const Comparison& comparison, const Styles& styles);
std::vector<Report::Block> TrainingCurves(const Comparison& comparison, const Styles& styles);
// `captions` are by attack.
std::vector<Report::Block> ExamplePictures(const Comparison& comparison,
                                           const std::map<std::string, std::string>& captions);

}  // namespace robam::report
