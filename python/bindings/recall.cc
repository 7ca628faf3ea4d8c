// Recall and certificates.
#include <algorithm>
#include <cmath>
#include <functional>

#include "bindings.h"
#include "robam/calibrate.h"
#include "robam/classify.h"
#include "robam/media/results.h"
#include "robam/objective.h"
#include "robam/witness.h"

namespace robam::python {
namespace {

int64_t PairOrNone(std::optional<size_t> pair) { return pair ? int64_t(*pair) : -1; }

// An array for each member of RecallResult, which is far quicker than a record for each cue.
nb::dict RecallColumns(const RecalledBatch& batch, size_t top) {
  const std::vector<RecallResult>& results = batch.recalled.results;
  const auto column = [&](auto value_of) {
    std::vector<std::decay_t<std::invoke_result_t<decltype(value_of), const RecallResult&>>> values(
        results.size());
    std::ranges::transform(results, values.begin(), std::identity(), value_of);
    return ToArray(std::move(values));
  };
  nb::dict columns;
  columns["outcome"] = column([](auto& r) { return static_cast<int>(r.outcome); });
  columns["index"] = column([](auto& r) { return PairOrNone(r.index); });
  columns["nearest"] = column([](auto& r) { return PairOrNone(r.nearest); });
  columns["runner_up"] = column([](auto& r) { return PairOrNone(r.runner_up); });
  columns["distance"] = column(&RecallResult::distance);
  columns["gap"] = column([](auto& r) { return r.runner_up ? r.gap : std::nan(""); });
  columns["doubt"] = column(&RecallResult::doubt);
  columns["scale"] = column(&RecallResult::scale);
  columns["degrees"] = column(&RecallResult::degrees);
  columns["rounds"] = column(&RecallResult::rounds);
  columns["guaranteed"] = column([](auto& r) { return static_cast<uint8_t>(r.guaranteed); });
  columns["turns"] = column([](auto& r) { return r.pose.turns; });
  Matrix<int> shifts(results.size(), 2);
  for (size_t row = 0; const RecallResult& result : results) {
    shifts(row, 0) = result.pose.down;
    shifts(row++, 1) = result.pose.right;
  }
  columns["shift"] = ToArray(std::move(shifts));
  Matrix<int64_t> indices(results.size(), std::min(top, batch.pairs.size()), -1);
  Matrix<double> distances(indices.rows(), indices.cols(), HUGE_VAL);
  for (size_t row = 0; top > 0 && row < results.size(); ++row) {
    for (size_t rank = 0; const Neighbour& neighbour : results[row].neighbours) {
      indices(row, rank) = static_cast<int64_t>(neighbour.index);
      distances(row, rank++) = neighbour.distance;
    }
  }
  columns["top_index"] = ToArray(std::move(indices));
  columns["top_distance"] = ToArray(std::move(distances));
  return columns;
}

// Bits, or for grey levels and text their symbols.
nb::object StatesOf(const Answers& answers) {
  if (Cells(answers.pairs, answers.side).has_symbols())
    return ToArray(RunWatched(nb::none(), [&](const Progress&) { return answers.Symbols(); }));
  return ToArray(RunWatched(nb::none(), [&](const Progress&) { return answers.Bits(); }));
}

RecalledBatch RecallCues(const Model& model, const CueSet* a, const CueSet* b,
                         const nb::dict& settings, std::vector<std::string> names,
                         nb::handle callback) {
  const RecallOptions options = RecallOptionsOf(SettingsOf(settings));
  const Cues cues{a != nullptr ? *a : CueSet(), b != nullptr ? *b : CueSet()};
  return RunWatched(callback, [&](const Progress& progress) {
    return RecallBatch(model, cues, options, std::move(names), progress);
  });
}

Answers PredictGiven(const Model& model, const SourceArgument& given, const nb::dict& settings,
                     const nb::dict& reading, nb::handle callback) {
  const RecallOptions options = RecallOptionsOf(SettingsOf(settings));
  PatternSource source = PatternSourceOf(given);
  const Settings how_to_read = SettingsOf(reading);
  std::vector<std::string> warnings;
  Answers answers = RunWatched(callback, [&](const Progress& progress) {
    CueReader reader(std::move(source), model.pairs(), Side::kA, how_to_read, progress);
    warnings = reader.warnings();
    return PredictInBatches(model, reader, options, progress);
  });
  WarnOfReading(warnings);
  return answers;
}

nb::object PairsOf(const Answers& answers) {
  std::vector<int64_t> pairs(answers.size());
  std::ranges::transform(answers.stored, pairs.begin(), PairOrNone);
  return ToArray(std::move(pairs));
}

nb::object RightOf(const Answers& answers,
                   const std::variant<CueSet, std::vector<std::string>>& truths) {
  const std::vector<bool> right =
      std::visit([&](const auto& wanted) { return RightAnswers(answers, wanted); }, truths);
  return ToArray(std::vector<uint8_t>(right.begin(), right.end()));
}

Model CalibrateModel(const Model& model, const CueSet* a, const CueSet* b, const nb::dict& given,
                     nb::handle callback) {
  const Options options("calibrate", {StrangersOption()}, SettingsOf(given));
  std::optional<double> share;
  if (options.Has("strangers")) share = options.Real("strangers");
  return RunWatched(callback, [&](const Progress& progress) {
    return Calibrate(model, {a != nullptr ? *a : CueSet(), b != nullptr ? *b : CueSet()}, share,
                     progress);
  });
}

nb::object FieldOfCues(const Model& model, std::string_view from,
                       const MatrixArgument<float>& cues) {
  return ToArray(RunWatched(nb::none(), [&](const Progress&) {
    return model.memory().Field(SideCalled(from), ViewOf(cues));
  }));
}

nb::object CertifyModel(const Model& model, const nb::dict& options, nb::handle callback) {
  const Settings settings = SettingsOf(options);
  return ToPython(RunWatched(callback, [&](const Progress& progress) {
    return CertificateRecord(model, settings, progress);
  }));
}

nb::object WitnessOf(const Model& model, size_t pair, std::string_view from) {
  const std::optional<Witness> witness = RunWatched(
      nb::none(), [&](const Progress&) { return FindWitness(model, pair, SideCalled(from)); });
  if (!witness) return nb::none();
  return nb::make_tuple(ToArray(witness->cue), witness->flipped, witness->wrong_bits);
}

nb::tuple ObjectiveOf(const Model& model, std::optional<double> budget, nb::handle callback) {
  const Objective objective = RunWatched(callback, [&](const Progress& progress) {
    return CountObjective(model.memory(), model.pairs(), budget.value_or(kDefaultCountBudget),
                          progress);
  });
  return nb::make_tuple(objective.value, objective.violations, objective.penalties);
}

}  // namespace

void BindRecall(nb::module_& module) {
  module.def("outcomes", [] {
    std::vector<std::string_view> names;
    for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
      names.push_back(OutcomeName(Outcome(outcome)));
    }
    return names;
  });
  nb::class_<RecalledBatch>(module, "RecalledBatch")
      .def("__len__", &RecalledBatch::size)
      .def("__getitem__",
           [](const RecalledBatch& self, size_t cue) { return ToPython(self.RecordOf(cue)); })
      .def("neighbours",
           [](const RecalledBatch& self, size_t cue) { return ToPython(self.NeighboursOf(cue)); })
      .def("columns", RecallColumns)
      .def("states", [](const RecalledBatch& self, std::string_view side) {
        return StatesOf(self.recalled.On(self.pairs, SideCalled(side)));
      });
  nb::class_<Answers>(module, "Answers")
      .def("pairs", PairsOf)
      .def("states", StatesOf)
      .def("right", RightOf);
  module.def("recall", RecallCues, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg().none());
  module.def("predict", PredictGiven, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("calibrate", CalibrateModel, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
             nb::arg().none());
  module.def("strangers", [](const Model& model) {
    return ToPython(RunWatched(
        nb::none(), [&](const Progress& progress) { return StrangersRecord(model, progress); }));
  });
  module.def("field", FieldOfCues);
  module.def("certify", CertifyModel, nb::arg(), nb::arg(), nb::arg().none());
  module.def("witness", WitnessOf);
  module.def("objective", ObjectiveOf, nb::arg(), nb::arg().none(), nb::arg().none());
}

}  // namespace robam::python
