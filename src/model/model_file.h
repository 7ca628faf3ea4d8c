// A model as safetensors contents. docs/model-file.md describes the layout.
#pragma once

#include <string>
#include <string_view>

#include "core/safetensors.h"
#include "robam/model.h"

namespace robam {

inline constexpr int kModelFormatVersion = 2;

// With the certificate only if it is already whole.
Safetensors EncodeModel(const Model& model);
// Throws InputError, naming the file, unless the contents are a whole and consistent model.
Model DecodeModel(const Safetensors& contents, std::string_view name);

// Over every tensor and all the metadata but the checksum itself.
std::string ModelChecksum(const Safetensors& contents);

}  // namespace robam
