// Decides what a report holds, and in what order.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "core/printable.h"
#include "core/text.h"
#include "report/document/comparison_views.h"

namespace robam {
namespace report {
namespace {

// A name that is safe for a file, and is not among `taken` until now.
std::string TakeFigureName(std::string_view wanted, std::set<std::string>& taken) {
  constexpr size_t kLongestName = 120;
  std::string stem;
  for (const unsigned char c : wanted.substr(0, kLongestName)) {
    if (c < 128 && (std::isalnum(c) != 0 || c == '.')) {
      stem += static_cast<char>(std::tolower(c));
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  std::string name = stem;
  for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}-{}", stem, copy);
  return name;
}

// What matters most comes first: the curves, the results, the claims, and then the details.
void AppendComparison(const Comparison& comparison, const Styles& styles,
                      const std::vector<JudgedClaim>& claims,
                      const std::map<std::string, std::string>& captions, const std::string& prefix,
                      std::vector<Report::Block>& blocks) {
  std::set<std::string> names;
  const auto add = [&](const char* heading, std::vector<Report::Block> more) {
    if (!more.empty()) blocks.emplace_back(Report::Heading{heading});
    for (Report::Block& block : more) {
      if (auto* figure = std::get_if<Report::Figure>(&block)) {
        figure->name = TakeFigureName(prefix + figure->name, names);
      }
      blocks.push_back(std::move(block));
    }
  };
  const std::vector<Report::Table> tables = ResultTables(comparison);
  const auto first_detail = std::ranges::find_if(tables, &Report::Table::detail);
  std::vector<Report::Block> details = CapacityTable(comparison);
  details.insert(details.end(), first_detail, tables.end());
  details.emplace_back(SettingsTable(comparison));

  add("Curves", ComparisonCurves(comparison, styles));
  add("Results", {tables.begin(), first_detail});
  add("Claims", {claims.begin(), claims.end()});
  add("Cues and what is recalled from them", ExamplePictures(comparison, captions));
  add("Training", TrainingCurves(comparison, styles));
  add("Details", std::move(details));
}

Report BareReport(std::string title, const std::string& command,
                  const std::vector<uint64_t>& seeds) {
  return {std::move(title),
          {{"command", command},
           {"seeds", fmt::to_string(fmt::join(seeds, ", "))},
           {"version", fmt::format("robam {}", Version())}}};
}

std::string SidesText(const Pairs& pairs) {
  return fmt::format("side A is {} and side B is {}", ShapeText(pairs.patterns(Side::kA).shape),
                     ShapeText(pairs.patterns(Side::kB).shape));
}

Report::Table SideBySide(const PaperTable& paper, size_t seeds) {
  Report::Table table{paper.title, paper.note, {"method", ">pairs"}};
  const bool attacked = !paper.lines.front().attack.empty();
  if (attacked) table.headings.insert(table.headings.begin(), "attack");
  const bool only_ours = std::isnan(paper.lines.front().cells.front().paper);
  if (!only_ours) table.over.resize(table.headings.size());
  for (const std::string& column : paper.columns) {
    if (only_ours) {
      table.headings.push_back('>' + column);
      continue;
    }
    table.over.insert(table.over.end(), {column, ""});
    table.headings.insert(table.headings.end(), {">paper", ">ours"});
  }
  for (const PaperTable::Line& line : paper.lines) {
    std::vector<std::string> row = {line.name, std::to_string(line.pairs)};
    if (attacked) row.insert(row.begin(), line.attack);
    for (size_t i = 0; i < line.cells.size(); ++i) {
      const auto& [printed, ours] = line.cells[i];
      if (only_ours) {
        row.push_back(ours ? CountText(*ours) : "");
        continue;
      }
      // The inputs only show that the attacks match, so their spread would be clutter.
      const size_t shown_seeds = paper.columns[i].starts_with("input") ? 1 : seeds;
      row.insert(row.end(), {NumberText(printed), ours ? SpreadText(*ours, shown_seeds) : ""});
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Report::Table VerdictTable(const std::vector<StudyResult>& results) {
  Report::Table table{.headings = {"study", "the paper's claim", "verdict"}};
  for (const StudyResult& result : results) {
    for (const JudgedClaim& claim : result.claims) {
      table.rows.push_back({result.study.name, claim.statement, VerdictText(claim)});
    }
  }
  return table;
}

}  // namespace

std::string VerdictText(const JudgedClaim& claim) {
  return std::string(VerdictName(claim.verdict)) +
         (claim.condition.empty() ? "" : " " + claim.condition);
}

std::string FoundText(const JudgedClaim::Check& check) {
  if (!check.value) return "not measured";
  const auto text = [](double value) {
    return value == std::trunc(value) ? NumberText(value) : DecimalText(value);
  };
  return "found " + text(*check.value) + (check.other ? " against " + text(*check.other) : "");
}

}  // namespace report

Report ComparisonReport(const Comparison& comparison, const std::string& command) {
  Report page = report::BareReport("Comparison of methods", command,
                                   Distinct(comparison.rows, &CompareRow::seed));
  page.facts.emplace_back("pairs", report::SidesText(comparison.pairs));
  page.findings = {"Findings", report::ComparisonFindings(comparison)};
  report::AppendComparison(comparison, report::StylesOf(comparison.rows), {}, {}, "",
                           page.sections.emplace_back().blocks);
  return page;
}

Report StudiesReport(const std::vector<StudyResult>& results, const std::string& command) {
  std::vector<uint64_t> seeds;
  std::vector<CompareRow> rows;
  for (const StudyResult& result : results) {
    rows.insert(rows.end(), result.comparison.rows.begin(), result.comparison.rows.end());
    for (const RunRecord& run : result.comparison.runs) seeds.push_back(run.seed);
  }
  Report page = report::BareReport("The papers' experiments, repeated", command,
                                   Distinct(seeds, std::identity()));
  page.facts.emplace_back("papers",
                          "Shen and Cruz (2003) for the study shen-cruz; Millidge and others "
                          "(2022) for hopfield; Lin, Yeap, Kiringa and "
                          "Zhang (2025, arXiv 2511.11902) for the others");
  const report::Styles styles = report::StylesOf(rows);
  for (const StudyResult& result : results) {
    const Comparison& comparison = result.comparison;
    Report::Section section{result.study.name + ": " + result.study.summary};
    section.blocks.emplace_back(Report::Paragraph{
        fmt::format("Data: {}; {}.", result.data, report::SidesText(comparison.pairs))});
    for (const std::string& note : result.notes) {
      section.blocks.emplace_back(Report::Paragraph{note});
    }
    if (!result.complete) {
      section.blocks.emplace_back(Report::Paragraph{
          "This study is incomplete, so its claims are not judged. " + result.failure});
    }
    for (const PaperTable& table : result.tables) {
      section.blocks.emplace_back(report::SideBySide(table, report::SeedCount(comparison)));
    }
    report::AppendComparison(comparison, styles, result.claims, result.captions,
                             result.study.name + ' ', section.blocks);
    page.sections.push_back(std::move(section));
  }
  if (Report::Table verdicts = report::VerdictTable(results); !verdicts.rows.empty()) {
    verdicts.detail = results.size() == 1;  // A terminal has just shown them.
    page.findings = {"Verdicts", {verdicts}};
  }
  return page;
}

std::vector<Report::Figure> ReportFigures(const Report& report) {
  std::vector<Report::Figure> figures;
  for (const Report::Section& section : report.sections) {
    for (const Report::Block& block : section.blocks) {
      if (const auto* figure = std::get_if<Report::Figure>(&block)) figures.push_back(*figure);
    }
  }
  return figures;
}

}  // namespace robam
