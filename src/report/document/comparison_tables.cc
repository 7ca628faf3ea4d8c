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
class MethodColumns {
 public:
  MethodColumns(const std::vector<CompareSummary>& all, std::span<const std::string> names)
      : names_(names) {
    for (const CompareSummary& summary : all) {
      if (std::ranges::count(names, summary.name) > 0) blocks_[summary.pairs].push_back(summary);
    }
  }

  Report::Table Table(CellText under_attack, bool with_models) const {
    Report::Table table{.headings = {">pairs", "", "from"}};
    for (const std::string& name : names_) table.headings.push_back('>' + name);
    for (const auto& [pairs, block] : blocks_) {
      const size_t first = table.rows.size();
      if (with_models) AddModelRows(block, table);
      AddAttackRows(block, under_attack, table);
      table.rows[first][0] = std::to_string(pairs);
    }
    return table;
  }

 private:
  std::vector<std::string> EmptyRow(std::string label, std::string_view from = "") const {
    std::vector<std::string> row = {"", std::move(label), std::string(from)};
    row.resize(3 + names_.size());
    return row;
  }
  size_t Column(const CompareSummary& summary) const {
    return 3 + (std::ranges::find(names_, summary.name) - names_.begin());
  }

  void AddModelRows(const std::vector<CompareSummary>& block, Report::Table& table) const {
    const std::pair<std::string, CellText> lines[] = {
        {"stored", [](const CompareSummary& summary) { return CountText(summary.stored); }},
        {fmt::format("flips (ceiling {})", RadiusText(block.front().ceiling)), FlipsText},
        {"seconds", SecondsText},
        {"weights", WeightsText}};
    for (const auto& [label, text] : lines) {
      std::vector<std::string>& row = table.rows.emplace_back(EmptyRow(label));
      for (const CompareSummary& summary : block) row[Column(summary)] = text(summary);
    }
  }

  void AddAttackRows(const std::vector<CompareSummary>& block, CellText text,
                     Report::Table& table) const {
    std::map<std::pair<std::string, Side>, size_t> places;
    for (const CompareSummary& summary : block) {
      const auto [place, is_new] =
          places.try_emplace({summary.attack, summary.from}, table.rows.size());
      if (is_new) table.rows.push_back(EmptyRow(summary.attack, SideName(summary.from)));
      table.rows[place->second][Column(summary)] = text(summary);
    }
  }

  std::span<const std::string> names_;
  std::map<size_t, std::vector<CompareSummary>> blocks_;
};

}  // namespace

size_t SeedCount(const Comparison& comparison) {
  return Distinct(comparison.rows, &CompareRow::seed).size();
}

std::vector<CompareSummary> OneForEachModel(const std::vector<CompareSummary>& summaries) {
  std::set<std::pair<std::string, size_t>> seen;
  std::vector<CompareSummary> models;
  for (const CompareSummary& summary : summaries) {
    if (seen.emplace(summary.name, summary.pairs).second) models.push_back(summary);
  }
  return models;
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
    const MethodColumns columns(
        summaries, std::span(names).subspan(first, std::min(each, names.size() - first)));
    tables.push_back(columns.Table(RecalledText, true));
    errors.push_back(columns.Table(OutputErrorText, false));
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
  std::set<std::pair<std::string, size_t>> listed;
  for (const RunRecord& run : comparison.runs) {
    if (!listed.emplace(run.name, run.pairs).second) continue;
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
