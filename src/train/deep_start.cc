#include "train/deep_start.h"

#include <algorithm>

#include "core/reject.h"
#include "kernels/decompositions.h"
#include "robam/limits.h"

namespace robam {
namespace {

constexpr size_t kMostLayers = 64;

Matrix<double> GaussianMatrix(size_t rows, size_t cols, Random& random) {
  Matrix<double> matrix(rows, cols);
  for (double& value : matrix.values()) value = random.Normal();
  return matrix;
}

}  // namespace

std::vector<OptionSpec> WithShapeOptions(std::vector<OptionSpec> others) {
  others.insert(
      others.begin(),
      {{"hidden", OptionType::kIntegers,
        "units in each hidden layer, from A to B; by default set from the number of pairs", "", 1,
        kMaxBits},
       {"layers", OptionType::kInteger,
        "layers of units, counting both ends as the paper does; 3 unless hidden says more", "", 2,
        kMostLayers}});
  return others;
}

std::vector<size_t> LayerWidths(const TrainingJob& job, size_t hidden) {
  const Options& options = job.options;
  std::vector<size_t> widths(options.Has("layers") ? options.Integer("layers") - 2 : 1, hidden);
  if (options.Has("hidden")) {
    const std::vector<int64_t> given = options.Integers("hidden");
    if (given.size() + 2 > kMostLayers) {
      Reject("hidden lists {} widths, but the most is {}", given.size(), kMostLayers - 2);
    }
    if (given.size() == 1 && !widths.empty()) {
      std::ranges::fill(widths, given[0]);
    } else if (!options.Has("layers") || given.size() == widths.size()) {
      widths.assign(given.begin(), given.end());
    } else {
      Reject("layers is {}, but hidden {} makes {} with the two ends. Leave one of them out",
             options.Text("layers"), options.Text("hidden"), given.size() + 2);
    }
  }
  widths.insert(widths.begin(), job.pairs.width(Side::kA));
  widths.push_back(job.pairs.width(Side::kB));
  return widths;
}

void RequireNetworkMemory(const std::vector<size_t>& widths, size_t copies, size_t rows) {
  constexpr double kBuffersPerUnit = 16;  // Four in each pass, and as many for the final summary.
  double weights = 0, units = widths[0];
  std::string shape = std::to_string(widths[0]);
  for (size_t k = 1; k < widths.size(); ++k) {
    weights += static_cast<double>(widths[k - 1]) * widths[k];
    units += widths[k];
    shape += fmt::format("-{}", widths[k]);
  }
  RequireMemory(sizeof(float) * (copies * weights + kBuffersPerUnit * rows * units),
                fmt::format("training a {} network", shape));
}

Layers<float> OrthogonalLayers(const std::vector<size_t>& widths, Random& random,
                               const Progress& progress) {
  Layers<float> layers;
  for (size_t k = 0; k + 1 < widths.size(); ++k) {
    if (progress.on_step) progress.on_step("choosing a start", k, widths.size() - 1);
    const auto [few, many] = std::minmax(widths[k], widths[k + 1]);
    auto wide = Matrix<float>::From(kernels::OrthonormalRows(GaussianMatrix(few, many, random)));
    layers.push_back(few == widths[k] ? std::move(wide) : wide.Transposed());
  }
  return layers;
}

}  // namespace robam
