// A paper's claims and tables as data, and their judgement by the comparison of a run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "robam/reproduce.h"

namespace robam::studies {

// One number of a run.
struct Figure {
  std::string name;
  size_t pairs = 0;
  // With `attacks`: input_mse, output_mse or recalled, as a mean over them and over both directions
  // unless `from` picks one. Without: one of RunRecord::measures.
  std::string quantity;
  std::vector<std::string> attacks;
  std::optional<Side> from;
};

// Nothing unless some seed has the whole figure.
std::optional<Statistic> Measure(const Comparison& comparison, const Figure& figure);

// The first four compare means over the seeds. kAlways needs equality in every seed.
enum class Relation { kAtMost, kBelow, kAtLeast, kAbove, kAlways };

// figure RELATION bound, or figure RELATION other + bound.
struct Check {
  Figure figure;
  Relation relation = Relation::kAtMost;
  double bound = 0;
  std::optional<Figure> other;
};

struct Claim {
  struct Case {
    std::string condition;
    std::vector<Check> checks;
  };
  std::string source, statement;
  std::vector<Case> cases;  // As in JudgedClaim.
};

JudgedClaim JudgeClaim(const Claim& claim, const Comparison& comparison);

// Figures that a paper printed.
struct PrintedTable {
  struct Column {
    std::string heading, quantity;
    std::optional<Side> from;
  };
  struct Line {
    std::string attack, name;
    size_t pairs = 0;
    std::vector<double> values;  // Empty in a table of which the paper has no figures.
    std::string variant;         // Follows the name, and each column's quantity.
  };
  std::string title, note;
  std::vector<Column> columns;
  std::vector<Line> lines;
};

PaperTable SetBeside(const PrintedTable& table, const Comparison& comparison);

}  // namespace robam::studies
