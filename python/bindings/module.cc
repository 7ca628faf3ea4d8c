// The module itself: errors, and the tables of methods, attacks and options.
#include <system_error>

#include "bindings.h"
#include "robam/compare.h"
#include "robam/media/builtin.h"
#include "robam/support/flags.h"
#include "robam/support/lists.h"
#include "robam/train.h"

namespace robam::python {
namespace {

nb::object Message(const std::exception& error) {
  return nb::bytes(error.what()).attr("decode")("utf-8", "backslashreplace");
}

void TranslateError(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, Message(error).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), Message(error)).ptr());
  }
}

auto SpecList(const std::vector<OptionSpec>& specs) {
  constexpr const char* kTypeNames[] = {"flag",  "integer", "real",  "integers",
                                        "reals", "text",    "table", "model"};
  return Mapped(specs, [&](const OptionSpec& spec) {
    return nb::make_tuple(spec.name, kTypeNames[static_cast<int>(spec.type)], spec.help,
                          spec.default_value, spec.choices);
  });
}

auto MethodTable() {
  return Mapped(Methods(), [](const Method& method) {
    return nb::make_tuple(method.name, KindName(method.kind), method.help,
                          SpecList(method.options));
  });
}

auto AttackTable() {
  return Mapped(ListAttacks(), [](const AttackInfo& attack) {
    return nb::make_tuple(attack.name, attack.help, SpecList(attack.options));
  });
}

nb::dict BuiltinTable() {
  nb::dict table;
  for (const auto& [name, description] : ListBuiltinPairs()) table[nb::cast(name)] = description;
  return table;
}

}  // namespace
}  // namespace robam::python

NB_MODULE(_core, module) {
  using namespace robam::python;
  // Worker processes and daemon threads may well exit while they hold a model.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(TranslateError);
  robam::SetFlagSpelling(FlagAsKeyword);
  Py_AtExit(StopWorkAtExit);
  module.def("version", robam::Version);
  module.def("set_threads", robam::SetThreads);
  module.def("threads", robam::Threads);
  module.def("methods", MethodTable);
  module.def("attacks", AttackTable);
  module.def("builtin_pairs", BuiltinTable);
  module.def("options_of_recall", [] { return SpecList(robam::RecallOptionSpecs()); });
  module.def("options_of_evaluate", [] { return SpecList(robam::EvaluateOptionSpecs()); });
  module.def("options_of_compare", [] { return SpecList(robam::ScoringOptionSpecs()); });
  BindPatterns(module);
  BindModels(module);
  BindEdits(module);
  BindRecall(module);
  BindStudies(module);
  BindClassifier(module);
}
