#include "robam/media/export.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/reject.h"
#include "exchange/export/export_folder.h"
#include "exchange/export/export_vectors.h"
#include "robam/deep_memory.h"
#include "robam/matrix_memory.h"

namespace robam {
namespace {

using Manifest = nlohmann::ordered_json;

const PerSide<std::string> kExportSuffixes = {"_a", "_b"};

template <typename Function>
Matrix<double> WithEachValue(Matrix<double> matrix, const Function& function) {
  for (double& value : matrix.values()) value = function(value);
  return matrix;
}

// A crossbar holds a signed weight as the difference of two conductances.
Manifest ExportWeights(const std::string& name, const Matrix<double>& weights,
                       ExportFolder& folder) {
  folder.Add(name, weights);
  folder.Add(name + "_positive", WithEachValue(weights, [](double w) { return w > 0 ? w : 0; }));
  folder.Add(name + "_negative", WithEachValue(weights, [](double w) { return w < 0 ? -w : 0; }));
  const auto [least, most] = std::ranges::minmax(weights.values());
  return {{"name", name},
          {"shape", {weights.rows(), weights.cols()}},
          {"largest_weight", std::max(std::abs(least), std::abs(most))}};
}

// Writes the thresholds of the side across from `from`, and returns the sizes of its fields.
//
// With a cue of x in {0, 1} in place of 2 x - 1, the field is 2 x M - sum(M) - threshold. So x M is
// to be compared with (sum(M) + threshold) / 2.
Manifest ExportThresholds(const MatrixMemory& memory, Side from, ExportFolder& folder) {
  const Side far = Opposite(from);
  const size_t bits = memory.width(far);
  const Matrix<double>& weights = memory.weights(from);
  std::vector<double> positive(bits), negative(bits);
  for (size_t j = 0; j < weights.rows(); ++j) {
    for (size_t k = 0; k < weights.cols(); ++k) {
      (weights(j, k) > 0 ? positive : negative)[from == Side::kA ? k : j] +=
          std::abs(weights(j, k));
    }
  }
  std::vector<double> thresholds = memory.parts().thresholds[far], binary(bits);
  thresholds.resize(bits);
  double largest_net = 0, largest_binary = 0;
  for (size_t k = 0; k < bits; ++k) {
    binary[k] = (positive[k] - negative[k] + thresholds[k]) / 2;
    largest_net = std::max(largest_net, positive[k] + negative[k] + std::abs(thresholds[k]));
    largest_binary = std::max({largest_binary, positive[k], negative[k]});
  }
  folder.Add("threshold" + kExportSuffixes[far], {1, bits, thresholds});
  folder.Add("binary_threshold" + kExportSuffixes[far], {1, bits, binary});

  Manifest sizes = {{"largest_field", memory.largest_field(from)},
                    {"largest_field_with_threshold", largest_net},
                    {"largest_binary_field", largest_binary}};
  if (memory.whole_weights()) {
    sizes["accumulator_bits"] = std::bit_width(static_cast<uint64_t>(std::ceil(largest_net))) + 1;
  }
  return sizes;
}

Manifest ExportTestVectors(const Model& model, Side from, ExportFolder& folder) {
  const TestCues tests = MakeTestCues(model, from);
  const Matrix<double> fields = model.memory().Field(from, tests.cues);
  const std::string prefix = "test_from" + kExportSuffixes[from];
  folder.Add(prefix + "_cues", Matrix<double>::From(tests.cues));
  folder.Add(prefix + "_fields", fields);
  folder.Add(prefix + "_outputs",
             WithEachValue(fields, [](double field) { return (field > 0) - (field < 0); }));
  return {{"pair", tests.pairs}, {"flips", tests.flips}};
}

}  // namespace

std::string Export(const Model& model, const std::filesystem::path& folder,
                   const Progress& progress) {
  const auto* matrix = dynamic_cast<const MatrixMemory*>(&model.memory());
  const auto* deep = dynamic_cast<const DeepMemory*>(&model.memory());
  if (matrix == nullptr && deep == nullptr) {
    Reject(
        "a model made by method {} looks its pairs up and has no weights to export. Train one with "
        "method max-margin",
        model.provenance().method);
  }
  ExportFolder files(folder);
  Manifest manifest = {{"robam_export", 1},
                       {"method", model.provenance().method},
                       {"kind", KindName(model.memory().kind())},
                       {"pairs", model.pairs().size()},
                       {"stored", model.certificate().StoredCount()},
                       {"flips", model.certificate().LeastFlips()},
                       {"whole_weights", matrix != nullptr && matrix->whole_weights()}};

  for (const Side from : kSides) {
    progress.Step("exporting", from == Side::kA ? 0 : 1, 2);
    const std::string name = from == Side::kA ? "weights" : "backward";
    if (matrix != nullptr && (from == Side::kA || !matrix->tied())) {
      manifest["matrices"].push_back(ExportWeights(name, matrix->weights(from), files));
    } else if (deep != nullptr && (from == Side::kA || !deep->tied())) {
      for (size_t n = 0; n < deep->layers().size(); ++n) {
        manifest["matrices"].push_back(ExportWeights(
            fmt::format("{}_{}", name, n), Matrix<double>::From(deep->layers(from)[n]), files));
      }
    }
    Manifest direction = matrix != nullptr ? ExportThresholds(*matrix, from, files) : Manifest();
    direction["tests"] = ExportTestVectors(model, from, files);
    manifest["from" + kExportSuffixes[from]] = std::move(direction);
  }
  manifest["files"] = files.files();
  std::string text = manifest.dump(2) + '\n';
  files.Commit(text);
  return text;
}

}  // namespace robam
