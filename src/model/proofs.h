// Proves a certificate in parts.
#pragma once

#include <vector>

#include "robam/certificate.h"

namespace robam {

// Throws InputError otherwise.
void RequireSameWidths(const Memory& memory, const Pairs& pairs);

// The certificate of the `chosen` pairs, which must be stored unless the memory is linear. Every
// other pair gets -1 flips. On a side where it is `skipped`, a pair gets 0 flips without proof.
Certificate CertifyChosen(const Memory& memory, const Pairs& pairs, const std::vector<bool>& chosen,
                          const Progress& progress, const PerSide<std::vector<bool>>& skipped = {});

}  // namespace robam
