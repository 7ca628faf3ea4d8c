// The rows of `compare` and `reproduce`.
#include "core/reject.h"
#include "io/tables/cells.h"
#include "report/results/figures_text.h"
#include "robam/media/results.h"
#include "robam/support/lists.h"

namespace robam {
namespace {

// Calls visit(key, member) for each column of a CompareRow or a CompareSummary.
template <typename Row, typename Visit>
void ForEachColumn(Row& row, const Visit& visit) {
  visit("name", row.name);
  visit("method", row.method);
  visit("pairs", row.pairs);
  if constexpr (requires { row.seed; }) {
    visit("seed", row.seed);
  } else {
    visit("seeds", row.seeds);
  }
  visit("stored", row.stored);
  visit("flips", row.flips);
  visit("exact", row.exact);
  visit("ceiling", row.ceiling);
  visit("seconds", row.seconds);
  visit("weight_bytes", row.weight_bytes);
  visit("attack", row.attack);
  visit("sweep", row.sweep);
  visit("strength", row.strength);
  visit("from", row.from);
  visit("input_mse", row.input_mse);
  visit("output_mse", row.output_mse);
  visit("recalled", row.recalled);
  visit("family", row.family);
  visit("setting", row.setting);
}

Value ColumnValue(const auto& value) { return value; }
Value ColumnValue(Side side) { return SideKey(side); }
Value ColumnValue(const Statistic& value) {
  return Record{
      {"mean", value.mean}, {"spread", value.spread}, {"least", value.least}, {"most", value.most}};
}
Value ColumnValue(const std::optional<Statistic>& value) {
  return value ? ColumnValue(*value) : Value();
}

Record ColumnsRecord(const auto& row) {
  Record record;
  ForEachColumn(row,
                [&](const char* key, const auto& member) { record.Set(key, ColumnValue(member)); });
  // Whole units are integers.
  for (const char* key : {"flips", "ceiling"}) {
    if (const auto* value = std::get_if<double>(&record[key].held()))
      record.Set(key, report::NumberValue(*value));
  }
  if (row.sweep.empty()) record.SetAll({{"sweep"}, {"strength"}});
  if (row.family.empty()) record.SetAll({{"family"}, {"setting"}});
  return record;
}

Value TextOrNull(const std::string& text) { return text.empty() ? Value() : text; }

Record PaperTableRecord(const PaperTable& table) {
  std::vector<Record> cells;
  for (const PaperTable::Line& line : table.lines) {
    for (size_t i = 0; i < line.cells.size(); ++i) {
      cells.push_back({{"attack", TextOrNull(line.attack)},
                       {"name", line.name},
                       {"pairs", line.pairs},
                       {"column", table.columns[i]},
                       {"paper", line.cells[i].paper},
                       {"ours", ColumnValue(line.cells[i].ours)}});
    }
  }
  return {{"title", table.title}, {"note", table.note}, {"cells", cells}};
}

Record ClaimRecord(const JudgedClaim& claim) {
  std::vector<Record> checks;
  for (const JudgedClaim::Case& tried : claim.cases) {
    for (const JudgedClaim::Check& check : tried.checks) {
      checks.push_back({{"condition", TextOrNull(tried.condition)},
                        {"rule", check.rule},
                        {"value", check.value},
                        {"other", check.other},
                        {"passed", check.passed}});
    }
  }
  return {{"source", claim.source},
          {"statement", claim.statement},
          {"verdict", VerdictName(claim.verdict)},
          {"condition", TextOrNull(claim.condition)},
          {"checks", checks}};
}

Record TrainedRunRecord(const RunRecord& run) {
  return {{"name", run.name},
          {"pairs", run.pairs},
          {"seed", run.seed},
          {"options", run.provenance.options},
          {"stop_reason", run.provenance.summary.stop_reason},
          {"notes", run.provenance.summary.notes},
          {"measures", run.measures}};
}

Record CapacityRecord(const CapacityPoint& point) {
  return {{"name", point.name},
          {"pairs", point.pairs},
          {"load", point.load},
          {"seeds", point.seeds},
          {"stored", ColumnValue(point.stored)},
          {"all_stored", point.all_stored}};
}

}  // namespace

Record RowRecord(const CompareRow& row) { return ColumnsRecord(row); }

CompareRow RowOfRecord(const Record& record) {
  CompareRow row;
  ForEachColumn(row, [&]<typename T>(const char* key, T& member) {
    if (!record.Has(key))
      Reject("a row has no column '{}'. Give the rows as compare made them", key);
    const Value& value = record[key];
    if (value.null()) return;
    if constexpr (std::is_same_v<T, Side>) {
      member = SideCalled(value.text());
    } else if constexpr (std::is_same_v<T, std::string>) {
      member = value.text();
    } else if constexpr (std::is_same_v<T, bool>) {
      member = value.flag();
    } else if constexpr (std::is_integral_v<T>) {
      const auto* large = std::get_if<uint64_t>(&value.held());
      member = large != nullptr ? *large : value.integer();
    } else {
      member = value.number();
    }
  });
  return row;
}

Record ComparisonRecord(const Comparison& comparison) {
  return {{"rows", Mapped<Value>(comparison.rows, RowRecord)},
          {"summary", Mapped<Value>(Summarise(comparison.rows), ColumnsRecord<CompareSummary>)},
          {"capacity", Mapped<Value>(CapacityCurves(comparison), CapacityRecord)},
          {"runs", Mapped<Value>(comparison.runs, TrainedRunRecord)}};
}

Record StudyRecord(const StudyResult& result) {
  Record record{{"name", result.study.name},
                {"data", result.data},
                {"notes", result.notes},
                {"complete", result.complete},
                {"tables", Mapped<Value>(result.tables, PaperTableRecord)},
                {"claims", Mapped<Value>(result.claims, ClaimRecord)}};
  record.SetAll(ComparisonRecord(result.comparison));
  return record;
}

std::string CsvHeader(const Record& row) {
  return Join(Mapped(row.fields(), &Record::Field::key), ",") + '\n';
}

std::string CsvLine(const Record& row) {
  std::vector<std::string> cells;
  for (const auto& [key, value] : row.fields()) {
    const auto* text = std::get_if<std::string>(&value.held());
    cells.push_back(text != nullptr ? io::TextCell(*text) : value.null() ? "" : JsonText(value));
  }
  return Join(cells, ",") + '\n';
}

}  // namespace robam
