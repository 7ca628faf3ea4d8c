// Making, keeping and looking into models.
#include "bindings.h"
#include "model/model_file.h"
#include "robam/deep_memory.h"
#include "robam/edit.h"
#include "robam/import.h"
#include "robam/matrix_memory.h"
#include "robam/media/export.h"
#include "robam/media/weight_files.h"

namespace robam::python {
namespace {

// A pickle holds what the model file does, and is checked in the same way.
using TensorState = std::tuple<std::string, std::vector<size_t>, nb::bytes>;
using ModelState =
    std::pair<std::map<std::string, std::string>, std::map<std::string, TensorState>>;

ModelState StateOfModel(const Model& model) {
  const Safetensors contents = EncodeModel(model);
  ModelState state{contents.metadata, {}};
  for (const auto& [name, tensor] : contents.tensors) {
    state.second[name] = {tensor.dtype, tensor.shape,
                          nb::bytes(tensor.bytes.data(), tensor.bytes.size())};
  }
  return state;
}

void RestoreModel(Model& self, const ModelState& state) {
  Safetensors contents{.metadata = state.first};
  for (const auto& [name, tensor] : state.second) {
    const auto& [dtype, shape, bytes] = tensor;
    const auto* begin = static_cast<const std::byte*>(bytes.data());
    contents.tensors[name] = {dtype, shape, {begin, begin + bytes.size()}};
  }
  new (&self) Model(DecodeModel(contents, "the pickle"));
}

nb::list WeightsFrom(nb::pointer_and_handle<Model> self, std::string_view from) {
  nb::list layers;
  if (const auto* matrix = dynamic_cast<const MatrixMemory*>(&self.p->memory())) {
    layers.append(Borrow(matrix->weights(SideCalled(from)), self.h));
  } else if (const auto* deep = dynamic_cast<const DeepMemory*>(&self.p->memory())) {
    for (const auto& layer : deep->layers(SideCalled(from))) layers.append(Borrow(layer, self.h));
  }
  return layers;
}

nb::object ThresholdsOn(const Model& model, std::string_view name) {
  const Side side = SideCalled(name);
  const auto* matrix = dynamic_cast<const MatrixMemory*>(&model.memory());
  auto thresholds = matrix != nullptr ? matrix->parts().thresholds[side] : std::vector<double>();
  thresholds.resize(model.pairs().width(side));
  return ToArray(std::move(thresholds));
}

nb::dict SummaryOf(const Model& model) {
  const Summary& summary = model.provenance().summary;
  nb::dict result, history;
  for (const auto& [name, fact] : summary.facts) result[name.c_str()] = fact;
  for (const auto& [name, curve] : summary.history) history[name.c_str()] = ToArray(curve);
  if (!summary.stop_reason.empty()) result["stop_reason"] = summary.stop_reason;
  if (!summary.pair_weights.empty()) result["pair_weights"] = ToArray(summary.pair_weights);
  result["notes"] = summary.notes;
  result["history"] = history;
  return result;
}

Model TrainModel(const Pairs& pairs, const std::string& method, const nb::dict& options,
                 uint64_t seed, nb::handle callback) {
  const TrainOptions training{method, SettingsOf(options), seed};
  return RunWatched(callback,
                    [&](const Progress& progress) { return Train(pairs, training, progress); });
}

// Each array comes as its name, its values, and whether it had fewer than two axes. `seed` is that
// of the rule which made them.
Model ImportModel(const Pairs& pairs,
                  const std::vector<std::tuple<std::string, MatrixArgument<double>, bool>>& given,
                  const std::vector<std::filesystem::path>& files, const nb::dict& options,
                  uint64_t seed) {
  const Settings settings = SettingsOf(options);
  return RunWatched(nb::none(), [&](const Progress& progress) {
    std::vector<NamedWeights> arrays = ReadWeightFiles({files.begin(), files.end()});
    for (const auto& [name, values, is_vector] : given) {
      arrays.push_back({name, Matrix<double>::From(ViewOf(values)), is_vector});
    }
    const Model model = Import(pairs, std::move(arrays), settings, progress);
    Provenance provenance = model.provenance();
    provenance.seed = seed;
    return Model(pairs, model.shared_memory(), std::move(provenance), model.certificate());
  });
}

// Method, settings, seed, and whether to start from scratch.
using EditArgument = std::tuple<std::optional<std::string>, nb::dict, uint64_t, bool>;

EditOptions EditOptionsOf(const EditArgument& given) {
  const auto& [method, settings, seed, from_scratch] = given;
  return {.method = method,
          .settings = SettingsOf(settings),
          .seed = seed,
          .from_scratch = from_scratch};
}

Model AddToModel(const Model& model, const Pairs& more, const EditArgument& given,
                 nb::handle callback) {
  const EditOptions options = EditOptionsOf(given);
  return RunWatched(
      callback, [&](const Progress& progress) { return AddPairs(model, more, options, progress); });
}

Model RemoveFromModel(const Model& model, const std::vector<size_t>& indices,
                      const EditArgument& given, nb::handle callback) {
  const EditOptions options = EditOptionsOf(given);
  return RunWatched(callback, [&](const Progress& progress) {
    return RemovePairs(model, indices, options, progress);
  });
}

}  // namespace

void BindModels(nb::module_& module) {
  const auto without_gil = nb::call_guard<nb::gil_scoped_release>();
  nb::class_<Model>(module, "Model")
      .def_prop_ro("pairs", [](const Model& self) { return self.pairs(); })
      .def_prop_ro("kind", [](const Model& self) { return KindName(self.memory().kind()); })
      .def_prop_ro("method", [](const Model& self) { return self.provenance().method; })
      .def_prop_ro("options", [](const Model& self) { return self.provenance().options; })
      .def_prop_ro("seed", [](const Model& self) { return self.provenance().seed; })
      .def("flips",
           [](const Model& self, std::string_view from) {
             return ToArray(self.certificate().from[SideCalled(from)].flips);
           })
      .def("summary", SummaryOf)
      .def("weights", WeightsFrom)
      .def("thresholds", ThresholdsOn)
      .def("save", SaveModel, without_gil)
      .def("__getstate__", StateOfModel)
      .def("__setstate__", RestoreModel);

  module.def("load", LoadModel, without_gil);
  module.def("train", TrainModel, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("import_weights", ImportModel);
  module.def("add_pairs", AddToModel, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("remove_pairs", RemoveFromModel, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("export", [](const Model& model, const std::filesystem::path& folder) {
    return RunWatched(nb::none(),
                      [&](const Progress& progress) { return Export(model, folder, progress); });
  });
  module.def("pairs_called", PairsCalled);
}

}  // namespace robam::python
