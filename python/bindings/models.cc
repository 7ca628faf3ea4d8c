// Making, keeping and looking into models.
#include "bindings.h"
#include "robam/edit.h"
#include "robam/import.h"
#include "robam/media/export.h"
#include "robam/media/results.h"
#include "robam/media/weight_files.h"
#include "robam/support/model_contents.h"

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
                          nb::bytes(tensor.data().data(), tensor.data().size())};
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
  new (&self) Model(DecodeModel(std::move(contents), "the pickle"));
}

nb::list WeightsFrom(nb::pointer_and_handle<Model> self, std::string_view from) {
  nb::list layers;
  for (const MemoryTensor& tensor :
       TensorsUsed(self.p->memory(), MemoryTensor::Role::kWeights, SideCalled(from))) {
    std::visit([&](auto view) { layers.append(Borrow(view, self.h)); }, tensor.values);
  }
  return layers;
}

nb::dict TensorsOf(nb::pointer_and_handle<Model> self) {
  nb::dict tensors;
  for (const MemoryTensor& tensor : self.p->memory().Tensors()) {
    nb::object array = std::visit([&](auto view) { return Borrow(view, self.h); }, tensor.values);
    tensors[tensor.name().c_str()] = array.attr("reshape")(tensor.shape());
  }
  return tensors;
}

nb::object StoredOf(const Model& model) {
  const std::vector<bool> stored =
      RunWatched(nb::none(), [&](const Progress& progress) { return model.stored(progress); });
  return ToArray(std::vector<uint8_t>(stored.begin(), stored.end()));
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
    return model.WithProvenance(std::move(provenance));
  });
}

}  // namespace

void BindModels(nb::module_& module) {
  const auto without_gil = nb::call_guard<WithoutGil>();
  nb::class_<Model>(module, "Model", nb::dynamic_attr())
      .def_prop_ro("pairs", [](const Model& self) { return self.pairs(); })
      .def_prop_ro("kind", [](const Model& self) { return KindName(self.memory().kind()); })
      .def_prop_ro("method", [](const Model& self) { return self.provenance().method; })
      .def_prop_ro("options", [](const Model& self) { return self.provenance().options; })
      .def_prop_ro("seed", [](const Model& self) { return self.provenance().seed; })
      .def_prop_ro("attributes", [](const Model& self) { return self.memory().Attributes(); })
      .def("stored", StoredOf)
      .def("tensors", TensorsOf)
      .def("summary",
           [](const Model& self) { return ToPython(TrainingRecord(self.provenance().summary)); })
      .def("storage_warning",
           [](const Model& self) {
             return RunWatched(nb::none(), [&](const Progress& progress) {
               self.stored(progress);
               return StorageWarning(self);
             });
           })
      .def("weights", WeightsFrom)
      .def("thresholds",
           [](const Model& self, std::string_view side) {
             return ToArray(ThresholdsOn(self.memory(), SideCalled(side)));
           })
      .def("save",
           [](const Model& self, const std::filesystem::path& path) {
             RunWatched(nb::none(), [&](const Progress& progress) {
               SaveModel(self, path, progress);
               return true;
             });
           })
      .def("__getstate__", StateOfModel)
      .def("__setstate__", RestoreModel);

  module.def("load", LoadModel, without_gil);
  module.def("train", TrainModel, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("import_weights", ImportModel);
  module.def("export",
             [](const Model& model, const std::filesystem::path& folder, const nb::dict& options) {
               const Settings settings = SettingsOf(options);
               return RunWatched(nb::none(), [&](const Progress& progress) {
                 return Export(model, folder, progress, settings);
               });
             });
  module.def("pairs_called", PairsCalled);
}

}  // namespace robam::python
