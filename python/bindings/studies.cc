// Evaluation, attacks and comparisons.
#include "bindings.h"
#include "robam/media/report.h"
#include "robam/media/results.h"
#include "robam/settle.h"
#include "robam/support/atomic_file.h"
#include "robam/support/lists.h"
#include "robam/support/sweep.h"

namespace robam::python {
namespace {

using Attacks = std::vector<std::string>;
// Each function with its name, sweep and strength.
using AttackFunctions = std::vector<std::tuple<std::string, nb::object, std::string, double>>;

// The check for Ctrl-C takes the GIL, so it must not run within the function's own calls.
Matrix<float> MatrixFrom(const std::function<nb::object()>& call) {
  Matrix<float> rows;
  RunStoppable({}, [&] {
    const nb::gil_scoped_acquire held;
    const nb::object result = call();
    rows = Matrix<float>::From(ViewOf(nb::cast<MatrixArgument<float>>(result)));
  });
  return rows;
}

// The result borrows the functions, so that it can be copied without the GIL.
std::vector<OwnAttack> OwnAttacksOf(const AttackFunctions& functions) {
  std::vector<OwnAttack> attacks;
  for (const auto& [name, function, sweep, strength] : functions) {
    const auto damage = [call = nb::handle(function)](const Model& model, Side from, uint64_t seed,
                                                      uint64_t trial) {
      return MatrixFrom([&] { return call(Model(model), SideKey(from), seed, trial); });
    };
    attacks.push_back({name, damage, sweep, strength});
  }
  return attacks;
}

// None, or an OwnMemory of the package, which the result borrows likewise.
std::optional<OwnMemory> OwnMemoryOf(nb::handle function) {
  if (!PyCallable_Check(function.ptr())) return std::nullopt;
  const auto answer = [function](const Pairs& pairs, Side from, MatrixView<const float> cues) {
    return MatrixFrom(
        [&] { return function(Pairs(pairs), SideKey(from), ToArray(Matrix<float>::From(cues))); });
  };
  return OwnMemory{answer, nb::cast<bool>(function.attr("both_ways"))};
}

nb::object EvaluateModel(const Model& model, nb::handle own, const Attacks& attacks,
                         const AttackFunctions& functions, const nb::dict& given, uint64_t seed,
                         nb::handle callback) {
  EvaluateOptions options = EvaluateOptionsOf(attacks, SettingsOf(given));
  options.own_attacks = OwnAttacksOf(functions);
  options.own_memory = OwnMemoryOf(own);
  if (!given.contains("seed")) options.seed = seed;
  return ToPython(EvaluationRecords(RunWatched(
      callback, [&](const Progress& progress) { return Evaluate(model, options, progress); })));
}

nb::object EvaluateGivenCues(const Model& model, nb::handle own, const Attacks& attacks,
                             const nb::dict& given, std::string_view side, const CueSet& a,
                             const CueSet& b, nb::handle callback) {
  EvaluateOptions options = EvaluateOptionsOf(attacks, SettingsOf(given), /*test_set=*/true);
  options.own_memory = OwnMemoryOf(own);
  const Cues cues{a, b};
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

// Name, method, settings, ready model or function, family and setting.
using MethodArgument =
    std::tuple<std::string, std::string, nb::dict, nb::object, std::string, std::string>;
// The name of the source, and whether to shuffle.
using SamplingArgument = std::pair<std::string, bool>;
// Methods, numbers of pairs, seeds, the attacks with the settings of scoring, and the sampling.
using PlanArgument =
    std::tuple<std::vector<MethodArgument>, std::vector<size_t>, std::vector<uint64_t>,
               std::tuple<Attacks, AttackFunctions, nb::dict>, SamplingArgument>;

ComparedMethod MethodOf(const MethodArgument& given) {
  const auto& [name, method, settings, model, family, setting] = given;
  return {name,
          method,
          SettingsOf(settings),
          nb::isinstance<Model>(model)
              ? std::make_shared<const Model>(nb::cast<const Model&>(model))
              : nullptr,
          family,
          setting,
          OwnMemoryOf(model)};
}

ComparePlan PlanOf(const PlanArgument& given) {
  const auto& [methods, counts, seeds, scoring, sampling] = given;
  const auto& [attacks, functions, scoring_settings] = scoring;
  ComparePlan plan{.pair_counts = counts,
                   .seeds = seeds,
                   .scoring = ScoringOptionsOf(attacks, SettingsOf(scoring_settings)),
                   .sampling = std::apply(SamplingOf, sampling)};
  plan.scoring.own_attacks = OwnAttacksOf(functions);
  plan.methods = Mapped(methods, MethodOf);
  return plan;
}

nb::dict TextSettings(const ComparedMethod& compared) {
  nb::dict settings;
  for (const auto& [name, value] : compared.settings) {
    if (const auto* text = std::get_if<std::string>(&value)) settings[name.c_str()] = *text;
  }
  return settings;
}

// Without an option, it sweeps any that lists several values.
auto SweptMethods(const MethodArgument& method, const std::string& option,
                  const std::vector<std::string>& values) {
  const ComparedMethod compared = MethodOf(method);
  const auto points =
      option.empty() ? SweepMethod(compared) : SweepMethodOver(compared, option, values);
  return Mapped(points, [](const ComparedMethod& point) {
    return nb::make_tuple(point.name, TextSettings(point), point.family, point.setting);
  });
}

auto SweptFunction(const std::string& name, const std::string& option,
                   const std::vector<std::string>& values) {
  return Mapped(SweepOwnAttack({name}, option, values), [](const OwnAttack& point) {
    return nb::make_tuple(point.name, point.sweep, point.strength);
  });
}

nb::tuple ParsedMethod(std::string_view spec) {
  const ComparedMethod parsed = ParseMethod(spec);
  return nb::make_tuple(parsed.method, TextSettings(parsed));
}

// The name, the number of pairs and the seed of each run.
auto PlannedRuns(const Pairs& pairs, const PlanArgument& plan) {
  return Mapped(SplitPlan(pairs, PlanOf(plan)), [](const ComparePlan& run) {
    return nb::make_tuple(run.methods[0].name, run.pair_counts[0], run.seeds[0]);
  });
}

// What a report needs beside the rows crosses to Python as tuples, which any worker can pickle.
auto RunFields(auto& run) {
  auto& summary = run.provenance.summary;
  return std::tie(run.name, run.pairs, run.seed, run.provenance.method, run.provenance.options,
                  summary.stop_reason, summary.facts, summary.notes, summary.history, run.measures);
}
template <typename... T>
std::tuple<T...> TupleOfValues(std::tuple<T&...>);
using RunArgument = decltype(TupleOfValues(RunFields(std::declval<RunRecord&>())));
// Name, pairs, attack, side, cues and what was recalled.
using ExampleArgument = std::tuple<std::string, size_t, std::string, std::string,
                                   MatrixArgument<float>, MatrixArgument<int8_t>>;

// The rows, the runs and the examples.
nb::tuple CompareMethods(const Pairs& pairs, const PlanArgument& given, bool with_examples) {
  ComparePlan plan = PlanOf(given);
  plan.with_examples = with_examples;
  Comparison all{pairs};
  RunWatched(nb::none(), [&](const Progress& progress) {
    return Compare(pairs, plan, progress, [&](Comparison run) { all.Add(std::move(run)); });
  });
  nb::list rows, runs, examples;
  for (const CompareRow& row : all.rows) rows.append(ToPython(RowRecord(row)));
  for (RunRecord& run : all.runs) runs.append(RunArgument(RunFields(run)));
  for (auto& [name, count, attack, from, cues, recalled] : all.examples) {
    examples.append(nb::make_tuple(name, count, attack, SideKey(from), ToArray(std::move(cues)),
                                   ToArray(std::move(recalled))));
  }
  return nb::make_tuple(rows, runs, examples);
}

using RowArgument =
    std::map<std::string,
             std::optional<std::variant<bool, int64_t, uint64_t, double, std::string>>>;
using ComparisonArgument = std::tuple<Pairs, SamplingArgument, std::vector<RowArgument>,
                                      std::vector<RunArgument>, std::vector<ExampleArgument>>;

Comparison ComparisonOf(const ComparisonArgument& given) {
  const auto& [pairs, sampling, rows, runs, examples] = given;
  Comparison comparison{.pairs = pairs, .sampling = std::apply(SamplingOf, sampling)};
  for (const RowArgument& row : rows) comparison.rows.push_back(RowOfRecord(Value(row).record()));
  for (const RunArgument& run : runs) RunFields(comparison.runs.emplace_back()) = run;
  for (const auto& [name, count, attack, from, cues, recalled] : examples) {
    comparison.examples.push_back({name, count, attack, SideCalled(from),
                                   Matrix<float>::From(ViewOf(cues)),
                                   Matrix<int8_t>::From(ViewOf(recalled))});
  }
  return comparison;
}

// The page, the text, and the name, caption and SVG of each figure.
nb::tuple ReportOfRows(const ComparisonArgument& comparison, const std::string& call) {
  const Report report = ComparisonReport(ComparisonOf(comparison), call);
  const auto figures = Mapped(ReportFigures(report), [](const Report::Figure& figure) {
    return nb::make_tuple(figure.name, figure.caption, figure.svg);
  });
  return nb::make_tuple(ReportHtml(report), ReportText(report), figures);
}

// Records what a user's rule was given, and what it found.
Model WithTraining(const Model& model, std::map<std::string, std::string> options,
                   std::map<std::string, std::vector<double>> history) {
  Provenance provenance = model.provenance();
  provenance.options.merge(options);
  provenance.summary.history = std::move(history);
  return model.WithProvenance(std::move(provenance));
}

}  // namespace

void BindStudies(nb::module_& module) {
  const auto any = nb::arg();
  module.def("evaluate", EvaluateModel, any, nb::arg().none(), any, any, any, any,
             nb::arg().none());
  module.def("evaluate_cues", EvaluateGivenCues, any, nb::arg().none(), any, any, any, any, any,
             nb::arg().none());
  module.def("damaged_cues", DamageCues, any, any, any, any, nb::arg().none());
  module.def("energies", [](const Model& model, const std::map<std::string, CueSet>& given) {
    Cues states;
    for (const auto& [side, cues] : given) states[SideCalled(side)] = cues;
    return ToArray(
        RunWatched(nb::none(), [&](const Progress&) { return Energies(model.memory(), states); }));
  });
  module.def("with_training", WithTraining);
  module.def("parse_method", ParsedMethod);
  module.def("sweep_method", SweptMethods);
  module.def("needs_bits", [](const MethodArgument& given) { return NeedsBits(MethodOf(given)); });
  module.def("sweep_attack", SweepAttack);
  module.def("sweep_function", SweptFunction);
  module.def("standard_methods", [](const Pairs& pairs, size_t count) {
    return nb::make_tuple(Mapped(StandardMethods(pairs, count), &ComparedMethod::name),
                          StandardMethodsWarning(pairs, count));
  });
  module.def("sample_pairs",
             [](const Pairs& pairs, const SamplingArgument& sampling, size_t count, uint64_t seed) {
               return SamplePairs(pairs, std::apply(SamplingOf, sampling), count, seed);
             });
  module.def("plan", PlannedRuns);
  module.def("compare", CompareMethods);
  module.def("comparison_part", [](const ComparisonArgument& comparison, std::string_view key) {
    return ToPython(ComparisonRecord(ComparisonOf(comparison))[key]);
  });
  module.def("report", ReportOfRows);
  module.def("write_file", [](const std::filesystem::path& path, std::string_view text) {
    AtomicFile file(path);
    file.Write(text);
    file.Commit();
  });
}

}  // namespace robam::python
