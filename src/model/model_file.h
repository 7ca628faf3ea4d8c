// A model as safetensors contents. docs/model-file.md describes the layout.
#pragma once

#include <string>

#include "core/safetensors.h"
#include "robam/model.h"

namespace robam {

inline constexpr int kModelFormatVersion = 3;

// Over every tensor and all the metadata but the checksum itself.
std::string ModelChecksum(const Safetensors& contents);

}  // namespace robam
