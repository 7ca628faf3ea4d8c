// The memory that imported arrays make when they are wired in one way.
#pragma once

#include "exchange/import/wirings.h"

namespace robam::importing {

// Why some bias or threshold has no place when the arrays are wired in this way, or nothing.
std::string WhyOffsetsDoNotFit(const Pairs& pairs, const Roles& roles, const Wiring& wiring);
// Why no memory can hold them, for that or another reason.
std::string WhyUnrepresentable(const Pairs& pairs, const Roles& roles, const Wiring& wiring);

// The wiring must be representable. Only a chain of matrices uses the activation.
std::shared_ptr<const Memory> WiredMemory(const Pairs& pairs, const Roles& roles,
                                          const Wiring& wiring, const std::string& activation);

// As in "fc1.weight (transposed)".
std::vector<std::string> PlacedNames(const std::vector<PlacedMatrix>& set);

}  // namespace robam::importing
