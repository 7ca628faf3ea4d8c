// Presents a comparison or the papers' studies, for a terminal or a browser.
// Users' text stays text in every form.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "robam/reproduce.h"

namespace robam {

// A document, before it takes a form.
struct Report {
  struct Paragraph {
    std::string text;
  };

  struct Heading {  // Left out of the text form.
    std::string text;
  };

  struct Table {
    std::string title, note;
    std::vector<std::string> headings;  // One that starts with '>' aligns its column to the right.
    std::vector<std::vector<std::string>> rows;
    // Empty, or one for each column. A name stands over its own column and the next.
    std::vector<std::string> over;
    bool detail = false;  // Left out of the text form.
  };

  struct Figure {
    std::string name;  // For its file: letters, digits, '.' and '-', and unique in the report.
    std::string caption;
    std::string svg;  // Complete in itself.
  };

  using Block = std::variant<Paragraph, Heading, Table, JudgedClaim, Figure>;

  struct Section {
    std::string title;
    std::vector<Block> blocks;
  };

  std::string title;
  std::vector<std::pair<std::string, std::string>> facts;  // How it was made.
  Section findings;  // A page opens with these, and a terminal, which scrolls, ends with them.
  std::vector<Section> sections;
};

// `command` is recorded as the way to repeat the work.
Report ComparisonReport(const Comparison& comparison, const std::string& command);
Report StudiesReport(const std::vector<StudyResult>& results, const std::string& command);

std::vector<Report::Figure> ReportFigures(const Report& report);
// Without the facts, the figures and the detailed tables.
std::string ReportText(const Report& report);
// One page that fetches nothing.
std::string ReportHtml(const Report& report);

}  // namespace robam
