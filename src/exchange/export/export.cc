// The table of export formats, and what they share. Each is defined in a file of its own.
#include "robam/media/export.h"

#include <algorithm>

#include "core/reject.h"
#include "core/text.h"
#include "exchange/export/export_format.h"
#include "robam/support/model_contents.h"

namespace robam {

ExportFormat ArraysFormat();
ExportFormat VerilogFormat();

namespace {

const std::vector<ExportFormat>& ExportFormats() {
  static const std::vector<ExportFormat> formats = {ArraysFormat(), VerilogFormat()};
  return formats;
}

}  // namespace

const std::vector<OptionSpec>& ExportOptions() {
  static const std::vector<OptionSpec> options = [] {
    std::vector<OptionSpec> all = {
        {"format", OptionType::kText, "what to write", ExportFormats().front().name}};
    for (const ExportFormat& format : ExportFormats()) {
      all.front().choices.push_back(format.name);
      all.front().help += fmt::format("; {} is {}", format.name, format.help);
      all.insert(all.end(), format.options.begin(), format.options.end());
    }
    return all;
  }();
  return options;
}

std::string Export(const Model& model, const std::filesystem::path& folder,
                   const Progress& progress, Settings settings) {
  const Options options("export", ExportOptions(), settings);
  const auto format =
      std::ranges::find(ExportFormats(), options.Text("format"), &ExportFormat::name);
  settings.erase("format");
  for (const auto& [name, value] : settings) {
    if (std::ranges::count(format->options, name, &OptionSpec::name) == 0) {
      Reject("the option {} has no effect on format {}", name, format->name);
    }
  }
  if (!model.memory().traits().has_weights) {
    Reject(
        "a model made by method {} looks its pairs up and has no weights to export. Train one with "
        "method max-margin or detector",
        model.provenance().method);
  }
  std::vector<std::string> extensions;
  for (const ExportFormat& any : ExportFormats()) {
    extensions.insert(extensions.end(), any.extensions.begin(), any.extensions.end());
  }
  ExportFolder files(folder, extensions);
  const Certificate& certificate = model.certificate(progress);
  Manifest manifest = {{"robam_export", 1},
                       {"format", format->name},
                       {"model_checksum", EncodeModel(model).metadata.at("checksum")},
                       {"method", model.provenance().method},
                       {"kind", model.memory().traits().name},
                       {"pairs", model.pairs().size()},
                       {"stored", certificate.StoredCount()},
                       {"flips", certificate.LeastFlips()}};
  for (const auto& [key, value] : model.memory().Attributes()) manifest[key] = value;
  format->write(model, settings, files, manifest, progress);
  manifest["files"] = files.files();
  std::string text = manifest.dump(2) + '\n';
  files.Commit(text);
  return text;
}

}  // namespace robam
