// The safetensors container: an 8-byte length, a JSON header, then the tensors' bytes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace robam {

struct Tensor {
  std::string dtype;  // The format's own name: "I8", "F32", ...
  std::vector<size_t> shape;
  std::vector<std::byte> bytes;  // Little-endian, in C order.

  // Holds `values` as the given type, which must be able to represent them.
  static Tensor Of(std::string dtype, std::vector<size_t> shape, std::span<const double> values);
  // In the smallest signed integer type, or else float type, that loses nothing.
  static Tensor Compact(std::vector<size_t> shape, std::span<const double> values);

  std::vector<double> Values() const;
};

struct Safetensors {
  std::map<std::string, Tensor> tensors;
  std::map<std::string, std::string> metadata;
};

// Throws std::length_error for JSON nested deeper than any header or metadata of ours.
nlohmann::json ParseShallowJson(std::string_view text);

// Both throw InputError, naming the file, unless it is whole and consistent.
Safetensors ParseSafetensors(std::span<const std::byte> bytes, std::string_view name);
Safetensors ReadSafetensors(const std::filesystem::path& path);

void WriteSafetensors(const Safetensors& contents, const std::filesystem::path& path);

}  // namespace robam
