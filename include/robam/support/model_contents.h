// What a model file holds, for a program that keeps it elsewhere, as Python's pickle does.
// docs/model-file.md describes the layout.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace robam {

class Model;

struct Tensor {
  std::string dtype;  // The format's own name: "I8", "F32", ...
  std::vector<size_t> shape;
  std::vector<std::byte> bytes;  // Little-endian, in C order.
  // Large patterns are not copied: these stand for `bytes`, and `lender` keeps them alive.
  std::span<const std::byte> lent;
  std::shared_ptr<const void> lender;

  std::span<const std::byte> data() const { return lender ? lent : bytes; }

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

// With the certificate only if it is already whole.
Safetensors EncodeModel(const Model& model);
// Throws InputError, naming the file, unless the contents are a whole and consistent model.
Model DecodeModel(Safetensors contents, std::string_view name);

}  // namespace robam
