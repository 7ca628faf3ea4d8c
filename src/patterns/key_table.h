#pragma once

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
    uint32_t& slot = slots_[SlotOf(key_of(row), key_of)];
    if (slot == kEmpty) slot = row;
    return slot;
  }

  template <typename KeyOf>
  std::optional<size_t> Find(std::string_view key, const KeyOf& key_of) const {
    const uint32_t row = slots_[SlotOf(key, key_of)];
    return row == kEmpty ? std::nullopt : std::optional<size_t>(row);
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  template <typename KeyOf>
  size_t SlotOf(std::string_view key, const KeyOf& key_of) const {
    for (size_t probe = std::hash<std::string_view>{}(key);; ++probe) {
      const size_t slot = probe & (slots_.size() - 1);
      if (slots_[slot] == kEmpty || key == key_of(slots_[slot])) return slot;
    }
  }

  std::vector<uint32_t> slots_;
};

}  // namespace robam
