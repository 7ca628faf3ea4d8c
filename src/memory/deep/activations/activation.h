// All that a deep memory needs to know of the function that its hidden units apply.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace robam {

// How an exact activation moves from its value at a centre while its argument moves by any amount
// within [low, high], where low <= 0 <= high. Bounds may be loose or infinite, but never too tight.
struct ActivationSpread {
  double fall = 0, rise = 0;   // The range of its change.
  double under = 0, over = 0;  // The range of its change less the tangent's.
  double steepest = 0;         // The largest slope of a chord from the centre.
};

struct Activation {
  std::string_view name;

  // Recall and attacks, in single precision.
  void (*apply)(std::span<float> fields);
  // Multiplies one cue's gradient by each unit's slope or, where that is useless, by a surrogate.
  void (*pull_back)(std::span<const float> fields, std::span<const float> outputs,
                    std::span<float> gradient);

  // Proofs. `output` is value(centre).
  double error;  // The most by which `apply` differs from `value`.
  double (*value)(double field);
  double (*tangent)(double output);  // The slope of the line that `spread` measures from.
  ActivationSpread (*spread)(double centre, double output, double low, double high);
};

const std::vector<Activation>& Activations();
// Throws InputError, listing the activations, if there is none of that name.
const Activation& FindActivation(std::string_view name);

}  // namespace robam
