// The stated limits on files, beside those on pairs and bits in robam/limits.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "robam/limits.h"

namespace robam {

inline constexpr size_t kMaxPixels = size_t{1} << 26;  // Of one picture, before any resizing.
// Of one .npz member or pipe. These are unpacked to a temporary file, not to memory.
inline constexpr uint64_t kMaxUnpackedBytes = uint64_t{1} << 32;
// Gzip does not state its size, so passing this limit is found only by unpacking that much.
inline constexpr uint64_t kMaxGunzippedBytes = uint64_t{1} << 30;
inline constexpr size_t kMaxLineBytes = size_t{1} << 26;

}  // namespace robam
