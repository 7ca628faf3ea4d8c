// Recall and certificates.
#include <algorithm>
#include <cmath>
#include <functional>

#include "bindings.h"
#include "robam/classify.h"
#include "robam/media/results.h"
#include "robam/objective.h"
#include "robam/witness.h"

namespace robam::python {
namespace {

// An array for each member of RecallResult, which is far quicker than a record for each cue.
nb::dict RecallColumns(nb::pointer_and_handle<RecalledBatch> self) {
  auto& [results, states] = self.p->recalled;
  const auto column = [&results = results](auto value_of) {
    std::vector<std::decay_t<std::invoke_result_t<decltype(value_of), const RecallResult&>>> values(
        results.size());
    std::ranges::transform(results, values.begin(), std::identity(), value_of);
    return ToArray(std::move(values));
  };
  const auto pair_or_none = [](std::optional<size_t> pair) { return pair ? int64_t(*pair) : -1; };
  nb::dict columns;
  columns["outcome"] = column([](auto& r) { return static_cast<int>(r.outcome); });
  columns["index"] = column([&](auto& r) { return pair_or_none(r.index); });
  columns["nearest"] = column([&](auto& r) { return pair_or_none(r.nearest); });
  columns["runner_up"] = column([&](auto& r) { return pair_or_none(r.runner_up); });
  columns["distance"] = column(&RecallResult::distance);
  columns["gap"] = column([](auto& r) { return r.runner_up ? r.gap : std::nan(""); });
  columns["rounds"] = column(&RecallResult::rounds);
  columns["guaranteed"] = column([](auto& r) { return static_cast<uint8_t>(r.guaranteed); });
  columns["turns"] = column([](auto& r) { return r.pose.turns; });
  Matrix<int> shifts(results.size(), 2);
  for (size_t row = 0; const RecallResult& result : results) {
    shifts(row, 0) = result.pose.down;
    shifts(row++, 1) = result.pose.right;
  }
  columns["shift"] = ToArray(std::move(shifts));
  for (const Side side : kSides) {
    const auto give = [&]<typename T>(Matrix<T>& rows) {
      columns[("bits_" + SideKey(side)).c_str()] =
          nb::ndarray<nb::numpy, T>(rows.data(), {rows.rows(), rows.cols()}, self.h);
    };
    self.p->symbols[side].empty() ? give(states[side]) : give(self.p->symbols[side]);
  }
  return columns;
}

RecalledBatch RecallCues(const Model& model, const std::optional<MatrixArgument<float>>& a,
                         const std::optional<MatrixArgument<float>>& b, const nb::dict& settings,
                         std::vector<std::string> names, nb::handle callback) {
  const RecallOptions options = RecallOptionsOf(SettingsOf(settings));
  Cues cues;
  if (a) cues.a = ViewOf(*a);
  if (b) cues.b = ViewOf(*b);
  return RunWatched(callback, [&](const Progress& progress) {
    return RecallCompactly(model, cues, options, std::move(names), progress);
  });
}

// Side B for each cue, which only max-distance refuses.
nb::object PredictedStates(const Model& model, const MatrixArgument<float>& cues,
                           const nb::dict& settings, nb::handle callback) {
  RecallOptions options = RecallOptionsOf(SettingsOf(settings));
  const Patterns& b = model.pairs().patterns(Side::kB);
  if (b.coding.medium == Coding::Medium::kLabels) {
    const auto chosen = RunWatched(callback, [&](const Progress& progress) {
      return Classify(model, ViewOf(cues), options, progress);
    });
    Matrix<int8_t> codes(chosen.size(), b.bits.cols());
    for (size_t cue = 0; cue < chosen.size(); ++cue) {
      if (const auto pair = chosen[cue]) std::ranges::copy(b.bits.Row(*pair), &codes(cue, 0));
    }
    return ToArray(std::move(codes));
  }
  options.keep_refused_states = !options.max_distance;
  RecalledBatch batch = RunWatched(callback, [&](const Progress& progress) {
    return RecallCompactly(model, {.a = ViewOf(cues)}, options, {}, progress);
  });
  return batch.symbols.b.empty() ? ToArray(std::move(batch.recalled.states.b))
                                 : ToArray(std::move(batch.symbols.b));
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
      .def("columns", RecallColumns);
  module.def("recall", RecallCues, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg().none());
  module.def("predict", PredictedStates, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("field", FieldOfCues);
  module.def("certify", CertifyModel, nb::arg(), nb::arg(), nb::arg().none());
  module.def("witness", WitnessOf);
  module.def("objective", ObjectiveOf, nb::arg(), nb::arg().none(), nb::arg().none());
}

}  // namespace robam::python
