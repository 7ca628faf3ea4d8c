#include "study/papers/claims.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.h"
#include "robam/support/lists.h"

namespace robam::studies {
namespace {

std::vector<double> AttackValues(const Comparison& comparison, const Figure& figure) {
  const auto member = figure.quantity == "input_mse"    ? &CompareRow::input_mse
                      : figure.quantity == "output_mse" ? &CompareRow::output_mse
                                                        : &CompareRow::recalled;
  // By attack and side, since an attack may be scored both alone and in a sweep.
  std::map<uint64_t, std::map<std::pair<std::string, Side>, double>> seeds;
  for (const CompareRow& row : comparison.rows) {
    if (row.name == figure.name && row.pairs == figure.pairs &&
        figure.from.value_or(row.from) == row.from &&
        std::ranges::count(figure.attacks, row.attack) > 0) {
      seeds[row.seed][{row.attack, row.from}] = row.*member;
    }
  }
  std::vector<double> values;
  for (const auto& [seed, found] : seeds) {
    if (found.size() != figure.attacks.size() * (figure.from ? 1 : 2)) continue;
    double sum = 0;
    for (const auto& [place, value] : found) sum += value;
    values.push_back(sum / found.size());
  }
  return values;
}

// In the order of Relation.
constexpr struct {
  const char* words;
  bool (*holds)(const Statistic& figure, double bound);
} kRelations[] = {{"at most", [](const Statistic& x, double bound) { return x.mean <= bound; }},
                  {"below", [](const Statistic& x, double bound) { return x.mean < bound; }},
                  {"at least", [](const Statistic& x, double bound) { return x.mean >= bound; }},
                  {"above", [](const Statistic& x, double bound) { return x.mean > bound; }},
                  {"always", [](const Statistic& x, double bound) {
                     return x.least == bound && x.most == bound;
                   }}};

std::string RuleText(const Check& check) {
  const Figure& figure = check.figure;
  std::string text = fmt::format("{} ({} pairs): {}", figure.name, figure.pairs, figure.quantity);
  if (!figure.attacks.empty()) text += " under " + Join(figure.attacks, " + ");
  text += fmt::format(" is {} ", kRelations[static_cast<int>(check.relation)].words);
  if (!check.other) return text + fmt::format("{}", check.bound);
  text += check.other->quantity == figure.quantity ? "that" : "the " + check.other->quantity;
  text += " of " + check.other->name;
  if (check.other->pairs != figure.pairs) text += fmt::format(" ({} pairs)", check.other->pairs);
  if (check.bound == 0) return text;
  return text + fmt::format(" {} {}", check.bound < 0 ? "less" : "plus", std::abs(check.bound));
}

JudgedClaim::Check JudgeCheck(const Check& check, const Comparison& comparison) {
  JudgedClaim::Check result{RuleText(check)};
  const std::optional<Statistic> figure = Measure(comparison, check.figure);
  const std::optional<Statistic> other =
      check.other ? Measure(comparison, *check.other) : Statistic{};
  if (!figure || !other) return result;
  result.value = figure->mean;
  if (check.other) result.other = other->mean;
  result.passed =
      kRelations[static_cast<int>(check.relation)].holds(*figure, other->mean + check.bound);
  return result;
}

}  // namespace

std::optional<Statistic> Measure(const Comparison& comparison, const Figure& figure) {
  std::vector<double> values;
  if (figure.attacks.empty()) {
    for (const RunRecord& run : comparison.runs) {
      if (run.name != figure.name || run.pairs != figure.pairs) continue;
      // Leaving out the seeds that lack a figure could flatter the rest.
      if (!run.measures.contains(figure.quantity)) return std::nullopt;
      values.push_back(run.measures.at(figure.quantity));
    }
  } else {
    values = AttackValues(comparison, figure);
  }
  return values.empty() ? std::nullopt : std::optional(StatisticOf(values));
}

JudgedClaim JudgeClaim(const Claim& claim, const Comparison& comparison) {
  JudgedClaim judged{claim.source, claim.statement};
  for (const auto& [condition, checks] : claim.cases) {
    JudgedClaim::Case& result = judged.cases.emplace_back(JudgedClaim::Case{condition});
    for (const Check& check : checks) result.checks.push_back(JudgeCheck(check, comparison));
    if (judged.verdict == Verdict::kDoesNotHold &&
        std::ranges::all_of(result.checks, &JudgedClaim::Check::passed)) {
      judged.verdict = condition.empty() ? Verdict::kHolds : Verdict::kHoldsOnlyIf;
      judged.condition = condition;
    }
  }
  return judged;
}

PaperTable SetBeside(const PrintedTable& table, const Comparison& comparison) {
  PaperTable result{table.title, table.note, Mapped(table.columns, &PrintedTable::Column::heading)};
  for (const PrintedTable::Line& line : table.lines) {
    PaperTable::Line beside{line.attack, line.name + line.variant, line.pairs};
    for (size_t i = 0; i < table.columns.size(); ++i) {
      Figure figure{line.name,
                    line.pairs,
                    table.columns[i].quantity + line.variant,
                    {},
                    table.columns[i].from};
      if (!line.attack.empty()) figure.attacks = {line.attack};
      beside.cells.push_back(
          {line.values.empty() ? std::nan("") : line.values.at(i), Measure(comparison, figure)});
    }
    result.lines.push_back(std::move(beside));
  }
  return result;
}

}  // namespace robam::studies
