#include "console.h"
#include "core/text.h"
#include "describe_model.h"
#include "report/terminal_text.h"
#include "robam/deep_memory.h"
#include "robam/matrix_memory.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

// A memory's weights or thresholds, under the name that the model file gives them.
struct NamedArray {
  template <typename T>
  NamedArray(std::string array_name, MatrixView<const T> array)
      : name(std::move(array_name)), shape{array.rows(), array.cols()} {
    constexpr size_t kLargestShown = 32;
    if (std::max(array.rows(), array.cols()) <= kLargestShown) values = Matrix<double>::From(array);
  }

  std::string name;
  Shape shape;
  Matrix<double> values;  // Empty if too large to show.
};

std::vector<NamedArray> ArraysOf(const Memory& memory) {
  std::vector<NamedArray> arrays;
  if (const auto* matrix = dynamic_cast<const MatrixMemory*>(&memory)) {
    const auto& [weights, backward, thresholds] = matrix->parts();
    arrays.emplace_back("weights.0", weights.View());
    if (!matrix->tied()) arrays.emplace_back("backward.0", backward.View());
    for (const Side side : kSides) {
      if (thresholds[side].empty()) continue;
      arrays.emplace_back(side == Side::kA ? "threshold_a" : "threshold_b",
                          MatrixView(thresholds[side].data(), 1, thresholds[side].size()));
    }
  } else if (const auto* deep = dynamic_cast<const DeepMemory*>(&memory)) {
    for (size_t k = 0; k < deep->layers().size(); ++k) {
      arrays.emplace_back(fmt::format("weights.{}", k), deep->layers()[k].View());
      if (!deep->tied())
        arrays.emplace_back(fmt::format("backward.{}", k), deep->backward()[k].View());
    }
  }
  return arrays;
}

void PrintArray(const NamedArray& array) {
  Print("{}: {}\n", array.name, ShapeText(array.shape));
  TextTable table(std::vector<std::string>(array.values.cols() + 1, ">"));
  for (size_t row = 0; row < array.values.rows(); ++row) {
    std::vector<std::string> cells = {""};
    for (const double value : array.values.Row(row)) cells.push_back(NumberText(value));
    table.Add(cells);
  }
  PrintText(table.Take());
}

Json InfoJson(const Model& model) {
  Json json = ModelJson(model);
  json["labels"] = model.pairs().labels();
  json["arrays"] = Json::object();
  for (const NamedArray& array : ArraysOf(model.memory())) {
    Json& entry = json["arrays"][array.name] = {{"shape", array.shape}};
    for (size_t row = 0; row < array.values.rows(); ++row) {
      entry["values"].push_back(NumbersJson(array.values.Row(row)));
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
  for (const NamedArray& array : ArraysOf(model.memory())) PrintArray(array);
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
