// What recall and edits need of a model's strangers.
#pragma once

#include <optional>

#include "robam/model.h"

namespace robam {

// Whether the side is a textbook's exercise, where the memory's answer stands as it is. `share`, if
// given, takes the place of the model's own.
bool IsTextbook(const Model& model, Side side, std::optional<double> share);
// Throws InputError if the share is too small to show.
double ThresholdOf(const Model& model, Side side, std::optional<double> share,
                   const Progress& progress);

// `edited`, with what the user had said about the strangers of `before`, unless it has a share of
// its own. Strangers that have since been stored are left out.
Model WithStrangersOf(const Model& before, Model edited, const Progress& progress);

}  // namespace robam
