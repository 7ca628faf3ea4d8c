// One side's patterns in a model file: a byte for each bit, or packed where that would be large.
#pragma once

#include <string>

#include "core/safetensors.h"
#include "robam/cells.h"
#include "robam/pairs.h"

namespace robam {

// A side with more bits than this in all is packed. Up to here a byte for each bit is simpler to
// read, and adds little to the time or the memory of loading.
inline constexpr size_t kMostUnpackedBits = size_t{1} << 22;

// Rows of U8 as numpy.packbits makes them of `bits > 0`: the first bit is the highest.
Tensor PackPatterns(const PatternBits& bits);
// Throws InputError, naming the tensor, unless it holds packed rows of that width.
PatternBits UnpackPatterns(const Tensor& packed, size_t width, const std::string& name);

// Grey levels and characters are kept as their symbols, and not as bits: U8 if that holds them all,
// or else U16. Vectors are F32 or F16.
std::string CellsTensorName(const Cells& cells, Side side);
Tensor CellsTensor(const PatternBits& patterns, Shape axes);
PatternBits PatternsInCellsTensor(Tensor tensor, const Cells& cells, const std::string& name);

}  // namespace robam
