#include "console.h"
#include "core/text.h"
#include "describe_model.h"
#include "report/terminal_text.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

// Empty if there are too many to show.
Matrix<double> ShownValues(const MemoryTensor& tensor) {
  constexpr size_t kLargestShown = 32;
  return std::ranges::max(tensor.shape()) <= kLargestShown ? tensor.Copy() : Matrix<double>();
}

Shape RowsAndColumns(const MemoryTensor& tensor) {
  return std::visit([](auto view) { return Shape{view.rows(), view.cols()}; }, tensor.values);
}

void PrintArray(const MemoryTensor& array) {
  const Matrix<double> values = ShownValues(array);
  Print("{}: {}\n", array.name(), ShapeText(RowsAndColumns(array)));
  TextTable table(std::vector<std::string>(values.cols() + 1, ">"));
  for (size_t row = 0; row < values.rows(); ++row) {
    std::vector<std::string> cells = {""};
    for (const double value : values.Row(row)) cells.push_back(NumberText(value));
    table.Add(cells);
  }
  PrintText(table.Take());
}

Json InfoJson(const Model& model) {
  Json json = ModelJson(model);
  json["labels"] = model.pairs().labels();
  for (const auto& [key, value] : model.memory().Attributes()) json["attributes"][key] = value;
  json["arrays"] = Json::object();
  for (const MemoryTensor& array : model.memory().Tensors()) {
    Json& entry = json["arrays"][array.name()] = {{"shape", RowsAndColumns(array)}};
    const Matrix<double> values = ShownValues(array);
    for (size_t row = 0; row < values.rows(); ++row) {
      entry["values"].push_back(NumbersJson(values.Row(row)));
    }
  }
  return json;
}

ExitStatus RunInfo(const Invocation& call) {
  const Model model = LoadModel(call.At("MODEL"));
  if (call.json) {
    PrintJson(InfoJson(model));
    return kDone;
  }
  PrintModel(model);
  std::vector<std::string> options;
  for (const auto& [name, value] : model.provenance().options) {
    options.push_back(fmt::format("{}={}", name, value));
  }
  options.push_back(fmt::format("seed={}", model.provenance().seed));
  Print("\noptions: {}\n", Printable(Join(options, " ")));
  if (!model.pairs().labels().empty()) {
    Print("labels: {}\n", Printable(Abridged(model.pairs().labels(), 30)));
  }
  if (const auto unstored = UnstoredLabels(model); !unstored.empty()) {
    Print("not stored: {}\n", Printable(Abridged(unstored, 50)));
  }
  for (const auto& [key, value] : model.memory().Attributes()) Print("{}: {}\n", key, value);
  for (const MemoryTensor& array : model.memory().Tensors()) PrintArray(array);
  return kDone;
}

}  // namespace

Command InfoCommand() {
  return {.name = "info",
          .summary = "Show how a model was made, and its weights if they are few",
          .positionals = {ModelArgument()},
          .examples = {"robam info model.safetensors"},
          .run = RunInfo};
}

}  // namespace robam::cli
