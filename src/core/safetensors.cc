#include "core/safetensors.h"

#include <algorithm>
#include <bit>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>

#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "robam/elements.h"
#include "robam/limits.h"
#include "robam/support/atomic_file.h"

namespace robam {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kLengthBytes = 8;
constexpr uint64_t kMaxSafetensorsHeader = 100'000'000;  // The format's own limit.
constexpr std::string_view kMetadataKey = "__metadata__";

// Nothing for a type whose values we cannot read. BF16 is the high half of an F32.
std::optional<ElementType> TypeOfTensor(std::string_view dtype) {
  if (dtype == "BOOL") return ElementType{'b', 1};
  if (dtype == "BF16") return ElementType{'u', 2};
  if (!OnlyOf(dtype.substr(0, 1), "IUF")) return std::nullopt;
  const size_t bits = ParseNumber<size_t>(dtype.substr(1)).value_or(0);
  if (bits % 8 != 0 || bits > 64) return std::nullopt;
  return ElementType::FromCode(fmt::format("<{}{}", Lower(dtype.substr(0, 1)), bits / 8));
}

size_t TensorItemBytes(std::string_view dtype) {
  const std::optional<ElementType> type = TypeOfTensor(dtype);
  return type ? type->bytes : 0;
}

[[noreturn]] void RejectSafetensors(std::string_view name, std::string_view why) {
  Reject("{} is not a whole safetensors file: {}. Copy or make it again", name, why);
}

std::vector<size_t> SizesIn(const nlohmann::json& list, std::string_view name) {
  if (!list.is_array() || !std::ranges::all_of(list, &nlohmann::json::is_number_unsigned)) {
    RejectSafetensors(name, "a shape or offset is not a list of whole numbers");
  }
  return list.get<std::vector<size_t>>();
}

// Fills a span with the bytes that come next.
using NextBytes = std::function<void(std::span<std::byte>)>;

Safetensors ReadTensorsOf(const nlohmann::json& header, size_t data_bytes, const NextBytes& read,
                          std::string_view name) {
  Safetensors contents;
  std::vector<std::pair<std::vector<size_t>, Tensor*>> extents;
  for (const auto& [key, entry] : header.items()) {
    if (key == kMetadataKey) {
      if (!entry.is_null()) entry.get_to(contents.metadata);
      continue;
    }
    Tensor& tensor = contents.tensors[key];
    entry.at("dtype").get_to(tensor.dtype);
    tensor.shape = SizesIn(entry.at("shape"), name);
    const std::vector<size_t> offsets = SizesIn(entry.at("data_offsets"), name);
    double size = TensorItemBytes(tensor.dtype);
    const bool known = size > 0;  // An unknown type matters only if the tensor is used.
    for (const size_t axis : tensor.shape) size *= axis;
    if (offsets.size() != 2 || offsets[1] < offsets[0] ||
        (known && offsets[1] - offsets[0] != size)) {
      RejectSafetensors(name, fmt::format("the shape and extent of tensor {} disagree", key));
    }
    extents.emplace_back(offsets, &tensor);
  }

  // The tensors must tile the data, so a small file cannot make us copy its bytes many times.
  std::ranges::sort(extents);
  size_t end = 0;
  for (const auto& [offsets, tensor] : extents) {
    if (offsets[0] != end) RejectSafetensors(name, "its tensors overlap or leave a gap");
    end = offsets[1];
  }
  if (end != data_bytes) {
    RejectSafetensors(name, fmt::format("it should have {} bytes of tensors, but has {}{}", end,
                                        data_bytes, end > data_bytes ? ", so it was cut" : ""));
  }
  for (const auto& [offsets, tensor] : extents) {
    tensor->bytes.resize(offsets[1] - offsets[0]);
    read(tensor->bytes);
  }
  return contents;
}

Safetensors SafetensorsIn(size_t size, const NextBytes& read, std::string_view name) {
  uint64_t length = 0;
  if (size < kLengthBytes) RejectSafetensors(name, "it ends before its header");
  read(std::as_writable_bytes(std::span(&length, 1)));
  size -= kLengthBytes;
  if (length > kMaxSafetensorsHeader) {
    Reject("{} is not a safetensors file. Give a model such as `robam train` writes", name);
  }
  if (length > size) RejectSafetensors(name, "it ends inside its header, so it was cut");
  RequireMemory(32.0 * length, fmt::format("the header of {}", name));
  std::string text(length, ' ');
  read(std::as_writable_bytes(std::span(text)));
  // The JSON library takes a zero byte for the end of the text.
  if (!text.starts_with('{') || text.find('\0') != text.npos) {
    RejectSafetensors(name, "its header is damaged");
  }
  try {
    return ReadTensorsOf(ParseShallowJson(text), size - length, read, name);
  } catch (const nlohmann::json::exception&) {
    RejectSafetensors(name, "its header is damaged");
  } catch (const std::length_error& error) {
    RejectSafetensors(name, error.what());
  }
}

}  // namespace

