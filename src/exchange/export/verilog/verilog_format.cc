// The core and testbench beside this file, with their parameters set, and the files that they read.
#include <algorithm>
#include <bit>
#include <cmath>

#include "core/reject.h"
#include "exchange/export/export_format.h"
#include "exchange/export/verilog/core_vectors.h"
#include "io/embedded_files.h"
#include "memory/matrix/matrix_layers.h"

namespace robam {
namespace {

constexpr size_t kDefaultLanes = 16;
// Icarus simulates about a million weights a second, so a larger model gets fewer vectors.
constexpr size_t kCellsTimesVectorsOfAPurpose = 16384, kMostVectorsOfAPurpose = 6;

// Bit i of the number is `bits[i]`.
std::string HexLine(const std::vector<bool>& bits) {
  std::string text((bits.size() + 3) / 4, '0');
  for (size_t digit = 0; digit < text.size(); ++digit) {
    unsigned value = 0;
    for (size_t i = 4 * digit; i < std::min(bits.size(), 4 * digit + 4); ++i) {
      value |= static_cast<unsigned>(bits[i]) << i % 4;
    }
    text[text.size() - 1 - digit] = "0123456789abcdef"[value];
  }
  return text + '\n';
}

// In two's complement, but for a single bit, which holds the sign.
void AppendNumber(std::vector<bool>& bits, double number, int width) {
  const auto value = static_cast<uint64_t>(width == 1 ? number > 0 : static_cast<int64_t>(number));
  for (int i = 0; i < width; ++i) bits.push_back((value >> i & 1) != 0);
}

std::string NumberLine(double number, int width) {
  std::vector<bool> bits;
  AppendNumber(bits, number, width);
  return HexLine(bits);
}

// A line of the bits that are +1, and one of those that are known.
template <typename T>
std::string StateLines(const Matrix<T>& state) {
  std::vector<bool> plus, known;
  for (const T value : state.values()) {
    plus.push_back(value > 0);
    known.push_back(value != 0);
  }
  return HexLine(plus) + HexLine(known);
}

int SignedWidth(double least, double most) {
  return std::bit_width(static_cast<uint64_t>(std::max({most, -least - 1, 1.0}))) + 1;
}

// A model in the core's terms, which robam.v explains.
struct VerilogCore {
  explicit VerilogCore(const Model& model) {
    const Memory& memory = model.memory();
    const bool network = IsStepNetwork(memory) && IsTied(memory);
    if (!network && !memory.traits().linear) Refuse(model, "is neither");
    for (const Side from : kSides) {
      const auto layers = MatrixLayers(memory, from);
      for (const auto& layer : layers) {
        if (!layer->whole_weights()) Refuse(model, "has weights that are not whole");
        // Beyond this a network's own sums are rounded, and the core's are not.
        if (network && layer->largest_field(from) > 0x1p24) Refuse(model, "has too large weights");
      }
      if (network && std::ranges::any_of(ThresholdsOn(*layers[1], Opposite(from)),
                                         [](double threshold) { return threshold != 0; })) {
        Refuse(model, "has biases on its outputs");
      }
      SetFirstLayer(*layers.front(), from);
      largest_field = std::max(largest_field, layers.back()->largest_field(from));
    }
    if (network) hidden = first_layer.a->width(Side::kB);
    tied = IsTied(memory);
    parts.push_back(first_layer[network ? Side::kB : Side::kA]->parts().weights);
    if (network) parts.push_back(first_layer.a->parts().weights.Transposed());
    if (!tied) parts.push_back(first_layer.b->parts().weights);
    for (const Matrix<double>& part : parts) {
      const auto [least, most] = std::ranges::minmax(part.values());
      if (least < -1 || most > 1 || std::ranges::count(part.values(), 0) > 0) {
        weight_bits = std::max(weight_bits, SignedWidth(least, most));
      }
    }
  }

  [[noreturn]] static void Refuse(const Model& model, std::string_view fault) {
    Reject(
        "the Verilog core runs a matrix of whole weights, or a detector, but this model, made by "
        "method {}, {}. Train one with method max-margin or detector, with any stuck cells on "
        "whole levels",
        model.provenance().method, fault);
  }

  // Sums are whole, so a threshold between two whole numbers acts as their midpoint does, and one
  // that no sum can reach as the nearest such.
  void SetFirstLayer(const MatrixMemory& layer, Side from) {
    MatrixMemory::Parts exact{.weights = layer.parts().weights};
    std::vector<double>& values = exact.thresholds[Opposite(from)];
    values = ThresholdsOn(layer, Opposite(from));
    for (size_t unit = 0; unit < values.size(); ++unit) {
      const double reach = layer.fan_in(from).total[unit];
      values[unit] = std::clamp((std::floor(values[unit]) + std::ceil(values[unit])) / 2,
                                -reach - 1, reach + 1);
      largest_field = std::max(largest_field, reach + std::abs(values[unit]));
      halves = halves || values[unit] != std::trunc(values[unit]);
      thresholds.push_back(values[unit]);
    }
    first_layer[from] = std::make_shared<MatrixMemory>(std::move(exact));
  }

  double scale() const { return halves ? 2 : 1; }
  int field_bits() const { return SignedWidth(0, scale() * largest_field); }
  bool has_thresholds() const { return std::ranges::count(thresholds, 0) < std::ssize(thresholds); }
  size_t cells() const { return parts[0].size() + (parts.size() > 1 ? parts[1].size() : 0); }

