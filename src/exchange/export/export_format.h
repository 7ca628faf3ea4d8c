// A way to write a model out. The table of them is in export.cc.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "exchange/export/export_folder.h"
#include "robam/model.h"
#include "robam/options.h"

namespace robam {

using Manifest = nlohmann::ordered_json;

struct ExportFormat {
  std::string name;
  std::string help;                     // A phrase.
  std::vector<std::string> extensions;  // Of its files. An export deletes no others.
  // Writes the files, and adds to the manifest, which already describes the model. Throws
  // InputError for a model that the format cannot hold.
  void (*write)(const Model& model, const Settings& settings, ExportFolder& folder,
                Manifest& manifest, const Progress& progress);
  std::vector<OptionSpec> options;  // Its own, which `settings` may hold.
};

}  // namespace robam