Tensor Tensor::Of(std::string dtype, std::vector<size_t> shape, std::span<const double> values) {
  Tensor tensor{std::move(dtype), std::move(shape)};
  const ElementType type = TypeOfTensor(tensor.dtype).value();
  tensor.bytes.resize(values.size() * type.bytes);
  Numbers::In(values).CopyAs(type, tensor.bytes.data());
  return tensor;
}

Tensor Tensor::Compact(std::vector<size_t> shape, std::span<const double> values) {
  for (const char* dtype : {"I8", "I16", "I32", "I64", "F32"}) {
    const auto held = [type = TypeOfTensor(dtype).value()](double value) {
      return type.Holds(value);
    };
    if (std::ranges::all_of(values, held)) return Of(dtype, std::move(shape), values);
  }
  return Of("F64", std::move(shape), values);
}

std::vector<double> Tensor::Values() const {
  const std::optional<ElementType> type = TypeOfTensor(dtype);
  if (!type) Reject("a tensor has the unknown type {}. Save it as F32", Quoted(dtype));
  RequireMemory(8.0 * data().size() / type->bytes, "a tensor");
  std::vector<double> values(data().size() / type->bytes);
  Numbers{*type, data().data(), values.size()}.CopyAs(ElementType::Of<double>(), values.data());
  if (dtype != "BF16") return values;
  for (double& value : values) value = std::bit_cast<float>(static_cast<uint32_t>(value) << 16);
  return values;
}

nlohmann::json ParseShallowJson(std::string_view text) {
  // Copying and comparing JSON recurse, so deep nesting would overflow the stack.
  constexpr int kDeepest = 8;
  return nlohmann::json::parse(text, [](int depth, auto, const auto&) {
    if (depth > kDeepest) throw std::length_error("the JSON is nested too deeply");
    return true;
  });
}

Safetensors ParseSafetensors(std::span<const std::byte> bytes, std::string_view name) {
  const auto read = [&](std::span<std::byte> next) {
    std::ranges::copy(bytes.first(next.size()), next.begin());
    bytes = bytes.subspan(next.size());
  };
  return SafetensorsIn(bytes.size(), read, name);
}

Safetensors ReadSafetensors(const std::filesystem::path& path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) Reject("cannot read {}: {}. Check the path", path.string(), error.message());
  RequireMemory(2.0 * size, fmt::format("reading {}", path.string()));
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](std::span<std::byte> next) {
    if (!file.read(reinterpret_cast<char*>(next.data()), std::ssize(next)))
      Reject("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  };
  return SafetensorsIn(size, read, path.string());
}

void WriteSafetensors(const Safetensors& contents, std::string_view name, AtomicFile& file) {
  // Wider types go first, which keeps every tensor aligned for readers that map the file.
  std::vector<const std::pair<const std::string, Tensor>*> order;
  for (const auto& entry : contents.tensors) order.push_back(&entry);
  std::ranges::stable_sort(order, std::greater(),
                           [](auto* entry) { return TensorItemBytes(entry->second.dtype); });

  nlohmann::json header = {{kMetadataKey, contents.metadata}};
  size_t offset = 0;
  for (const auto* entry : order) {
    const auto& [key, tensor] = *entry;
    header[key] = {{"dtype", tensor.dtype},
                   {"shape", tensor.shape},
                   {"data_offsets", {offset, offset + tensor.data().size()}}};
    offset += tensor.data().size();
  }
  std::string text = header.dump();
  text.append((8 - text.size() % 8) % 8, ' ');
  const uint64_t length = text.size();
  if (length > kMaxSafetensorsHeader) {
    Reject(
        "cannot write {}: the labels and notes take {} bytes, but safetensors allows {}. Use "
        "shorter labels",
        name, length, kMaxSafetensorsHeader);
  }

  file.Write(std::as_bytes(std::span(&length, 1)));
  file.Write(text);
  for (const auto* entry : order) file.Write(entry->second.data());
}

}  // namespace robam
