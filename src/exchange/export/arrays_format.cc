// Weights, thresholds and test vectors, each as .npy and as CSV.
#include <algorithm>
#include <bit>
#include <cmath>

#include "exchange/export/export_format.h"
#include "exchange/export/export_vectors.h"
#include "robam/media/matrix_files.h"

namespace robam {
namespace {

std::string_view SmallestExactDtype(const Matrix<double>& matrix) {
  double largest = 0;
  bool whole = true, single = true;
  for (const double value : matrix.values()) {
    largest = std::max(largest, std::abs(value));
    whole = whole && value == std::trunc(value);
    single = single && value == static_cast<float>(value);
  }
  if (!whole || largest >= 0x1p63) return single ? "float32" : "float64";
  return largest < 0x1p7    ? "int8"
         : largest < 0x1p15 ? "int16"
         : largest < 0x1p31 ? "int32"
                            : "int64";
}

void AddArray(ExportFolder& folder, const std::string& name, const Matrix<double>& values) {
  WriteNpy(folder.Add(name + ".npy"), values, SmallestExactDtype(values));
  WriteCsv(folder.Add(name + ".csv"), values);
}

template <typename Function>
Matrix<double> WithEachValue(Matrix<double> matrix, const Function& function) {
  for (double& value : matrix.values()) value = function(value);
  return matrix;
}

// A crossbar holds a signed weight as the difference of two conductances.
Manifest ExportWeights(const std::string& name, const Matrix<double>& weights,
                       ExportFolder& folder) {
  AddArray(folder, name, weights);
  AddArray(folder, name + "_positive",
           WithEachValue(weights, [](double w) { return w > 0 ? w : 0; }));
  AddArray(folder, name + "_negative",
           WithEachValue(weights, [](double w) { return w < 0 ? -w : 0; }));
  const auto [least, most] = std::ranges::minmax(weights.values());
  return {{"name", name},
          {"shape", {weights.rows(), weights.cols()}},
          {"largest_weight", std::max(std::abs(least), std::abs(most))}};
}

// Writes the thresholds of the side across from `from`, and returns the sizes of its fields.
//
// With a cue of x in {0, 1} in place of 2 x - 1, the field is 2 x M - sum(M) - threshold. So x M is
// to be compared with (sum(M) + threshold) / 2.
Manifest ExportThresholds(const Memory& memory, Side from, bool whole_weights,
                          ExportFolder& folder) {
  const Side far = Opposite(from);
  const size_t bits = memory.width(far);
  const Matrix<double> weights = TensorsUsed(memory, MemoryTensor::Role::kWeights, from)[0].Copy();
  std::vector<double> positive(bits), negative(bits);
  for (size_t j = 0; j < weights.rows(); ++j) {
    for (size_t k = 0; k < weights.cols(); ++k) {
      (weights(j, k) > 0 ? positive : negative)[from == Side::kA ? k : j] +=
          std::abs(weights(j, k));
    }
  }
  std::vector<double> thresholds = ThresholdsOn(memory, far), binary(bits);
  double largest = 0, largest_net = 0, largest_binary = 0;
  for (size_t k = 0; k < bits; ++k) {
    binary[k] = (positive[k] - negative[k] + thresholds[k]) / 2;
    largest = std::max(largest, positive[k] + negative[k]);
    largest_net = std::max(largest_net, positive[k] + negative[k] + std::abs(thresholds[k]));
    largest_binary = std::max({largest_binary, positive[k], negative[k]});
  }
  AddArray(folder, "threshold_" + SideKey(far), {1, bits, thresholds});
  AddArray(folder, "binary_threshold_" + SideKey(far), {1, bits, binary});

  Manifest sizes = {{"largest_field", largest},
                    {"largest_field_with_threshold", largest_net},
                    {"largest_binary_field", largest_binary}};
  if (whole_weights) {
    sizes["accumulator_bits"] = std::bit_width(static_cast<uint64_t>(std::ceil(largest_net))) + 1;
  }
  return sizes;
}

Manifest ExportTestVectors(const Model& model, Side from, ExportFolder& folder) {
  const TestCues tests = MakeTestCues(model, from);
  const Matrix<double> fields = model.memory().Field(from, tests.cues);
  const std::string prefix = "test_from_" + SideKey(from);
  AddArray(folder, prefix + "_cues", Matrix<double>::From(tests.cues));
  AddArray(folder, prefix + "_fields", fields);
  AddArray(folder, prefix + "_outputs",
           WithEachValue(fields, [](double field) { return (field > 0) - (field < 0); }));
  return {{"pair", tests.pairs}, {"flips", tests.flips}};
}

void WriteArrays(const Model& model, const Settings& /*settings*/, ExportFolder& folder,
                 Manifest& manifest, const Progress& progress) {
  const Memory& memory = model.memory();
  const bool linear = memory.traits().linear;
  bool whole = linear;  // Whether fields are summed in whole numbers.
  const std::vector<MemoryTensor> tensors = memory.Tensors();
  for (size_t done = 0; done < tensors.size(); ++done) {
    progress.Step("exporting", done, tensors.size());
    const Matrix<double> values = tensors[done].Copy();
    std::string name = tensors[done].name();
    std::ranges::replace(name, '.', '_');
    if (tensors[done].role == MemoryTensor::Role::kWeights) {
      whole = whole && values == WithEachValue(values, [](double w) { return std::trunc(w); });
      manifest["matrices"].push_back(
          ExportWeights(linear ? name.substr(0, name.rfind('_')) : name, values, folder));
    } else if (!linear) {
      AddArray(folder, name, values);
    }
  }
  manifest["whole_weights"] = whole;
  for (const Side from : kSides) {
    Manifest direction = linear ? ExportThresholds(memory, from, whole, folder) : Manifest();
    direction["tests"] = ExportTestVectors(model, from, folder);
    manifest["from_" + SideKey(from)] = std::move(direction);
  }
}

}  // namespace

ExportFormat ArraysFormat() {
  return {"arrays", "weights and test vectors as .npy and CSV", {".npy", ".csv"}, WriteArrays};
}

}  // namespace robam
