// Patterns packed one bit each.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace robam::kernels {

// A pattern's bits, 64 to a word with +1 set and zeros past the end.
constexpr size_t WordsFor(size_t bits) { return (bits + 63) / 64; }
void PackSigns(std::span<const int8_t> values, std::span<uint64_t> positive);
void UnpackSigns(std::span<const uint64_t> positive, std::span<int8_t> values);

// For each byte, eight bytes of -1 and +1. The lowest stands for its lowest bit.
inline constexpr auto kSignsOfByte = [] {
  std::array<uint64_t, 256> signs{};
  for (size_t k = 0; k < 8 * signs.size(); ++k)
    signs[k / 8] |= uint64_t{(k / 8 >> k % 8 & 1) != 0 ? 0x01U : 0xffU} << k % 8 * 8;
  return signs;
}();

// Also marks which values are not zero. Returns false unless every value is -1, 0 or +1.
bool PackTernary(std::span<const float> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known);
bool PackTernary(std::span<const int8_t> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known);

// What PackTernary marks as known if no value is 0.
std::vector<uint64_t> AllKnown(size_t bits);

}  // namespace robam::kernels
