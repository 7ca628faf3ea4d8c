#include "model/model_file.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/reject.h"
#include "model/stored_patterns.h"
#include "robam/encoder.h"
#include "robam/limits.h"
#include "robam/model_lock.h"
#include "search/pattern_index.h"
#include "space/space.h"

namespace robam {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kStopCauseNames[] = {"own-rule", "time-limit", "interrupted"};
constexpr std::string_view kHistoryPrefix = "history.";

// Writing.

std::string JsonText(const Json& value) {
  // A file's name need not be UTF-8, but JSON must be.
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A few at a time, since a value of JSON takes many times the memory of a short label.
std::string LabelsText(std::span<const std::string> labels) {
  constexpr size_t kAtOnce = 4096;
  std::string text = "[";
  for (size_t first = 0; first < labels.size(); first += kAtOnce) {
    const auto some = labels.subspan(first, std::min(kAtOnce, labels.size() - first));
    const std::string list = JsonText(Json::array_t(some.begin(), some.end()));
    text.append(first == 0 ? "" : ",").append(list, 1, list.size() - 2);
  }
  return text + "]";
}

template <typename T>
Tensor ListTensor(const std::string& dtype, const std::vector<T>& values) {
  return Tensor::Of(dtype, {values.size()}, std::vector<double>(values.begin(), values.end()));
}

template <typename T>
Tensor RawTensor(std::string dtype, std::vector<size_t> shape, MatrixView<const T> values) {
  const auto bytes = std::as_bytes(std::span(values.data(), values.rows() * values.cols()));
  return {std::move(dtype), std::move(shape), {bytes.begin(), bytes.end()}};
}

// No weights were fitted to the codes of a lookup's labels, so they can be dealt again.
bool CodesFollowFromLabels(const Model& model) {
  const Pairs& pairs = model.pairs();
  return !model.memory().traits().has_weights && DamagedSides(pairs).size() == 1 &&
         pairs.patterns(Side::kB).bits == PatternBits::CodesOf(pairs.labels());
}

void EncodePairs(const Model& model, Safetensors& file) {
  const Pairs& pairs = model.pairs();
  for (const Side side : kSides) {
    const auto& [bits, shape, coding, source] = pairs.patterns(side);
    std::vector<size_t> axes = shape;
    axes.insert(axes.begin(), pairs.size());
    if (!bits.symbols().empty()) {
      // Vectors that are their own partners are kept once.
      const Patterns& a = pairs.patterns(Side::kA);
      const bool again = side == Side::kB && coding.medium == Coding::Medium::kVector &&
                         coding == a.coding && shape == a.shape && bits == a.bits;
      if (!again) file.tensors[CellsTensorName(Cells(coding), side)] = CellsTensor(bits, axes);
    } else if (bits.size() <= kMostUnpackedBits) {
      file.tensors[SideKey(side)] = RawTensor("I8", axes, bits.signs().View());
    } else {
      file.metadata["shape_" + SideKey(side)] = JsonText(shape);
      if (side == Side::kA || !CodesFollowFromLabels(model)) {
        file.tensors[SideKey(side) + "_packed"] = PackPatterns(bits);
      }
    }
    file.metadata["coding_" + SideKey(side)] = CodingToJson(coding);
  }
  file.metadata["labels"] = LabelsText(pairs.labels());
}

void EncodeMemory(const Memory& memory, Safetensors& file) {
  file.metadata["kind"] = memory.traits().name;
  file.metadata.merge(memory.Attributes());
  for (const MemoryTensor& tensor : memory.Tensors()) {
    if (const auto* single = std::get_if<MatrixView<const float>>(&tensor.values)) {
      file.tensors[tensor.name()] = RawTensor("F32", tensor.shape(), *single);
    } else {
      const auto view = std::get<MatrixView<const double>>(tensor.values);
      file.tensors[tensor.name()] =
          Tensor::Compact(tensor.shape(), {view.data(), view.rows() * view.cols()});
    }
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
  file.metadata["summary"] =
      JsonText({{"stop_reason", summary.stop_reason},
                {"interrupted", summary.interrupted()},
                {"stop_cause", kStopCauseNames[static_cast<int>(summary.stop_cause)]},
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
    const auto& [flips, eps, radii] = certificate.from[side];
    file.tensors["certificate.flips_" + SideKey(side)] = ListTensor("I32", flips);
    if (!eps.empty()) file.tensors["certificate.eps_" + SideKey(side)] = ListTensor("F64", eps);
    if (!radii.empty())
      file.tensors["certificate.radius_" + SideKey(side)] = ListTensor("F64", radii);
  }
  file.metadata["certificate_exact"] = JsonText(certificate.exact);
}

// Reading. Its errors say what is wrong, and DecodeModel adds the file's name.

bool BelongsToMemory(std::string_view key) {
  constexpr std::string_view kOthers[] = {"a",        "b",        "a_packed",
                                          "b_packed", "a_cells",  "b_cells",
                                          "a_values", "b_values", "pair_weights"};
  return std::ranges::count(kOthers, key) == 0 && !key.starts_with(kHistoryPrefix) &&
         !key.starts_with("certificate.") && !key.starts_with("calibration.");
}

// Formats 1 and 2 did not lower a radius for a moved rival, and gave every small side the paper -1.
Model WithMovesProved(const Model& model) {
  const Pairs& pairs = model.pairs();
  const PoseRange poses = model.memory().poses();
  for (const Side side : kSides) {
    if (RangeOnSide(pairs, side, poses).shifts > 0 && pairs.width(side) <= kTextbookCells &&
        IndexOf(pairs, side).paper() > 0) {
      return model.WithOwnProofs();
    }
  }
  Certificate certificate = model.certificate();
  LowerForMovedRivals(certificate, pairs, poses);
  return {pairs, model.shared_memory(), model.provenance(), std::move(certificate)};
}

class ModelDecoder {
 public:
  explicit ModelDecoder(Safetensors file) : file_(std::move(file)) {}

  Model Decode() && {
    std::vector<std::string> labels = JsonAt("labels");
    Patterns a = PatternsOf(Side::kA, labels);
    const bool again = file_.tensors.contains("a_values") && !file_.tensors.contains("b_values") &&
                       TextAt("coding_a") == TextAt("coding_b");
    Patterns b = again ? a : PatternsOf(Side::kB, labels);
    const Pairs pairs(std::move(a), std::move(b), std::move(labels));
    const std::shared_ptr<const Memory> memory = MemoryOf(pairs);
    const Model unproved(pairs, memory, ProvenanceOf(pairs));
    if (!file_.tensors.contains("certificate.flips_a")) return WithCalibrationIn(file_, unproved);
    Model model(pairs, memory, unproved.provenance(), CertificateOf(pairs));
    return JsonAt("robam_format") < 3 ? WithMovesProved(model) : WithCalibrationIn(file_, model);
  }

 private:
  const std::string& TextAt(const std::string& key) const {
    if (!file_.metadata.contains(key)) Reject("its metadata has no {}", key);
    return file_.metadata.at(key);
  }

  Json JsonAt(const std::string& key) const { return ParseShallowJson(TextAt(key)); }

  const KindTraits& Kind() const {
    const auto* kind = std::ranges::find(kMemoryKinds, TextAt("kind"), &KindTraits::name);
    if (kind == std::end(kMemoryKinds)) Reject("its kind, {}, is unknown", TextAt("kind"));
    return *kind;
  }

  Patterns PatternsOf(Side side, const std::vector<std::string>& labels) {
    constexpr size_t kMostAxes = 65;
    const std::string key = SideKey(side), packed = key + "_packed";
    Patterns patterns{.coding = CodingFromJson(TextAt("coding_" + key))};
    if (const Cells cells(patterns.coding); cells.has_symbols()) {
      const std::string name = CellsTensorName(cells, side);
      const Shape& axes = TensorAt(file_, name, 2, kMostAxes).shape;
      patterns.shape.assign(axes.begin() + 1, axes.end());
      patterns.bits = PatternsInCellsTensor(std::move(file_.tensors.at(name)), cells, name);
    } else if (file_.tensors.contains(packed)) {
      double width = 1;
      for (const Json& axis : JsonAt("shape_" + key)) {
        width *= patterns.shape.emplace_back(axis.is_number_unsigned() ? axis.get<size_t>() : 0);
      }
      if (!(width >= 1 && width <= kMaxBits) || patterns.shape.size() >= kMostAxes) {
        Reject("its shape_{} is not valid", key);
      }
      patterns.bits = UnpackPatterns(file_.tensors.at(packed), width, packed);
    } else if (side == Side::kB && !file_.tensors.contains(key) && !Kind().has_weights &&
               patterns.coding.medium == Coding::Medium::kLabels) {
      patterns.bits = PatternBits::CodesOf(labels);
    } else {
      const Tensor& tensor = TensorAt(file_, key, 2, kMostAxes);
      if (tensor.dtype != "I8" || tensor.bytes.empty())
        Reject("tensor {} holds no I8 patterns", key);
      RequireMemory(1.5 * tensor.bytes.size(), "the stored patterns");
      const auto* bits = reinterpret_cast<const int8_t*>(tensor.bytes.data());
      const size_t count = tensor.shape[0], size = tensor.bytes.size();
      patterns.bits = Matrix<int8_t>(count, size / count, std::vector<int8_t>(bits, bits + size));
      patterns.shape.assign(tensor.shape.begin() + 1, tensor.shape.end());
    }
    return patterns;
  }

  std::shared_ptr<const Memory> MemoryOf(const Pairs& pairs) const {
    MemoryContents contents{.attributes = file_.metadata, .pairs = pairs};
    for (const auto& [key, tensor] : file_.tensors) {
      if (!BelongsToMemory(key)) continue;
      if (TensorAt(file_, key, 1, 2).bytes.empty()) Reject("tensor {} is empty", key);
      contents.arrays[key] = {tensor.shape.size() == 1 ? 1 : tensor.shape[0], tensor.shape.back(),
                              tensor.Values()};
    }
    std::shared_ptr<const Memory> memory = Kind().build(std::move(contents));
    // The certificate may rest on a tensor that the memory had no place for.
    std::map<std::string, Shape> used;
    for (const MemoryTensor& tensor : memory->Tensors()) used[tensor.name()] = tensor.shape();
    for (const auto& [key, tensor] : file_.tensors) {
      if (!BelongsToMemory(key) || used[key] == tensor.shape) continue;
      Reject("a {} memory has no place for tensor {} of the shape ({})", Kind().name, key,
             ShapeText(tensor.shape));
    }
    return memory;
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

  static StopCause StopCauseOf(const Json& summary) {
    // A file may have this beside another cause, if it was its proof that was stopped.
    if (summary.at("interrupted")) return StopCause::kInterrupted;
    if (!summary.contains("stop_cause")) {  // Format 1 has only the phrase.
      const bool late = summary.at("stop_reason") == "reached the time limit" ||
                        summary.at("stop_reason") == "the time limit was reached";
      return late ? StopCause::kTimeLimit : StopCause::kOwnRule;
    }
    const auto* name = std::ranges::find(kStopCauseNames, summary["stop_cause"].get<std::string>());
    if (name == std::end(kStopCauseNames)) Reject("its stop_cause is unknown");
    return static_cast<StopCause>(name - kStopCauseNames);
  }

  Provenance ProvenanceOf(const Pairs& pairs) const {
    const Json json = JsonAt("summary"), seed = JsonAt("seed");
    Summary summary{.stop_reason = json.at("stop_reason"),
                    .notes = json.at("notes"),
                    .pair_weights = ListAt(file_, "pair_weights"),
                    .stop_cause = StopCauseOf(json)};
    if (!summary.pair_weights.empty() && summary.pair_weights.size() != pairs.size()) {
      Reject("it has {} pair weights for {} pairs", summary.pair_weights.size(), pairs.size());
    }
    for (const Json& fact : json.at("facts")) {
      summary.facts.emplace_back(fact.at(0), FactOf(fact.at(1)));
    }
    for (const auto& [key, tensor] : file_.tensors) {
      if (!key.starts_with(kHistoryPrefix)) continue;
      summary.history[key.substr(kHistoryPrefix.size())] = ListAt(file_, key);
    }
    if (!seed.is_number_unsigned()) Reject("its seed is not a whole number");
    return {TextAt("method"), JsonAt("options"), seed, std::move(summary)};
  }

  Certificate CertificateOf(const Pairs& pairs) const {
    Certificate certificate{.exact = JsonAt("certificate_exact")};
    for (const Side side : kSides) {
      for (const double flips : ListAt(file_, "certificate.flips_" + SideKey(side))) {
        if (!(flips >= -1 && flips <= pairs.width(side))) Reject("it claims {} flips", flips);
        certificate.from[side].flips.push_back(static_cast<int>(flips));
      }
      certificate.from[side].eps = ListAt(file_, "certificate.eps_" + SideKey(side));
      certificate.from[side].radii = ListAt(file_, "certificate.radius_" + SideKey(side));
    }
    return certificate;
  }

  Safetensors file_;
};

}  // namespace

const Tensor& TensorAt(const Safetensors& file, const std::string& key, size_t least_axes,
                       size_t most_axes) {
  if (!file.tensors.contains(key)) Reject("it has no tensor {}", key);
  const Tensor& tensor = file.tensors.at(key);
  if (tensor.shape.size() < least_axes || tensor.shape.size() > most_axes) {
    Reject("tensor {} has the shape ({})", key, ShapeText(tensor.shape));
  }
  return tensor;
}

std::vector<double> ListAt(const Safetensors& file, const std::string& key) {
  return file.tensors.contains(key) ? TensorAt(file, key, 1, 1).Values() : std::vector<double>();
}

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
    add(tensor.data());
  }
  return fmt::format("crc32:{:08x}", crc);
}

Safetensors EncodeModel(const Model& model) {
  Safetensors file{.metadata = {{"robam_format", std::to_string(kModelFormatVersion)}}};
  EncodePairs(model, file);
  EncodeMemory(model.memory(), file);
  EncodeProvenance(model.provenance(), file);
  if (model.certified()) EncodeCertificate(model.certificate(), file);
  EncodeCalibration(model, file);
  file.metadata["checksum"] = ModelChecksum(file);
  return file;
}

Model DecodeModel(Safetensors contents, std::string_view name) {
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
    return ModelDecoder(std::move(contents)).Decode();
  } catch (const std::logic_error& error) {  // Our own refusals, and JSON nested too deeply.
    Reject("cannot open the model {}: {}", name, std::string_view(error.what()));
  } catch (const Json::exception&) {
    Reject("cannot open the model {}: its metadata is not valid", name);
  }
}

void SaveModel(const Model& model, const std::filesystem::path& path, const Progress& progress) {
  if (!model.certified_only_on_request()) model.certificate(progress);
  for (const Side side : DamagedSides(model.pairs())) {
    if (!model.provenance().summary.interrupted()) model.calibration(side, progress);
  }
  ModelLock lock(path);
  AtomicFile file(path, FileKind::kModel);
  WriteSafetensors(EncodeModel(model), path.string(), file);
  lock.Commit(file);
}

Model LoadModel(const std::filesystem::path& path) {
  return DecodeModel(ReadSafetensors(path), path.string());
}

}  // namespace robam
