// The Verilog beside this file, with its parameters set, and the files that it reads.
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <fstream>

#include "core/reject.h"
#include "core/text.h"
#include "exchange/export/export_format.h"
#include "exchange/export/verilog/core_model.h"
#include "exchange/export/verilog/core_vectors.h"
#include "io/embedded_files.h"

namespace robam {
namespace {

constexpr size_t kDefaultLanes = 16;
// Vivado is reported to refuse a variable of more than a million bits. A bank's number has three
// digits.
constexpr size_t kMostBitsOfABank = 1'000'000, kMostBanks = 1000;
// Icarus simulates about half a million weights a second, so a larger model gets fewer vectors.
constexpr size_t kCellsTimesVectorsOfAPurpose = 16384, kMostVectorsOfAPurpose = 6;

// Those of SystemVerilog, as which many tools read Verilog.
constexpr std::string_view kVerilogKeywords =
    " accept_on alias always always_comb always_ff always_latch and assert assign assume automatic"
    " before begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle"
    " checker class clocking cmos config const constraint context continue cover covergroup"
    " coverpoint cross deassign default defparam design disable dist do edge else end endcase"
    " endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface"
    " endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable"
    " endtask enum event eventually expect export extends extern final first_match for force"
    " foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone"
    " ignore_bins illegal_bins implements implies import incdir include initial inout input inside"
    " instance int integer interconnect interface intersect join join_any join_none large let"
    " liblist library local localparam logic longint macromodule matches medium modport module"
    " nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or output"
    " package packed parameter pmos posedge primitive priority program property protected pull0"
    " pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase"
    " randsequence rcmos real realtime ref reg reject_on release repeat restrict return rnmos"
    " rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared"
    " sequence shortint shortreal showcancelled signed small soft solve specify specparam static"
    " string strong strong0 strong1 struct super supply0 supply1 sync_accept_on sync_reject_on"
    " table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0"
    " tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with untyped"
    " use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard"
    " wire with within wor xnor xor ";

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

// The width of a port that can number so many things.
int BitsToNumber(size_t count) { return std::bit_width(std::max<size_t>(count, 2) - 1); }

// A line for each word: row by row, and in each the blocks of one part and then of the other.
std::vector<std::string> WeightLines(const CoreModel& core) {
  const CoreShape& shape = core.shape;
  const std::vector<Matrix<double>> parts = core.Parts();
  std::vector<std::string> lines;
  for (size_t row = 0; row < shape.rows(); ++row) {
    for (const Matrix<double>& part : parts) {
      for (size_t first = 0; first < part.cols(); first += shape.lanes) {
        std::vector<bool> word;
        for (size_t k = first; k < first + shape.lanes; ++k) {
          AppendNumber(word, k < part.cols() ? part(row, k) : 0, shape.weight_bits);
        }
        lines.push_back(HexLine(word));
      }
    }
  }
  return lines;
}

// Writes load.mem and the files for $readmemh, whose names begin with `prefix`. Returns the
// parameters that describe them.
Manifest WriteCoreMemories(const CoreModel& core, const std::string& prefix, ExportFolder& folder) {
  const CoreShape& shape = core.shape;
  std::vector<std::string> lines = WeightLines(core);
  const size_t words = lines.size(), word_bits = shape.lanes * shape.weight_bits;
  const size_t bank_words = std::bit_floor(kMostBitsOfABank / word_bits);
  if (words > kMostBanks * bank_words) {
    Reject("the Verilog core holds at most {} bits of weights, but this model has {}",
           kMostBanks * bank_words * word_bits, words * word_bits);
  }
  const auto write = [&](const std::string& name, size_t begin, size_t end) {
    folder.Add(name, fmt::to_string(fmt::join(std::span(lines).subspan(begin, end - begin), "")));
  };
  const std::string weights_file = prefix + (words > bank_words ? "weights_" : "weights.mem");
  for (size_t first = 0; first < words; first += bank_words) {
    write(words > bank_words ? fmt::format("{}{:03}.mem", weights_file, first / bank_words)
                             : weights_file,
          first, std::min(words, first + bank_words));
  }
  if (shape.thresholds) {
    for (const double threshold : core.Thresholds()) {
      lines.push_back(NumberLine(shape.scale() * threshold, shape.field_bits()));
    }
    write(prefix + "thresholds.mem", words, lines.size());
  }
  write("load.mem", 0, lines.size());
  return {{"WEIGHTS_FILE", weights_file},
          {"THRESHOLDS_FILE", prefix + "thresholds.mem"},
          {"WORDS", words},
          {"BANK_WORDS", bank_words},
          {"LOAD_WORDS", lines.size()},
          {"ADDRESS_BITS", BitsToNumber(lines.size())},
          {"DATA_BITS", std::max<size_t>(word_bits, shape.thresholds ? shape.field_bits() : 0)}};
}

// The first hidden unit that a run turns on. Until one is, the far side stays unknown.
std::optional<size_t> FirstUnitOn(const CoreModel& core, const CoreVector& vector) {
  if (core.shape.hidden_units == 0) return {};
  const Matrix<float> blank(1, vector.states[Opposite(vector.from)].cols());
  for (const Side from : {vector.from, Opposite(vector.from)}) {
    const Matrix<double> fields =
        core.first_layer[from]->Field(from, from == vector.from ? vector.cue : blank);
    for (size_t unit = 0; unit < fields.size(); ++unit) {
      if (fields(0, unit) > 0) return unit;
    }
  }
  return {};
}

// Writes vectors.mem and fields.mem, and returns how many vectors each purpose has.
Manifest WriteCoreVectors(const Model& model, const CoreModel& core, ExportFolder& folder,
                          const Progress& progress) {
  const size_t count = std::clamp<size_t>(kCellsTimesVectorsOfAPurpose / core.shape.cells(), 1,
                                          kMostVectorsOfAPurpose);
  std::string vectors, fields;
  size_t vector_count = 0;
  Manifest purposes = Manifest::object();
  for (const Side from : kSides) {
    const Memory& first_layer = *core.first_layer[from];
    for (const CoreVector& vector : MakeCoreVectors(model, first_layer, from, count, progress)) {
      const std::string purpose(vector.purpose);
      purposes[purpose] = purposes.value(purpose, 0) + 1;
      const std::string title =
          fmt::format("// {}: {}, from {}\n", vector_count++, purpose, SideName(from));
      const std::optional<size_t> unit = FirstUnitOn(core, vector);
      vectors +=
          fmt::format("{}{:d} {:x}\n{}{:x} {:d} {:x} {:d} {:x}\n{}{}", title, from == Side::kB,
                      vector.max_rounds, StateLines(vector.cue), vector.passes, vector.settled,
                      vector.rounds, unit.has_value(), unit.value_or(0),
                      StateLines(vector.states.a), StateLines(vector.states.b));
      fields += title;
      const Matrix<double> first_fields = first_layer.Field(from, vector.cue);
      for (const double field : first_fields.values())
        fields += NumberLine(core.shape.scale() * field, 64);
    }
  }
  folder.Add("vectors.mem", fmt::format("{:x}\n{}", vector_count, vectors));
  folder.Add("fields.mem", fields);
  return purposes;
}

// The source, with `name` for its modules and new values for the `parameters` that it declares.
std::string VerilogSource(std::string_view file, const std::string& name,
                          const Manifest& parameters) {
  std::string source(io::EmbeddedBytes(file));
  // Followed by anything else, the word is the program's name in a comment.
  for (const std::string after : {"_", ".v", " #"}) {
    const std::string old_text = "robam" + after, new_text = name + after;
    for (size_t at = 0; (at = source.find(old_text, at)) != std::string::npos;
         at += new_text.size()) {
      source.replace(at, old_text.size(), new_text);
    }
  }
  for (const auto& [key, value] : parameters.items()) {
    const std::string declaration = fmt::format(" {} = ", key);
    if (const size_t at = source.find(declaration); at != std::string::npos) {
      const size_t first = at + declaration.size();
      source.replace(first, source.find_first_of(",;\n", first) - first, value.dump());
    }
  }
  return source;
}

std::vector<OptionSpec> VerilogOptions() {
  return {
      {"lanes", OptionType::kInteger,
       "verilog: weights added in each clock; more take more area and fewer clocks. By default 16, "
       "or as many as a smaller model can use",
       "", 1, kMostCoreLanes},
      {"name", OptionType::kText, "verilog: the name of the module and its files", "robam"},
      {"stream-bits", OptionType::kInteger,
       "verilog: the width of the AXI4-Stream wrapper's data, a multiple of 8", "8", 8, 1024},
      {"core", OptionType::kText,
       "verilog: the folder of an earlier export, whose core is to run this model; by default the "
       "core is made to fit"}};
}

// The shape of the core that was exported to `folder`. Its name and stream width become defaults.
CoreShape ReadEarlierCore(const std::filesystem::path& folder, Settings& settings) {
  std::ifstream stream(folder / "manifest.json");
  try {
    const auto manifest = nlohmann::json::parse(stream);
    settings.try_emplace("name", manifest.at("name").get<std::string>());
    settings.try_emplace("stream-bits", manifest.at("stream_bits").get<int64_t>());
    return manifest.get<CoreShape>();
  } catch (const nlohmann::json::exception&) {
    Reject("core is {}, which has no manifest.json of a Verilog core with a write port",
           folder.string());
  }
}

void RequireModuleName(const std::string& name) {
  if (!OnlyOf(Lower(name), "abcdefghijklmnopqrstuvwxyz_0123456789") || name.size() > 100 ||
      OnlyOf(name.substr(0, 1), "0123456789")) {
    Reject("name is '{}', but must be up to 100 ASCII letters, digits and _, with no digit first",
           name);
  }
  if (kVerilogKeywords.find(' ' + name + ' ') != std::string_view::npos) {
    Reject("name is '{0}', which is a keyword of Verilog. Try {0}_core", name);
  }
}

void WriteVerilog(const Model& model, const Settings& given, ExportFolder& folder,
                  Manifest& manifest, const Progress& progress) {
  Settings settings = given;
  CoreModel core(model);
  const Options asked("export", VerilogOptions(), settings);
  if (asked.Has("core")) {
    if (asked.Has("lanes")) Reject("the core that is given has its own lanes. Leave out lanes");
    core.FitInto(ReadEarlierCore(asked.Text("core"), settings));
  } else {
    const size_t columns =
        std::max(core.shape.b_bits, core.shape.hidden_units > 0 ? core.shape.a_bits : 0);
    core.shape.lanes =
        asked.Has("lanes") ? asked.Integer("lanes") : std::min(kDefaultLanes, columns);
  }
  const Options options("export", VerilogOptions(), settings);
  const std::string& name = options.Text("name");
  RequireModuleName(name);
  const int64_t stream_bits = options.Integer("stream-bits");
  if (stream_bits % 8 != 0) Reject("stream-bits is {}, but must be a multiple of 8", stream_bits);

  // Two cores in one design must not read the same files.
  Manifest parameters = WriteCoreMemories(core, name == "robam" ? "" : name + '_', folder);
  const CoreShape& shape = core.shape;
  const size_t from_a = shape.ClocksOfAPass(Side::kA), from_b = shape.ClocksOfAPass(Side::kB);
  manifest.update(nlohmann::json(shape));
  manifest.update({{"name", name},
                   {"stream_bits", stream_bits},
                   {"cells", shape.cells()},
                   {"field_bits", shape.field_bits()},
                   {"load_words", parameters["LOAD_WORDS"]},
                   {"address_bits", parameters["ADDRESS_BITS"]},
                   {"data_bits", parameters["DATA_BITS"]},
                   {"cycles_per_round", from_a + from_b},
                   {"vectors", WriteCoreVectors(model, core, folder, progress)}});
  parameters.update({{"LANES", shape.lanes},
                     {"LANES_OF_THE_FILES", shape.lanes},
                     {"A_BITS", shape.a_bits},
                     {"B_BITS", shape.b_bits},
                     {"HIDDEN", shape.hidden_units},
                     {"TIED", int{shape.tied}},
                     {"WEIGHT_BITS", shape.weight_bits},
                     {"FIELD_BITS", shape.field_bits()},
                     {"THRESHOLDS", int{shape.thresholds}},
                     {"HALVES", int{shape.halves}},
                     {"INDEX_BITS", BitsToNumber(shape.hidden_units)},
                     {"STREAM_BITS", stream_bits},
                     {"CLOCKS_FROM_A", from_a},
                     {"CLOCKS_FROM_B", from_b}});
  for (const std::string ending : {".v", "_axis.v", "_tb.v"}) {
    folder.Add(name + ending, VerilogSource("robam" + ending, name, parameters));
  }
}

}  // namespace

ExportFormat VerilogFormat() {
  return {"verilog",
          "a core, its weights and a self-checking testbench",
          {".v", ".mem"},
          WriteVerilog,
          VerilogOptions()};
}

}  // namespace robam
