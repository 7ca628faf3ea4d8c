#include "train/deep/deep_start.h"

#include <algorithm>

#include "core/reject.h"
#include "kernels/lapack/decompositions.h"
#include "robam/limits.h"
#include "train/deep/guard.h"
#include "train/deep/rotation/subspace_rotation.h"

namespace robam {
namespace {

constexpr size_t kMostLayers = 64;

Matrix<double> GaussianMatrix(size_t rows, size_t cols, Random& random) {
  Matrix<double> matrix(rows, cols);
  for (double& value : matrix.values()) value = random.Normal();
  return matrix;
}

// The weights, their gradient, Adam's two means, the best so far, and the Gram matrices.
constexpr size_t kCopiesInDescent = 6;

Layers<float> FreshLayers(const TrainingJob& job, const std::string& start,
                          const PerSide<Matrix<float>>& patterns, size_t hidden) {
  const size_t count = job.pairs.size();
  const std::vector<size_t> widths = LayerWidths(job, hidden);
  RequireNetworkMemory(widths, kCopiesInDescent, count);
  Random random(job.seed);
  if (start == "orthogonal") return OrthogonalLayers(widths, random, job.progress);
  if (start == "rotated") {
    RequireRotationMemory(widths, count);
    SubspaceRotation rotation(OrthogonalLayers(widths, random, job.progress), patterns, 0);
    for (int epoch = 0; epoch < 2 && job.progress.Continue("rotating the start", epoch, 2);
         ++epoch) {
      rotation.Epoch();
    }
    return rotation.layers();
  }
  Layers<float> layers;
  for (size_t k = 0; k + 1 < widths.size(); ++k) {
    layers.push_back(Matrix<float>::From(GaussianMatrix(widths[k], widths[k + 1], random)));
  }
  return layers;
}

}  // namespace

std::vector<OptionSpec> WithShapeOptions(std::vector<OptionSpec> others) {
  others.push_back(GuardOption());
  others.insert(
      others.begin(),
      {OptionSpec{
           "hidden", OptionType::kIntegers,
           "units in each hidden layer, from A to B; by default set from the number of pairs", "",
           1, kMaxBits}
           .As(OptionRole::kHiddenWidths),
       OptionSpec{
           "layers", OptionType::kInteger,
           "layers of units, counting both ends as the paper does; 3 unless hidden says more", "",
           2, kMostLayers}
           .As(OptionRole::kLayerCount)});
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
  if (options.Flag("guard")) RequireGuardable(widths.size() - 1);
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

OptionSpec StartFromOption() {
  return OptionSpec{"start-from", OptionType::kModel, "continue from this deep model's weights"}.As(
      OptionRole::kWarmStart);
}

bool IsPlainNetwork(const Memory& memory) {
  return memory.Attributes()["activation"] == "tanh" &&
         TensorsUsed(memory, MemoryTensor::Role::kWeights, Side::kA).size() ==
             memory.Tensors().size();
}

Layers<float> LayersOfGivenModel(const TrainingJob& job) {
  for (const char* name : {"hidden", "layers", "start"}) {
    if (job.options.Has(name)) {
      Reject("start-from fixes the network's shape and weights, so leave out {}", name);
    }
  }
  const Model model = WithoutGuard(job.options.GivenModel("start-from"));
  const Memory& memory = model.memory();
  if (!memory.Attributes().contains("activation")) {
    Reject("start-from needs a deep model, such as sra or bp makes, but this one is from method {}",
           model.provenance().method);
  }
  if (!IsPlainNetwork(memory)) {
    Reject(
        "start-from needs tied weights, tanh units and no biases, which this model does not have");
  }
  for (const Side side : kSides) {
    if (memory.width(side) != job.pairs.width(side)) {
      Reject(
          "the start-from model has {} bits on side {}, but the patterns have {}. Give patterns of "
          "its size, in the same order of sides",
          memory.width(side), SideName(side), job.pairs.width(side));
    }
  }
  Layers<float> layers;
  for (const MemoryTensor& weights : memory.Tensors()) {
    layers.push_back(Matrix<float>::From(weights.Copy()));
  }
  if (job.options.Flag("guard")) RequireGuardable(layers.size());
  RequireNetworkMemory(WidthsOf(layers), kCopiesInDescent, job.pairs.size());
  return layers;
}

std::vector<OptionSpec> WithStartOptions(std::vector<OptionSpec> others) {
  others.push_back(
      {.name = "start",
       .type = OptionType::kText,
       .help = "the first weights: random and orthogonal as in the paper, normal, or by default "
               "orthogonal and rotated towards the pairs by two epochs of sra",
       .choices = {"rotated", "orthogonal", "normal"},
       .role = OptionRole::kColdStart});
  others.push_back(OptionSpec{
      "start-scale", OptionType::kReal,
      "multiplies the first weights; by default 2 if rotated, 0.1 if normal, otherwise 1", "", 1e-6,
      1e6}
                       .As(OptionRole::kColdStart));
  others.push_back(StartFromOption());
  return WithShapeOptions(std::move(others));
}

// A hidden layer about as wide as the patterns stays linear, and passes damage on unrepaired.
size_t DescentHiddenWidth(const Pairs& pairs) {
  const size_t bits = std::min(pairs.width(Side::kA), pairs.width(Side::kB));
  const size_t width = 2 * pairs.size() + std::clamp<size_t>(bits / 6, 4, 256);
  return width < 128 ? width : (width + 31) / 32 * 32;
}

Layers<float> StartingLayers(const TrainingJob& job, const PerSide<Matrix<float>>& patterns,
                             size_t hidden) {
  const Options& options = job.options;
  const std::string start = options.Has("start") ? options.Text("start") : "rotated";
  Layers<float> layers = options.Has("start-from") ? LayersOfGivenModel(job)
                                                   : FreshLayers(job, start, patterns, hidden);
  // Orthogonal matrices give fields well short of -1 and +1, so the default start is enlarged.
  double scale =
      start == "normal" ? 0.1 : (start == "rotated" && !options.Has("start-from") ? 2 : 1);
  if (options.Has("start-scale")) scale = options.Real("start-scale");
  for (Matrix<float>& layer : layers) {
    for (float& weight : layer.values()) weight *= scale;
  }
  return layers;
}

}  // namespace robam
