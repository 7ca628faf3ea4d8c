// Training goes on from old weights only where they are wrong, so on its own it would leave a
// removed pair in them.
#pragma once

#include <memory>

#include "robam/memory.h"

namespace robam::editing {

// `memory` made blind and mute, at both ends, in the directions that the removed patterns have and
// the kept ones do not. A kept pattern's field loses only its part along those directions.
// `memory` is a matrix or a deep one; of an untied one only the weights from A are taken.
std::shared_ptr<const Memory> Forget(const Memory& memory, const Pairs& kept, const Pairs& removed);

}  // namespace robam::editing
