#include <nlohmann/json.hpp>

#include "console.h"
#include "robam/media/export.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

using Json = nlohmann::ordered_json;

void PrintExport(const Json& manifest, const std::string& folder) {
  Print("Wrote {} files to {}; manifest.json lists them.\n", manifest["files"].size() + 1,
        Printable(folder));
  if (manifest.contains("cycles_per_round")) {
    const auto number = [&](const char* key) { return manifest[key].get<size_t>(); };
    Print("{} of {}, {}-bit fields; a round takes {} cycles on {}\n",
          Counted(number("cells"), "weight"), Counted(number("weight_bits"), "bit"),
          number("field_bits"), number("cycles_per_round"), Counted(number("lanes"), "lane"));
    Print("To test it, run there: iverilog -g2012 -o sim {0}.v {0}_tb.v && vvp sim\n",
          manifest["name"].get<std::string>());
  }
  for (const Json& matrix : manifest.value("matrices", Json::array())) {
    Print("{}: {}, largest magnitude {}\n", matrix["name"].get<std::string>(),
          ShapeText(matrix["shape"].get<Shape>()),
          NumberText(matrix["largest_weight"].get<double>()));
  }
  for (const Side from : kSides) {
    const Json direction = manifest.value("from_" + SideKey(from), Json::object());
    if (!direction.contains("tests")) continue;
    Print("from {}: {} test vectors", SideName(from), direction["tests"]["pair"].size());
    if (direction.contains("largest_field")) {
      Print(", largest field {}", NumberText(direction["largest_field"].get<double>()));
    }
    if (direction.contains("accumulator_bits")) {
      Print(", {}-bit signed accumulator", direction["accumulator_bits"].get<int>());
    }
    Print("\n");
  }
}

ExitStatus RunExport(const Invocation& call) {
  if (!call.options.Has("output")) Refuse("name the folder to write with -o");
  const std::string& folder = call.options.Text("output");
  const Json manifest =
      Json::parse(Export(LoadModel(call.At("MODEL")), folder, call.progress, call.groups[0]));
  if (manifest["stored"] != manifest["pairs"]) {
    Warn(fmt::format("these weights store only {} of the {} pairs",
                     manifest["stored"].get<size_t>(), manifest["pairs"].get<size_t>()));
  }
  if (call.json) {
    PrintText(manifest.dump(-1, ' ', true) + '\n');
  } else {
    PrintExport(manifest, folder);
  }
  return kDone;
}

}  // namespace

Command ExportCommand() {
  return {.name = "export",
          .summary = "Write a model for hardware, as arrays or as a Verilog core",
          .positionals = {ModelArgument()},
          .options = {{"output", OptionType::kText, "the folder to write"}},
          .groups = {{"What to write", ExportOptions()}},
          .notes =
              "Arrays have their rows on the A side. The weights also come split into positive\n"
              "and negative parts, and the thresholds in a second form for inputs of 0 and 1.\n"
              "Verilog needs a matrix of whole weights, as from max-margin, or a detector.\n",
          .examples = {"robam export model.safetensors -o chip/",
                       "robam export model.safetensors -o chip/ --format verilog",
                       "robam export other.safetensors -o words/ --format verilog --core chip/"},
          .run = RunExport};
}

}  // namespace robam::cli
