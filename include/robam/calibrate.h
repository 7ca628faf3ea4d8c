// Sets, and tells, how many strangers a model accepts.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "robam/model.h"
#include "robam/options.h"

namespace robam {

// The option `strangers`, of every method, and of recall and evaluate.
OptionSpec StrangersOption();

// The same model, measured on the caller's own strangers. It keeps them, and measures again after
// an edit. `share` is the most that it then accepts: on the sides that are given strangers, or on
// every side if none is. Throws InputError if a stranger is a stored pattern, or there are too few
// to show `share`.
Model Calibrate(const Model& model, const Cues& strangers, std::optional<double> share = {},
                const Progress& progress = {});

struct StrangerRate {
  // The strangers that default recall accepts, plus one, over those tried, plus one. Nothing if
  // there are none to try, as with a single label.
  std::optional<double> accepted;
  size_t tried = 0;
  bool given = false;  // Whether they are the caller's own.
  // Pairs whose pattern, had it not been stored, would be accepted as the second pair's.
  std::vector<std::pair<size_t, size_t>> lookalikes;
};
// For one of DamagedSides(). For a memory of weights it is an upper bound, since that must also
// settle on the pair.
StrangerRate StrangersAccepted(const Model& model, Side side, const Progress& progress = {});

}  // namespace robam
