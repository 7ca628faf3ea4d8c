#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/printable.h"
#include "core/text.h"
#include "report/document/comparison_views.h"
#include "report/results/figures_text.h"
#include "robam/cells.h"

namespace robam::report {
namespace {

// More would not fit a terminal or a printed page.
constexpr size_t kMostMethodColumns = 8;

std::string SecondsText(const CompareSummary& summary) {
  if (!summary.seconds) return "";
  return summary.seconds->mean < 0.005 ? "<0.01" : fmt::format("{:.2f}", summary.seconds->mean);
}

std::string WeightsText(const CompareSummary& summary) {
  const double bytes = summary.weight_bytes.mean;
  return bytes < 1e3   ? fmt::format("{:.0f} B", bytes)
         : bytes < 1e6 ? fmt::format("{:.1f} kB", bytes / 1e3)
                       : fmt::format("{:.1f} MB", bytes / 1e6);
}

std::string RecalledText(const CompareSummary& summary) {
  return PercentSpreadText(summary.recalled, summary.seeds);
}

std::string OutputErrorText(const CompareSummary& summary) {
  return SpreadText(summary.output_mse, summary.seeds);
}

using CellText = std::string (*)(const CompareSummary&);

// One column for each of `names`, and one block of rows for each number of pairs.
Report::Table MethodColumns(const std::vector<CompareSummary>& all,
                            std::span<const std::string> names, CellText under_attack,
                            bool with_models) {
  Report::Table table{.headings = {">pairs", "", "from"}};
  for (const std::string& name : names) table.headings.push_back('>' + name);
  const auto add = [&](const std::string& label, std::string_view from, CellText text,
                       const std::vector<CompareSummary>& summaries) {
    std::vector<std::string> row = {"", label, std::string(from)};
    row.resize(table.headings.size());
    for (const CompareSummary& s : summaries)
      row[3 + (std::ranges::find(names, s.name) - names.begin())] = text(s);
    table.rows.push_back(std::move(row));
  };
  const auto scene = [](const CompareSummary& s) { return std::pair(s.attack, s.from); };

  std::map<size_t, std::vector<CompareSummary>> blocks;
  for (const CompareSummary& summary : all) {
    if (std::ranges::count(names, summary.name) > 0) blocks[summary.pairs].push_back(summary);
  }
  for (const auto& [pairs, block] : blocks) {
    const size_t first = table.rows.size();
    if (with_models) {
      add(
          "stored", "", [](const CompareSummary& s) { return CountText(s.stored); }, block);
      add(fmt::format("flips (ceiling {})", RadiusText(block.front().ceiling)), "", FlipsText,
          block);
      add("seconds", "", SecondsText, block);
      add("weights", "", WeightsText, block);
    }
    for (const std::vector<CompareSummary>& met : Grouped(block, scene))
      add(met.front().attack, SideName(met.front().from), under_attack, met);
    table.rows[first][0] = std::to_string(pairs);
  }
  return table;
}

}  // namespace

size_t SeedCount(const Comparison& comparison) {
  return Distinct(comparison.rows, &CompareRow::seed).size();
}

std::string DamageUnits(const Pairs& pairs) {
  const auto unit = [&](Side side) { return std::string(Cells(pairs, side).words().amounts); };
  const std::string a = unit(Side::kA), b = unit(DamagedSides(pairs).back());
  return a == b ? a : a + " or " + b;
}

// Rounding must not turn a few lost pairs into none.
std::string CountText(const Statistic& count) {
  if (count.least == count.most) return NumberText(count.least);
  return fmt::format("{:.1f} ± {:.1f}", std::min(count.mean, count.most - 0.1), count.spread);
}

std::string FlipsText(const CompareSummary& summary) {
  return summary.flips.least < 0 ? "-"
                                 : (summary.exact ? "" : "≥") + RadiusText(summary.flips.least);
}

std::vector<Report::Table> ResultTables(const Comparison& comparison) {
  const std::vector<CompareSummary> summaries = Summarise(comparison.rows);
  if (summaries.empty()) return {};
  const std::vector<std::string> names = Distinct(summaries, &CompareSummary::name);
  const size_t parts = (names.size() + kMostMethodColumns - 1) / kMostMethodColumns;
  const size_t each = (names.size() + parts - 1) / parts;
  std::vector<Report::Table> tables, errors;
  for (size_t first = 0; first < names.size(); first += each) {
    const auto shown = std::span(names).subspan(first, std::min(each, names.size() - first));
    tables.push_back(MethodColumns(summaries, shown, RecalledText, /*with_models=*/true));
    errors.push_back(MethodColumns(summaries, shown, OutputErrorText, /*with_models=*/false));
    errors.back().detail = true;
  }
  const auto [fewest, most] = std::ranges::minmax_element(summaries, {}, &CompareSummary::seeds);
  const std::string seeds =
      (fewest->seeds < most->seeds ? fmt::format("{} to ", fewest->seeds) : "") +
      Counted(most->seeds, "seed");
  const std::string statistic =
      most->seeds > 1 ? "mean ± standard deviation over " + seeds : "from " + seeds;
  tables.front().title = "Pairs stored, guarantees and recall";
  tables.back().note = fmt::format(
      "Under each attack: the cues recalled, which unless a study's notes say otherwise is with no "
      "wrong bit, {}. flips: how many every pair is proved to survive, in the worst seed; ≥ marks "
      "a lower bound, and - a pair that was not stored. No memory can guarantee more than the "
      "ceiling. seconds: to train and certify.",
      statistic);
  errors.front().title = "Mean squared error of the recalled side";
  errors.back().note = fmt::format("Four times the rate of wrong bits, {}.", statistic);
  tables.insert(tables.end(), errors.begin(), errors.end());
  return tables;
}

std::vector<Report::Block> CapacityTable(const Comparison& comparison) {
  const std::vector<CapacityPoint> points = CapacityCurves(comparison);
  if (Distinct(points, &CapacityPoint::pairs).size() < 2) return {};
  Report::Table table{
      .title = "Capacity",
      .note = "load: pairs for each bit of the narrower side. stored: mean ± standard deviation.",
      .headings = {"name", ">pairs", ">load", ">stored", ">least", ">most",
                   ">seeds that store all"},
      .detail = true};
  for (const auto& [name, pairs, load, seeds, stored, all_stored] : points) {
    table.rows.push_back({name, std::to_string(pairs), fmt::format("{:.3g}", load),
                          CountText(stored), NumberText(stored.least), NumberText(stored.most),
                          fmt::format("{:.0f} of {}", all_stored * seeds, seeds)});
  }
  return {table};
}

Report::Table SettingsTable(const Comparison& comparison) {
  Report::Table table{.title = "Settings, with the defaults filled in",
                      .headings = {"name", ">pairs", "method", "options", "in the first seed"},
                      .detail = true};
  for (const RunRecord& run : OneForEachModel(comparison.runs)) {
    const Summary& summary = run.provenance.summary;
    std::vector<std::string> options, outcome;
    for (const auto& [key, value] : run.provenance.options) {
      options.push_back(fmt::format("{}={}", key, value));
    }
    for (const auto& [key, fact] : summary.facts) {
      const auto* widths = std::get_if<std::vector<int64_t>>(&fact);
      if (key != "widths" || widths == nullptr) continue;
      outcome.push_back("Layers of " + ShapeText({widths->begin(), widths->end()}) + " units.");
    }
    if (!summary.stop_reason.empty()) outcome.push_back("Stopped: " + summary.stop_reason + '.');
    outcome.insert(outcome.end(), summary.notes.begin(), summary.notes.end());
    table.rows.push_back({run.name, std::to_string(run.pairs), run.provenance.method, Join(options),
                          Join(outcome, " ")});
  }
  return table;
}

}  // namespace robam::report
