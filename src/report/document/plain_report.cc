// A report for a terminal.
#include <fmt/core.h>

#include "core/printable.h"
#include "core/text.h"
#include "report/document/comparison_views.h"

namespace robam {
namespace report {
namespace {

std::string FilledLines(std::string_view text) {
  constexpr size_t kLineColumns = 100;
  return text.empty() ? "" : Wrapped(text, kLineColumns) + '\n';
}

struct PlainBlock {
  std::string operator()(const Report::Paragraph& paragraph) const {
    return FilledLines(paragraph.text);
  }

  std::string operator()(const Report::Table& table) const {
    if (table.detail) return "";
    std::vector<std::string> first = table.headings, second;
    for (size_t i = 0; i < table.over.size(); ++i) {
      const size_t marker = first[i].starts_with('>') ? 1 : 0;
      second.push_back(first[i].substr(marker));
      first[i] = first[i].substr(0, marker) + table.over[i];
    }
    TextTable text(first);
    if (!second.empty()) text.Add(second);
    for (const std::vector<std::string>& row : table.rows) text.Add(row);
    return '\n' + FilledLines(table.title) + text.Take() + FilledLines(table.note);
  }

  std::string operator()(const JudgedClaim& claim) const {
    std::string text = fmt::format("\nClaim ({}): {}\nVerdict: {}\n", claim.source, claim.statement,
                                   VerdictText(claim));
    for (const auto& [condition, checks] : claim.cases) {
      if (!condition.empty() && claim.verdict == Verdict::kHolds) break;
      if (!condition.empty()) text += fmt::format("  {}:\n", condition);
      for (const JudgedClaim::Check& check : checks) {
        text += fmt::format("  {:3}  {}; {}\n", check.passed ? "yes" : "no", check.rule,
                            FoundText(check));
      }
    }
    return text;
  }

  std::string operator()(const Report::Heading& /*heading*/) const { return ""; }
  std::string operator()(const Report::Figure& /*figure*/) const { return ""; }
};

}  // namespace
}  // namespace report

std::string ReportText(const Report& report) {
  std::string text;
  const auto add = [&](const Report::Section& section) {
    std::string body;
    for (const Report::Block& block : section.blocks)
      body += std::visit(report::PlainBlock(), block);
    if (!section.title.empty() && !body.empty()) {
      text += fmt::format("\n== {} ==\n", Printable(section.title));
    }
    text += body;
  };
  for (const Report::Section& section : report.sections) add(section);
  add(report.findings);
  return text.starts_with('\n') ? text.substr(1) : text;
}

}  // namespace robam