  size_t CyclesOfARound(size_t lanes) const {
    const auto step = [&](const Matrix<double>& part) {
      return part.rows() * ((part.cols() + lanes - 1) / lanes) + 3;
    };
    return 2 * (step(parts[0]) + (hidden > 0 ? step(parts[1]) : 0));
  }

  PerSide<std::shared_ptr<const MatrixMemory>> first_layer;
  std::vector<Matrix<double>> parts;  // Of the memory's lines, from their low bits.
  std::vector<double> thresholds;
  size_t hidden = 0;
  int weight_bits = 1;
  double largest_field = 0;
  bool tied = true, halves = false;
};

std::string WeightsFile(const VerilogCore& core) {
  std::string text;
  for (size_t row = 0; row < core.parts[0].rows(); ++row) {
    std::vector<bool> line;
    for (const Matrix<double>& part : core.parts) {
      for (const double weight : part.Row(row)) AppendNumber(line, weight, core.weight_bits);
    }
    text += HexLine(line);
  }
  return text;
}

// Writes vectors.mem and fields.mem, and returns the parameters that give their lengths.
Manifest WriteCoreVectors(const Model& model, const VerilogCore& core, ExportFolder& folder,
                          Manifest& manifest, const Progress& progress) {
  const size_t count =
      std::clamp<size_t>(kCellsTimesVectorsOfAPurpose / core.cells(), 1, kMostVectorsOfAPurpose);
  std::string vectors, fields;
  size_t vector_count = 0, field_count = 0;
  Manifest& purposes = manifest["vectors"] = Manifest::object();
  for (const Side from : kSides) {
    const Memory& first_layer = *core.first_layer[from];
    for (const CoreVector& vector : MakeCoreVectors(model, first_layer, from, count, progress)) {
      const std::string purpose(vector.purpose);
      purposes[purpose] = purposes.value(purpose, 0) + 1;
      const std::string title =
          fmt::format("// {}: {}, from {}\n", vector_count++, purpose, SideName(from));
      vectors +=
          fmt::format("{}{:d} {:x}\n{}{:d} {:x} {:x}\n{}{}", title, from == Side::kB,
                      vector.max_rounds, StateLines(vector.cue), vector.settled, vector.rounds,
                      vector.passes, StateLines(vector.states.a), StateLines(vector.states.b));
      fields += title;
      const Matrix<double> first_fields = first_layer.Field(from, vector.cue);
      for (const double field : first_fields.values())
        fields += NumberLine(core.scale() * field, 64);
      field_count += first_fields.size();
    }
  }
  folder.Add("vectors.mem", vectors);
  folder.Add("fields.mem", fields);
  return {{"VECTORS", vector_count}, {"FIELDS", field_count}};
}

// The source, with new defaults for those of the `parameters` that it declares.
std::string WithParameters(std::string_view file, const Manifest& parameters) {
  std::string source(io::EmbeddedBytes(file));
  for (const auto& [name, value] : parameters.items()) {
    const std::string declaration = fmt::format("parameter {} = ", name);
    if (const size_t at = source.find(declaration); at != std::string::npos) {
      const size_t first = at + declaration.size();
      source.replace(first, source.find_first_not_of("0123456789", first) - first, value.dump());
    }
  }
  return source;
}

void WriteVerilog(const Model& model, ExportFolder& folder, Manifest& manifest,
                  const Progress& progress) {
  const VerilogCore core(model);
  const size_t a_bits = model.pairs().width(Side::kA), b_bits = model.pairs().width(Side::kB);
  const size_t lanes = std::min(kDefaultLanes, core.hidden > 0 ? std::max(a_bits, b_bits) : b_bits);
  manifest.update({{"a_bits", a_bits},
                   {"b_bits", b_bits},
                   {"hidden_units", core.hidden},
                   {"cells", core.cells()},
                   {"weight_bits", core.weight_bits},
                   {"field_bits", core.field_bits()},
                   {"lanes", lanes},
                   {"cycles_per_round", core.CyclesOfARound(lanes)}});

  folder.Add("weights.mem", WeightsFile(core));
  if (core.has_thresholds()) {
    std::string text;
    for (const double value : core.thresholds)
      text += NumberLine(core.scale() * value, core.field_bits());
    folder.Add("thresholds.mem", text);
  }
  Manifest parameters = WriteCoreVectors(model, core, folder, manifest, progress);
  parameters.update({{"LANES", lanes},
                     {"A_BITS", a_bits},
                     {"B_BITS", b_bits},
                     {"HIDDEN", core.hidden},
                     {"TIED", int{core.tied}},
                     {"WEIGHT_BITS", core.weight_bits},
                     {"FIELD_BITS", core.field_bits()},
                     {"THRESHOLDS", int{core.has_thresholds()}},
                     {"HALVES", int{core.halves}}});
  for (const char* file : {"robam.v", "robam_tb.v"})
    folder.Add(file, WithParameters(file, parameters));
}

}  // namespace

ExportFormat VerilogFormat() {
  return {
      "verilog", "a core, its weights and a self-checking testbench", {".v", ".mem"}, WriteVerilog};
}

}  // namespace robam
