// What `evaluate` measures.
#include <fmt/core.h>

#include <algorithm>

#include "report/results/figures_text.h"
#include "robam/media/results.h"

namespace robam {
namespace {

Record ScoreRecord(const Score& score, Record record = {}) {
  const std::pair<std::string, Statistic> figures[] = {{"input_mse", score.input_mse},
                                                       {"output_mse", score.output_mse},
                                                       {"recalled", score.recalled},
                                                       {"accepted", score.accepted},
                                                       {"misled", score.misled}};
  for (const auto& [name, figure] : figures) {
    record.SetAll({{name, figure.mean}, {name + "_spread", figure.spread}});
  }
  Record outcomes;
  for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
    outcomes.Set(OutcomeName(Outcome(outcome)), score.outcomes[outcome]);
  }
  record.Set("outcomes", outcomes);
  return record;
}

std::vector<std::string> ScoreCells(const std::string& attack, const Value& from,
                                    const Value& score) {
  const auto figure = [&](const std::string& name) {
    return Statistic{score[name].number(), score[name + "_spread"].number()};
  };
  std::array<size_t, kOutcomeCount> counts{};
  for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
    counts[outcome] = score["outcomes"][OutcomeName(Outcome(outcome))].integer();
  }
  constexpr size_t kWithSpread = 2;
  const Value& lookup = score["lookup_recalled"];
  return {attack,
          std::string(SideName(SideCalled(from.text()))),
          score["input_mse"].null() ? "-" : report::SpreadText(figure("input_mse"), kWithSpread),
          report::SpreadText(figure("output_mse"), kWithSpread),
          report::PercentSpreadText(figure("recalled"), kWithSpread),
          report::PercentText(score["accepted"].number()),
          report::PercentText(score["misled"].number()),
          lookup.null() ? "" : report::PercentText(lookup.number()),
          OutcomesText(counts)};
}

}  // namespace

List EvaluationRecords(const std::vector<EvaluationRow>& rows) {
  List records;
  for (const EvaluationRow& row : rows) {
    const bool swept = !row.sweep.empty();
    Record record = ScoreRecord(row.score, {{"attack", row.attack},
                                            {"sweep", swept ? row.sweep : Value()},
                                            {"strength", swept ? row.strength : Value()},
                                            {"from", SideKey(row.from)},
                                            {"pairs", row.pairs},
                                            {"sampled", row.sampled}});
    // These stand at the top too, where a data frame makes columns of them.
    record.SetAll(record["outcomes"].record());
    record.Set("lookup_recalled", row.lookup ? row.lookup->recalled.mean : Value());
    record.Set("lookup", row.lookup ? ScoreRecord(*row.lookup) : Value());
    List parts;
    for (const auto& [attack, score] : row.parts)
      parts.emplace_back(ScoreRecord(score, {{"attack", attack}}));
    if (!parts.empty())
      record.SetAll({{"parts", std::move(parts)}, {"spared_pairs", row.spared_pairs}});
    records.emplace_back(std::move(record));
  }
  return records;
}

std::string EvaluationText(const List& rows) {
  const bool sampled =
      std::ranges::any_of(rows, [](const Value& row) { return row["sampled"].flag(); });
  const auto with_pairs = [&](std::vector<std::string> cells, const std::string& pairs) {
    if (sampled) cells.insert(cells.begin() + 2, pairs);
    return cells;
  };
  TextTable table(with_pairs({"attack", "from", ">input MSE", ">output MSE", ">recalled",
                              ">accepted", ">misled", ">lookup", "outcomes"},
                             ">pairs"));
  std::string spared;
  for (const Value& row : rows) {
    if (const Value& count = row["spared_pairs"]; !count.null() && count.integer() > 0) {
      spared += fmt::format(
          "{} from {} ran no gradient attack on {} of {} pairs, where none can do more harm.\n",
          row["attack"].text(), SideName(SideCalled(row["from"].text())), count.integer(),
          row["pairs"].integer());
    }
    const std::string pairs =
        row["sampled"].flag() ? std::to_string(row["pairs"].integer()) : "all";
    table.Add(with_pairs(ScoreCells(row["attack"].text(), row["from"], row), pairs));
    for (const Value& part : row["parts"].items()) {
      table.Add(with_pairs(ScoreCells("  " + part["attack"].text(), row["from"], part), pairs));
    }
  }
  return table.Take() +
         "\n\"recalled\": no wrong bit on the far side. \"lookup\": the same for plain "
         "nearest-neighbour lookup.\n"
         "\"accepted\": right, and given as a stored pair. \"misled\": wrong, yet given as one.\n" +
         spared;
}

}  // namespace robam
