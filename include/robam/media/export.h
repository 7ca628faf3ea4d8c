// Writes a model's weights in the forms that hardware needs. Link robam::media.
#pragma once

#include <filesystem>
#include <string>

#include "robam/model.h"
#include "robam/options.h"

namespace robam {

// Test vectors are made from at most this many pairs, the first ones.
inline constexpr size_t kMaxExportedPairs = 256;

// `format`, with the formats as its choices, and the options of each format.
const std::vector<OptionSpec>& ExportOptions();

// By default writes the weights, their positive and negative parts, any biases, the thresholds for
// -1/+1 and for 0/1 inputs, and test vectors, each as .npy and as CSV. Returns the text of
// manifest.json, which lists them and gives the largest fields. docs/hardware.md describes every
// file. Format "verilog" writes a core with its weights and a testbench instead.
//
// `folder` is made if need be. An earlier export there is replaced, once the new files are all
// written. Throws InputError rather than overwrite any other file, and for a model that the
// format cannot hold.
std::string Export(const Model& model, const std::filesystem::path& folder,
                   const Progress& progress = {}, Settings settings = {});

}  // namespace robam
