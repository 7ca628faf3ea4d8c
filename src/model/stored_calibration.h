// A model's strangers and their calibration in its file. docs/model-file.md describes the layout.
#pragma once

#include "core/safetensors.h"
#include "robam/model.h"

namespace robam {

// The calibration only if it has been measured.
void EncodeCalibration(const Model& model, Safetensors& file);
// Throws InputError if what the file has does not fit the model.
Model WithCalibrationIn(const Safetensors& file, Model model);

}  // namespace robam
