// Decides what a report holds, and in what order.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/printable.h"
#include "core/text.h"
#include "report/document/comparison_views.h"

namespace robam {
namespace report {
namespace {

// Gives each figure a name that is safe for a file.
class FigureNames {
 public:
  std::string Take(std::string_view wanted) {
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
    for (int copy = 2; !taken_.insert(name).second; ++copy) name = fmt::format("{}-{}", stem, copy);
    return name;
  }

 private:
  std::set<std::string> taken_;
};

// What matters most comes first: the results, the claims, the figures, and then the details.
void AppendComparison(const Comparison& comparison, const std::vector<JudgedClaim>& claims,
                      const std::map<std::string, std::string>& captions, const std::string& prefix,
                      std::vector<Report::Block>& blocks) {
  std::vector<Report::Table> tables = ResultTables(comparison);
  const auto details = std::ranges::find_if(tables, &Report::Table::detail);
  blocks.insert(blocks.end(), tables.begin(), details);
  blocks.insert(blocks.end(), claims.begin(), claims.end());
  FigureNames names;
  for (Report::Block& block : ComparisonFigures(comparison, captions)) {
    if (auto* figure = std::get_if<Report::Figure>(&block)) {
      figure->name = names.Take(prefix + figure->name);
    }
    blocks.push_back(std::move(block));
  }
  blocks.insert(blocks.end(), details, tables.end());
  blocks.emplace_back(SettingsTable(comparison));
}

Report BareReport(std::string title, const std::string& command,
                  const std::vector<uint64_t>& seeds) {
  std::vector<std::string> texts;
  texts.reserve(seeds.size());
  for (const uint64_t seed : seeds) texts.push_back(std::to_string(seed));
  return {std::move(title),
          {{"command", command},
           {"seeds", Join(texts)},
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
  table.over.resize(table.headings.size());
  for (const std::string& column : paper.columns) {
    table.over.insert(table.over.end(), {column, ""});
    table.headings.insert(table.headings.end(), {">paper", ">ours"});
  }
  for (const PaperTable::Line& line : paper.lines) {
    std::vector<std::string> row = {line.name, std::to_string(line.pairs)};
    if (attacked) row.insert(row.begin(), line.attack);
    for (size_t i = 0; i < line.cells.size(); ++i) {
      const auto& [printed, ours] = line.cells[i];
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
                                   report::Distinct(comparison.rows, &CompareRow::seed));
  page.facts.emplace_back("pairs", report::SidesText(comparison.pairs));
  report::AppendComparison(comparison, {}, {}, "", page.sections.emplace_back().blocks);
  return page;
}

Report StudiesReport(const std::vector<StudyResult>& results, const std::string& command) {
  std::vector<uint64_t> seeds;
  for (const StudyResult& result : results) {
    for (const RunRecord& run : result.comparison.runs) seeds.push_back(run.seed);
  }
  Report page = report::BareReport("The papers' experiments, repeated", command,
                                   report::Distinct(seeds, std::identity()));
  page.facts.emplace_back("papers",
                          "Shen and Cruz (2003) for the study shen-cruz; Millidge and others "
                          "(2022) for hopfield; Lin, Yeap, Kiringa and "
                          "Zhang (2025, arXiv 2511.11902) for the others");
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
    report::AppendComparison(comparison, result.claims, result.captions, result.study.name + ' ',
                             section.blocks);
    page.sections.push_back(std::move(section));
  }
  if (results.size() > 1) page.sections.push_back({"Verdicts", {report::VerdictTable(results)}});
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
