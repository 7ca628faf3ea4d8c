// Adding and removing pairs, and the lock on a model's file.
#include "bindings.h"
#include "robam/edit.h"
#include "robam/model_lock.h"

namespace robam::python {
namespace {

// Method, settings, seed, whether to start from scratch, and whether to start warm.
using EditTuple = std::tuple<std::optional<std::string>, nb::dict, uint64_t, bool, bool>;

EditOptions OptionsOfEdit(const EditTuple& given) {
  const auto& [method, settings, seed, from_scratch, warm_start] = given;
  return {method, SettingsOf(settings), seed, from_scratch, warm_start};
}

Model WithPairsAdded(const Model& model, const Pairs& more, const EditTuple& given,
                     nb::handle callback) {
  const EditOptions options = OptionsOfEdit(given);
  return RunWatched(
      callback, [&](const Progress& progress) { return AddPairs(model, more, options, progress); });
}

Model WithPairsRemoved(const Model& model, const std::vector<size_t>& indices,
                       const EditTuple& given, nb::handle callback) {
  const EditOptions options = OptionsOfEdit(given);
  return RunWatched(callback, [&](const Progress& progress) {
    return RemovePairs(model, indices, options, progress);
  });
}

std::shared_ptr<ModelLock> LockModel(const std::filesystem::path& path) {
  return RunWatched(nb::none(), [&](const Progress& progress) {
    return std::make_shared<ModelLock>(path, progress);
  });
}

}  // namespace

void BindEdits(nb::module_& module) {
  module.def("add_pairs", WithPairsAdded, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("remove_pairs", WithPairsRemoved, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  nb::class_<ModelLock>(module, "ModelLock").def("release", &ModelLock::Release);
  module.def("lock_model", LockModel);
}

}  // namespace robam::python
