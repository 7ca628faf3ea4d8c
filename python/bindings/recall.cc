// Recall and certificates.
#include <cmath>
#include <functional>

#include "bindings.h"
#include "robam/evaluate.h"
#include "robam/objective.h"
#include "robam/witness.h"

namespace robam::python {
namespace {

nb::list TraceList(const std::vector<HalfStep>& trace) {
  nb::list steps;
  for (const auto& [round, updated, field, state, energy] : trace) {
    steps.append(nb::make_tuple(round, SideKey(updated), ToArray(field), ToArray(state), energy));
  }
  return steps;
}

// One array for each member of RecallResult.
nb::dict RecallColumns(Recalled recalled, const RecallOptions& options) {
  const auto column = [&](auto value_of) {
    std::vector<std::decay_t<std::invoke_result_t<decltype(value_of), const RecallResult&>>> values;
    values.reserve(recalled.results.size());
    for (const RecallResult& result : recalled.results)
      values.push_back(std::invoke(value_of, result));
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
  Matrix<int> shifts(recalled.results.size(), 2);
  std::vector<int64_t> indices;
  std::vector<double> distances;
  for (size_t row = 0; const RecallResult& result : recalled.results) {
    shifts(row, 0) = result.pose.down;
    shifts(row++, 1) = result.pose.right;
    for (const auto& [index, distance] : result.neighbours) {
      indices.push_back(index);
      distances.push_back(distance);
    }
  }
  columns["shift"] = ToArray(std::move(shifts));
  columns["turns"] = column([](auto& r) { return r.pose.turns; });
  columns["_neighbours"] = nb::none();
  if (options.top || options.within) {
    columns["_neighbours"] =
        nb::make_tuple(column([](auto& r) { return int64_t(r.neighbours.size()); }),
                       ToArray(std::move(indices)), ToArray(std::move(distances)));
  }
  columns["bits_a"] = ToArray(std::move(recalled.states.a));
  columns["bits_b"] = ToArray(std::move(recalled.states.b));
  nb::list traces;
  if (options.trace) {
    for (const RecallResult& result : recalled.results) traces.append(TraceList(result.trace));
  }
  columns["trace"] = traces;
  return columns;
}

nb::dict RecallCues(const Model& model, const std::optional<MatrixArgument<float>>& a,
                    const std::optional<MatrixArgument<float>>& b, const nb::dict& settings,
                    bool trace, nb::handle callback) {
  RecallOptions options = RecallOptionsOf(settings);
  options.trace = trace;
  Cues cues;
  if (a) cues.a = ViewOf(*a);
  if (b) cues.b = ViewOf(*b);
  return RecallColumns(
      RunWatched(callback,
                 [&](const Progress& progress) { return Recall(model, cues, options, progress); }),
      options);
}

nb::object FieldOfCues(const Model& model, std::string_view from,
                       const MatrixArgument<float>& cues) {
  return ToArray(RunWatched(nb::none(), [&](const Progress&) {
    return model.memory().Field(SideCalled(from), ViewOf(cues));
  }));
}

nb::dict CertifySide(const Model& model, Side from, bool attack, nb::handle callback) {
  const auto& [flips, eps] = model.certificate().from[from];
  const Ceiling ceiling = RunWatched(callback, [&](const Progress& progress) {
    return FindCeiling(model.pairs(), from, progress);
  });
  nb::dict side;
  side["flips"] = ToArray(flips);
  side["eps"] = eps.empty() ? nb::none() : ToArray(eps);
  side["lookup_flips"] = ToArray(ceiling.lookup_flips);
  side["ceiling"] = ceiling.flips;
  side["closest_pairs"] = ceiling.closest;
  if (attack) {
    const BreakingPoints breaks = RunWatched(
        callback, [&](const Progress& progress) { return SmallestBreaks(model, from, progress); });
    side["broken_at_flips"] = ToArray(breaks.flips);
    side["broken_at_eps"] = ToArray(breaks.eps);
  }
  return side;
}

nb::dict CertifyModel(const Model& model, bool attack, nb::handle callback) {
  const Certificate& certificate =
      *RunWatched(callback, [&](const Progress& progress) { return &model.certificate(progress); });
  nb::dict result;
  result["exact"] = certificate.exact;
  result["guaranteed_flips"] = certificate.LeastFlips();
  result["well_radius"] = IsTiedMatrix(model.memory()) && certificate.sides.size() == 2
                              ? std::optional(certificate.LeastFlips() + 1)
                              : std::nullopt;
  result["from_b"] = nb::none();
  for (const Side side : certificate.sides) {
    result[side == Side::kA ? "from_a" : "from_b"] = CertifySide(model, side, attack, callback);
  }
  return result;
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
  module.def("recall", RecallCues, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg().none());
  module.def("field", FieldOfCues);
  module.def("certify", CertifyModel, nb::arg(), nb::arg(), nb::arg().none());
  module.def("witness", WitnessOf);
  module.def("objective", ObjectiveOf, nb::arg(), nb::arg().none(), nb::arg().none());
}

}  // namespace robam::python
