// The table of activations. Each is defined in the file of its family.
#include "memory/deep/activations/activation.h"

#include <algorithm>

#include "core/reject.h"
#include "core/text.h"

namespace robam {

Activation TanhActivation(), ReluActivation(), SignActivation(), StepActivation();

const std::vector<Activation>& Activations() {
  static const std::vector table = {TanhActivation(), ReluActivation(), SignActivation(),
                                    StepActivation()};
  return table;
}

const Activation& FindActivation(std::string_view name) {
  const auto found = std::ranges::find(Activations(), name, &Activation::name);
  if (found == Activations().end()) {
    Reject("there is no activation '{}'. The activations are {}", name, JoinNames(Activations()));
  }
  return *found;
}

}  // namespace robam
