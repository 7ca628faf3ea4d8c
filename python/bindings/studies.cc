// Evaluation, attacks and comparisons.
#include "bindings.h"
#include "robam/media/report.h"
#include "robam/media/results.h"

namespace robam::python {
namespace {

using Attacks = std::vector<std::string>;

nb::object EvaluateModel(const Model& model, const Attacks& attacks, const nb::dict& given,
                         uint64_t seed, nb::handle callback) {
  EvaluateOptions options = EvaluateOptionsOf(attacks, SettingsOf(given));
  if (!given.contains("seed")) options.seed = seed;
  return ToPython(EvaluationRecords(RunWatched(
      callback, [&](const Progress& progress) { return Evaluate(model, options, progress); })));
}

nb::object EvaluateGivenCues(const Model& model, const Attacks& attacks, const nb::dict& given,
                             std::string_view side, const MatrixArgument<float>& a,
                             const MatrixArgument<float>& b, nb::handle callback) {
  const EvaluateOptions options = EvaluateOptionsOf(attacks, SettingsOf(given), /*test_set=*/true);
  const Cues cues{ViewOf(a), ViewOf(b)};
  const Side from = SideCalled(side);
  return ToPython(EvaluationRecords({RunWatched(callback, [&](const Progress& progress) {
    return EvaluateCues(model, from, cues[from], cues[Opposite(from)], options, progress);
  })}));
}

nb::object DamageCues(const Model& model, const std::string& spec, std::string_view side,
                      uint64_t seed, nb::handle callback) {
  return ToArray(RunWatched(callback, [&](const Progress& progress) {
    return AttackedCues(model, spec, SideCalled(side), seed, progress);
  }));
}

// Name, method, settings and ready model.
using MethodArgument = std::tuple<std::string, std::string, nb::dict, nb::object>;
// Methods, numbers of pairs, seeds, attacks, and the settings of scoring.
using PlanArgument = std::tuple<std::vector<MethodArgument>, std::vector<size_t>,
                                std::vector<uint64_t>, Attacks, nb::dict>;

ComparePlan PlanOf(const PlanArgument& given) {
  const auto& [methods, counts, seeds, attacks, scoring] = given;
  ComparePlan plan{{}, counts, seeds, ScoringOptionsOf(attacks, SettingsOf(scoring))};
  for (const auto& [name, method, settings, model] : methods) {
    plan.methods.push_back(
        {name, method, SettingsOf(settings),
         model.is_none() ? nullptr : std::make_shared<const Model>(nb::cast<const Model&>(model))});
  }
  return plan;
}

nb::tuple ParsedMethod(std::string_view spec) {
  const ComparedMethod parsed = ParseMethod(spec);
  nb::dict settings;
  for (const auto& [name, value] : parsed.settings)
    settings[name.c_str()] = std::get<std::string>(value);
  return nb::make_tuple(parsed.method, settings);
}

// The name, the number of pairs and the seed of each run.
nb::list PlannedRuns(const Pairs& pairs, const PlanArgument& plan) {
  nb::list runs;
  for (const ComparePlan& run : SplitPlan(pairs, PlanOf(plan))) {
    runs.append(nb::make_tuple(run.methods[0].name, run.pair_counts[0], run.seeds[0]));
  }
  return runs;
}

nb::list CompareMethods(const Pairs& pairs, const PlanArgument& given) {
  const ComparePlan plan = PlanOf(given);
  nb::list rows;
  for (const CompareRow& row : RunWatched(
           nb::none(), [&](const Progress& progress) { return Compare(pairs, plan, progress); })) {
    rows.append(ToPython(RowRecord(row)));
  }
  return rows;
}

using RowArgument =
    std::map<std::string,
             std::optional<std::variant<bool, int64_t, uint64_t, double, std::string>>>;

Comparison ComparisonOf(const Pairs& pairs, const std::vector<RowArgument>& rows) {
  Comparison comparison{pairs};
  for (const RowArgument& row : rows) comparison.rows.push_back(RowOfRecord(Value(row).record()));
  return comparison;
}

// The page, and the caption and SVG of each of its figures.
nb::tuple ReportOfRows(const Pairs& pairs, const std::vector<RowArgument>& rows) {
  const Report report = ComparisonReport(ComparisonOf(pairs, rows), "robam.compare, in Python");
  nb::list figures;
  for (const Report::Figure& figure : ReportFigures(report)) {
    figures.append(nb::make_tuple(figure.caption, figure.svg));
  }
  return nb::make_tuple(ReportHtml(report), figures);
}

}  // namespace

void BindStudies(nb::module_& module) {
  const auto any = nb::arg();
  module.def("evaluate", EvaluateModel, any, any, any, any, nb::arg().none());
  module.def("evaluate_cues", EvaluateGivenCues, any, any, any, any, any, any, nb::arg().none());
  module.def("damaged_cues", DamageCues, any, any, any, any, nb::arg().none());
  module.def("parse_method", ParsedMethod);
  module.def("standard_methods", [](const Pairs& pairs) {
    nb::list names;
    for (const ComparedMethod& method : StandardMethods(pairs)) names.append(method.name);
    return nb::make_tuple(names, StandardMethodsWarning(pairs));
  });
  module.def("plan", PlannedRuns);
  module.def("compare", CompareMethods);
  module.def("summarise", [](const Pairs& pairs, const std::vector<RowArgument>& rows) {
    return ToPython(ComparisonRecord(ComparisonOf(pairs, rows))["summary"]);
  });
  module.def("report", ReportOfRows);
}

}  // namespace robam::python
