// Patterns packed one bit each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace robam::kernels {

// A pattern's bits, 64 to a word with +1 set and zeros past the end.
constexpr size_t WordsFor(size_t bits) { return (bits + 63) / 64; }
void PackSigns(std::span<const int8_t> values, std::span<uint64_t> positive);
void UnpackSigns(std::span<const uint64_t> positive, std::span<int8_t> values);
// The same from bytes that are in the order of numpy.packbits.
void UnpackHighBitFirst(const uint8_t* bytes, std::span<int8_t> values);

// Also marks which values are not zero. Returns false unless every value is -1, 0 or +1.
bool PackTernary(std::span<const float> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known);
bool PackTernary(std::span<const int8_t> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known);

// What PackTernary marks as known if no value is 0.
std::vector<uint64_t> AllKnown(size_t bits);

}  // namespace robam::kernels
