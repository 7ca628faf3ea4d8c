// The library's part of robam.Classifier.
#include "robam/classifier.h"

#include "bindings.h"
#include "robam/support/lists.h"

namespace robam::python {
namespace {

// The coding, the levels, the samples to keep, and how many are overruled.
nb::tuple PlanGivenSamples(const SourceArgument& given, const std::vector<int64_t>& classes,
                           const nb::dict& scale) {
  const Source samples = PatternSourceOf(given).values.value();
  const Settings settings = SettingsOf(scale);
  ClassifierPlan plan = RunWatched(nb::none(), [&](const Progress& progress) {
    return PlanClassifier(samples, classes, settings, progress);
  });
  return nb::make_tuple(plan.coding, plan.levels, ToArray(std::move(plan.kept)), plan.overruled);
}

// For each sample a pair that has its class, or -1.
nb::object ClassifyGivenSamples(const Model& model, const SourceArgument& given,
                                const nb::dict& settings) {
  const Source samples = PatternSourceOf(given).values.value();
  const RecallOptions options = RecallOptionsOf(SettingsOf(settings));
  const auto chosen = RunWatched(nb::none(), [&](const Progress& progress) {
    return ClassifySamples(model, samples, options, progress);
  });
  return ToArray(Mapped(chosen, [](const auto& pair) { return pair ? int64_t(*pair) : -1; }));
}

}  // namespace

void BindClassifier(nb::module_& module) {
  module.def("plan_classifier", PlanGivenSamples);
  module.def("classify_samples", ClassifyGivenSamples);
}

}  // namespace robam::python
