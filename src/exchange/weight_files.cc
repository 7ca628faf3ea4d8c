#include "robam/media/weight_files.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/reject.h"
#include "core/safetensors.h"
#include "core/text.h"
#include "io/open.h"
#include "robam/limits.h"
#include "robam/media/matrix_files.h"
#include "robam/pairs.h"

namespace robam {
namespace {

constexpr std::string_view kSafetensorsExtension = ".safetensors";
// Pickles run code when they are opened, and the others hold whole programs.
constexpr std::string_view kFrameworkExtensions[] = {".pt", ".pth",   ".ckpt", ".pkl",
                                                     ".h5", ".keras", ".onnx", ".mat"};

// Under any other name it shows by its start: a length that fits the file, and then a JSON object.
bool IsSafetensorsFile(const std::filesystem::path& path) {
  if (path.extension() == kSafetensorsExtension) return true;
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return false;  // Also for a pipe, which must not be read twice.
  uint64_t header_size = 0;
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(&header_size), sizeof header_size);
  return file.get() == '{' && header_size < size;
}

NamedWeights WeightsOfTensor(const std::string& path, const std::string& name,
                             const Tensor& tensor) {
  const std::vector<size_t>& axes = tensor.shape;
  if (axes.size() > 2) {
    Reject("{}: '{}' is {}, but a memory holds only dense layers. Give matrices of two axes", path,
           name, ShapeText(axes));
  }
  const size_t rows = axes.size() == 2 ? axes[0] : 1, cols = axes.empty() ? 1 : axes.back();
  RequireMemory(8.0 * rows * cols, fmt::format("tensor '{}' of {}", name, path));
  return {name, Matrix<double>(rows, cols, tensor.Values()), axes.size() < 2};
}

// Every tensor that could be weights, or only the one called `key`.
std::vector<NamedWeights> ReadWeightTensors(const std::string& path, const std::string& key) {
  auto [tensors, metadata] = ReadSafetensors(path);
  // One of our own models also holds its pairs, its certificate and its history.
  const bool is_model = tensors.contains("weights.0") &&
                        (tensors.contains("a") || tensors.contains("a_packed")) &&
                        (tensors.contains("b") || tensors.contains("b_packed"));
  std::vector<NamedWeights> arrays;
  std::vector<std::string> names;
  for (const auto& [name, tensor] : tensors) {
    names.push_back(name);
    const bool is_weight = !is_model || name.starts_with("weights.") ||
                           name.starts_with("backward") || name.starts_with("bias.") ||
                           name.starts_with("threshold_");
    if (key.empty() ? is_weight : name == key) {
      arrays.push_back(WeightsOfTensor(path, name, tensor));
      arrays.back().sorted_by_name = key.empty();
      if (tensors.contains("weights.0")) arrays.back().activation = metadata["activation"];
    }
  }
  if (!key.empty() && arrays.empty()) {
    Reject("{} has no tensor '{}'. It holds {}", path, key, Join(names));
  }
  std::ranges::sort(arrays, [](const NamedWeights& left, const NamedWeights& right) {
    return strverscmp(left.name.c_str(), right.name.c_str()) < 0;
  });
  return arrays;
}

}  // namespace

std::vector<NamedWeights> ReadWeightFiles(const std::vector<std::string>& sources) {
  std::vector<NamedWeights> arrays;
  for (const std::string& source : sources) {
    const std::string extension = std::filesystem::path(source).extension().string();
    std::error_code error;
    if (std::filesystem::is_directory(source, error)) {
      Reject("{} is a folder. List the files of weights in it, as in {}", source,
             (std::filesystem::path(source) / "weights.npy").string());
    }
    if (const auto [path, key] = io::SplitKey(source); IsSafetensorsFile(path)) {
      std::ranges::move(ReadWeightTensors(path, key.value_or("")), std::back_inserter(arrays));
    } else if (std::ranges::count(kFrameworkExtensions, extension) > 0) {
      Reject(
          "{}: {} files are not read. Save the weights with numpy.save, or with "
          "safetensors.torch.save_file(model.state_dict(), \"weights.safetensors\")",
          source, extension);
    } else {
      for (NamedMatrix& matrix : ReadMatrices(source)) {
        arrays.push_back(
            {std::move(matrix.name), std::move(matrix.values), matrix.axes.size() < 2});
      }
    }
  }
  return arrays;
}

}  // namespace robam
