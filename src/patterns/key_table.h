#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace robam {

// Finds the first of some rows that has a key. It holds only their numbers, in an open-addressed
// table, so each call is given `key_of`, from a row to its bytes.
class KeyTable {
 public:
  explicit KeyTable(size_t rows = 0) : slots_(std::bit_ceil(2 * rows), kEmpty) {}

  // Returns the first row with the same key.
  template <typename KeyOf>
  size_t Add(size_t row, const KeyOf& key_of) {
    return Add(row, HashOf(key_of(row)), key_of);
  }
  // Calls found(row, Add(row)) for each of the first rows. A large table misses the cache at every
  // row, so the slots of several are fetched at once.
  template <typename KeyOf, typename Found>
  void AddAll(size_t rows, const KeyOf& key_of, const Found& found) {
    std::array<uint64_t, 32> hashes{};
    for (size_t first = 0; first < rows; first += hashes.size()) {
      const size_t count = std::min(hashes.size(), rows - first);
      for (size_t k = 0; k < count; ++k) {
        hashes[k] = HashOf(key_of(first + k));
        __builtin_prefetch(&slots_[hashes[k] & row_bits()]);
      }
      for (size_t k = 0; k < count; ++k) found(first + k, Add(first + k, hashes[k], key_of));
    }
  }

  template <typename KeyOf>
  std::optional<size_t> Find(std::string_view key, const KeyOf& key_of) const {
    const uint32_t slot = slots_[SlotOf(key, HashOf(key), key_of)];
    return slot == kEmpty ? std::nullopt : std::optional<size_t>(slot & row_bits());
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  static uint64_t HashOf(std::string_view key) { return std::hash<std::string_view>{}(key); }
  // A slot's other bits hold some of the hash, so that unequal keys are seldom read.
  uint32_t row_bits() const { return slots_.size() - 1; }
  uint32_t MarkOf(uint64_t hash) const { return hash >> 32 & ~row_bits(); }

  template <typename KeyOf>
  size_t Add(size_t row, uint64_t hash, const KeyOf& key_of) {
    uint32_t& slot = slots_[SlotOf(key_of(row), hash, key_of)];
    if (slot == kEmpty) slot = MarkOf(hash) | row;
    return slot & row_bits();
  }

  template <typename KeyOf>
  size_t SlotOf(std::string_view key, uint64_t hash, const KeyOf& key_of) const {
    for (size_t place = hash & row_bits();; place = (place + 1) & row_bits()) {
      const uint32_t slot = slots_[place], row = slot & row_bits();
      if (slot == kEmpty || (slot - row == MarkOf(hash) && key == key_of(row))) return place;
    }
  }

  std::vector<uint32_t> slots_;
};

}  // namespace robam
