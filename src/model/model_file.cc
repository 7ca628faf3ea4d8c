#include "model/model_file.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/reject.h"
#include "patterns/coding_json.h"
#include "robam/deep_memory.h"
#include "robam/exponential_memory.h"
#include "robam/limits.h"
#include "robam/matrix_memory.h"

namespace robam {
namespace {

using Json = nlohmann::json;

const PerSide<std::string> kSideKeys = {"a", "b"};
constexpr std::string_view kHistoryPrefix = "history.";

// Writing.

std::string JsonText(const Json& value) {
  // A file's name need not be UTF-8, but JSON must be.
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename T>
Tensor ListTensor(const std::string& dtype, const std::vector<T>& values) {
  return Tensor::Of(dtype, {values.size()}, std::vector<double>(values.begin(), values.end()));
}

template <typename T>
Tensor RawTensor(std::string dtype, std::vector<size_t> shape, const Matrix<T>& matrix) {
  const auto bytes = std::as_bytes(matrix.values());
  return {std::move(dtype), std::move(shape), {bytes.begin(), bytes.end()}};
}

void EncodePairs(const Pairs& pairs, Safetensors& file) {
  for (const Side side : kSides) {
    const auto& [bits, shape, coding, source] = pairs.patterns(side);
    std::vector<size_t> axes = shape;
    axes.insert(axes.begin(), pairs.size());
    file.tensors[kSideKeys[side]] = RawTensor("I8", axes, bits);
    file.metadata["coding_" + kSideKeys[side]] = CodingToJson(coding);
  }
  file.metadata["labels"] = JsonText(pairs.labels());
}

void EncodeLayers(std::string_view name, const std::vector<Matrix<float>>& layers,
                  Safetensors& file) {
  for (size_t k = 0; k < layers.size(); ++k) {
    file.tensors[fmt::format("{}.{}", name, k)] =
        RawTensor("F32", {layers[k].rows(), layers[k].cols()}, layers[k]);
  }
}

void EncodeMemory(const Memory& memory, Safetensors& file) {
  file.metadata["kind"] = KindName(memory.kind());
  if (const auto* matrix = dynamic_cast<const MatrixMemory*>(&memory)) {
    const auto& [weights, backward, thresholds] = matrix->parts();
    const std::vector<size_t> shape = {weights.rows(), weights.cols()};
    file.tensors["weights.0"] = Tensor::Compact(shape, weights.values());
    if (!matrix->tied()) file.tensors["backward.0"] = Tensor::Compact(shape, backward.values());
    for (const Side side : kSides) {
      if (thresholds[side].empty()) continue;
      file.tensors["threshold_" + kSideKeys[side]] =
          Tensor::Compact({thresholds[side].size()}, thresholds[side]);
    }
  } else if (const auto* deep = dynamic_cast<const DeepMemory*>(&memory)) {
    EncodeLayers("weights", deep->layers(), file);
    EncodeLayers("backward", deep->backward(), file);
  } else if (const auto* exponential = dynamic_cast<const ExponentialMemory*>(&memory)) {
    if (exponential->beta()) file.metadata["beta"] = JsonText(*exponential->beta());
  } else {
    Reject("only robam's own kinds of memory can be saved");
  }
}

void EncodeProvenance(const Provenance& provenance, Safetensors& file) {
  const Summary& summary = provenance.summary;
  Json facts = Json::array();
  for (const auto& [name, fact] : summary.facts) {
    facts.push_back(Json::array({name, std::visit([](auto& value) { return Json(value); }, fact)}));
  }
  file.metadata["method"] = provenance.method;
  file.metadata["options"] = JsonText(provenance.options);
  file.metadata["seed"] = std::to_string(provenance.seed);
  file.metadata["summary"] = JsonText({{"stop_reason", summary.stop_reason},
                                       {"interrupted", summary.interrupted},
                                       {"facts", facts},
                                       {"notes", summary.notes}});
  if (!summary.pair_weights.empty()) {
    file.tensors["pair_weights"] =
        Tensor::Compact({summary.pair_weights.size()}, summary.pair_weights);
  }
  for (const auto& [name, curve] : summary.history) {
    file.tensors[std::string(kHistoryPrefix) + name] = ListTensor("F64", curve);
  }
}

void EncodeCertificate(const Certificate& certificate, Safetensors& file) {
  for (const Side side : kSides) {
    const auto& [flips, eps] = certificate.from[side];
    file.tensors["certificate.flips_" + kSideKeys[side]] = ListTensor("I32", flips);
    if (!eps.empty()) file.tensors["certificate.eps_" + kSideKeys[side]] = ListTensor("F64", eps);
  }
  file.metadata["certificate_exact"] = JsonText(certificate.exact);
}

// Reading. Its errors say what is wrong, and DecodeModel adds the file's name.

class ModelDecoder {
 public:
  explicit ModelDecoder(const Safetensors& file) : file_(file) {}

  Model Decode() const {
    const Pairs pairs(PatternsOf(Side::kA), PatternsOf(Side::kB), JsonAt("labels"));
    return {pairs, MemoryOf(pairs), ProvenanceOf(pairs), CertificateOf(pairs)};
  }

 private:
  const std::string& TextAt(const std::string& key) const {
    if (!file_.metadata.contains(key)) Reject("its metadata has no {}", key);
    return file_.metadata.at(key);
  }

  Json JsonAt(const std::string& key) const { return ParseShallowJson(TextAt(key)); }

  const Tensor& TensorAt(const std::string& key, size_t least_axes, size_t most_axes) const {
    if (!file_.tensors.contains(key)) Reject("it has no tensor {}", key);
    const Tensor& tensor = file_.tensors.at(key);
    if (tensor.shape.size() < least_axes || tensor.shape.size() > most_axes) {
      Reject("tensor {} has the shape ({})", key, ShapeText(tensor.shape));
    }
    return tensor;
  }

  // Empty if the tensor is absent.
  std::vector<double> ListAt(const std::string& key) const {
    return file_.tensors.contains(key) ? TensorAt(key, 1, 1).Values() : std::vector<double>();
  }

  Matrix<double> MatrixAt(const std::string& key) const {
    const Tensor& tensor = TensorAt(key, 2, 2);
    if (tensor.bytes.empty()) Reject("tensor {} is empty", key);
    return {tensor.shape[0], tensor.shape[1], tensor.Values()};
  }

  std::vector<Matrix<float>> LayersAt(std::string_view name) const {
    std::vector<Matrix<float>> layers;
    const auto next = [&] { return fmt::format("{}.{}", name, layers.size()); };
    while (file_.tensors.contains(next())) {
      layers.push_back(Matrix<float>::From(MatrixAt(next())));
    }
    return layers;
  }

  Patterns PatternsOf(Side side) const {
    constexpr size_t kMostAxes = 65;
    const Tensor& tensor = TensorAt(kSideKeys[side], 2, kMostAxes);
    if (tensor.dtype != "I8" || tensor.bytes.empty()) {
      Reject("tensor {} holds no I8 patterns", kSideKeys[side]);
    }
    RequireMemory(1.5 * tensor.bytes.size(), "the stored patterns");
    const auto* bits = reinterpret_cast<const int8_t*>(tensor.bytes.data());
    const size_t count = tensor.shape[0], size = tensor.bytes.size();
    return {{count, size / count, std::vector<int8_t>(bits, bits + size)},
            Shape(tensor.shape.begin() + 1, tensor.shape.end()),
            CodingFromJson(TextAt("coding_" + kSideKeys[side]))};
  }

  std::shared_ptr<const Memory> MemoryOf(const Pairs& pairs) const {
    const std::string& kind = TextAt("kind");
    if (kind == KindName(MemoryKind::kMatrix)) {
      MatrixMemory::Parts parts{.weights = MatrixAt("weights.0"),
                                .thresholds = {ListAt("threshold_a"), ListAt("threshold_b")}};
      if (file_.tensors.contains("backward.0")) parts.backward = MatrixAt("backward.0");
      return std::make_shared<MatrixMemory>(std::move(parts));
    }
    if (kind == KindName(MemoryKind::kDeep)) {
      return std::make_shared<DeepMemory>(LayersAt("weights"), LayersAt("backward"));
    }
    if (kind != KindName(MemoryKind::kExponential)) Reject("its kind, {}, is unknown", kind);
    std::optional<double> beta;
    if (file_.metadata.contains("beta")) beta = JsonAt("beta").get<double>();
    return std::make_shared<ExponentialMemory>(pairs, beta);
  }

  static Summary::Fact FactOf(const Json& value) {
    if (value.is_boolean()) return value.get<bool>();
    if (value.is_number_integer()) return value.get<int64_t>();
    if (value.is_number()) return value.get<double>();
    if (value.is_null()) return double{NAN};
    if (value.is_string()) return value.get<std::string>();
    if (std::ranges::all_of(value, &Json::is_number_integer)) {
      return value.get<std::vector<int64_t>>();
    }
    return value.get<std::vector<std::string>>();
  }

  Provenance ProvenanceOf(const Pairs& pairs) const {
    const Json json = JsonAt("summary"), seed = JsonAt("seed");
    Summary summary{.stop_reason = json.at("stop_reason"),
                    .interrupted = json.at("interrupted"),
                    .notes = json.at("notes"),
                    .pair_weights = ListAt("pair_weights")};
    if (!summary.pair_weights.empty() && summary.pair_weights.size() != pairs.size()) {
      Reject("it has {} pair weights for {} pairs", summary.pair_weights.size(), pairs.size());
    }
    for (const Json& fact : json.at("facts")) {
      summary.facts.emplace_back(fact.at(0), FactOf(fact.at(1)));
    }
    for (const auto& [key, tensor] : file_.tensors) {
      if (!key.starts_with(kHistoryPrefix)) continue;
      summary.history[key.substr(kHistoryPrefix.size())] = ListAt(key);
    }
    if (!seed.is_number_unsigned()) Reject("its seed is not a whole number");
    return {TextAt("method"), JsonAt("options"), seed, std::move(summary)};
  }

  Certificate CertificateOf(const Pairs& pairs) const {
    Certificate certificate{.exact = JsonAt("certificate_exact")};
    for (const Side side : kSides) {
      for (const double flips : ListAt("certificate.flips_" + kSideKeys[side])) {
        if (!(flips >= -1 && flips <= pairs.width(side))) Reject("it claims {} flips", flips);
        certificate.from[side].flips.push_back(static_cast<int>(flips));
      }
      certificate.from[side].eps = ListAt("certificate.eps_" + kSideKeys[side]);
    }
    return certificate;
  }

  const Safetensors& file_;
};

}  // namespace

// CRC-32 catches every change that lies within 32 bits, and all but one in 2^32 of the others.
std::string ModelChecksum(const Safetensors& contents) {
  uLong crc = 0;
  const auto add = [&](std::span<const std::byte> bytes) {
    if (!bytes.empty())
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  const auto add_text = [&](const std::string& text) {
    add(std::as_bytes(std::span(text.c_str(), text.size() + 1)));
  };
  for (const auto& [key, value] : contents.metadata) {
    if (key == "checksum") continue;
    add_text(key);
    add_text(value);
  }
  for (const auto& [key, tensor] : contents.tensors) {
    add_text(key);
    add_text(tensor.dtype);
    add_text(ShapeText(tensor.shape));
    add(tensor.bytes);
  }
  return fmt::format("crc32:{:08x}", crc);
}

Safetensors EncodeModel(const Model& model) {
  Safetensors file{.metadata = {{"robam_format", std::to_string(kModelFormatVersion)}}};
  EncodePairs(model.pairs(), file);
  EncodeMemory(model.memory(), file);
  EncodeProvenance(model.provenance(), file);
  EncodeCertificate(model.certificate(), file);
  file.metadata["checksum"] = ModelChecksum(file);
  return file;
}

Model DecodeModel(const Safetensors& contents, std::string_view name) {
  const auto version = contents.metadata.find("robam_format");
  if (version == contents.metadata.end()) {
    Reject("{} is not a robam model. To use weights trained elsewhere, see `robam import`", name);
  }
  // Before the checksum, which a later format may compute differently.
  if (std::strtol(version->second.c_str(), nullptr, 10) > kModelFormatVersion) {
    Reject(
        "{} has format version {}, which is newer than the version {} that robam {} reads. "
        "Upgrade robam",
        name, version->second, kModelFormatVersion, Version());
  }
  const auto checksum = contents.metadata.find("checksum");
  if (checksum == contents.metadata.end() || checksum->second != ModelChecksum(contents)) {
    Reject(
        "{} is damaged: its checksum does not match its contents. Copy or train it again; for "
        "weights that you edited, see `robam import`",
        name);
  }
  try {
    return ModelDecoder(contents).Decode();
  } catch (const std::logic_error& error) {  // Our own refusals, and JSON nested too deeply.
    Reject("cannot open the model {}: {}", name, error.what());
  } catch (const Json::exception&) {
    Reject("cannot open the model {}: its metadata is not valid", name);
  }
}

void SaveModel(const Model& model, const std::filesystem::path& path) {
  WriteSafetensors(EncodeModel(model), path);
}

Model LoadModel(const std::filesystem::path& path) {
  return DecodeModel(ReadSafetensors(path), path.string());
}

}  // namespace robam
