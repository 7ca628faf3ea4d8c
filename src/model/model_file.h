// A model as safetensors contents. docs/model-file.md describes the layout.
#pragma once

#include <string>

#include "core/safetensors.h"
#include "robam/model.h"

namespace robam {

inline constexpr int kModelFormatVersion = 3;

// Over every tensor and all the metadata but the checksum itself.
std::string ModelChecksum(const Safetensors& contents);

// Throws InputError unless the file has that tensor, with so many axes.
const Tensor& TensorAt(const Safetensors& file, const std::string& key, size_t least_axes,
                       size_t most_axes);
// The values of a tensor of one axis; none if it is absent.
std::vector<double> ListAt(const Safetensors& file, const std::string& key);

// The strangers, and their calibration if it has been measured.
void EncodeCalibration(const Model& model, Safetensors& file);
// Throws InputError if what the file has does not fit the model.
Model WithCalibrationIn(const Safetensors& file, Model model);

}  // namespace robam
