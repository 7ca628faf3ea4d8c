// The searches of text.
#pragma once

#include <atomic>
#include <mutex>

#include "kernels/symbols/line_table.h"
#include "robam/cue_set.h"
#include "search/search.h"

namespace robam {

// One side's lines in the forms that the kernels want, each made on first need. Concurrent calls
// are safe.
class LineIndex {
 public:
  // With `wildcards`, symbol 0 matches anything, in a line or in a cue.
  LineIndex(const SymbolTable& symbols, size_t symbol_count, bool wildcards)
      : symbols_(symbols), symbol_count_(symbol_count), wildcards_(wildcards) {}

  bool wildcards() const { return wildcards_; }
  const kernels::LineTable& lines() const;
  // Null until the scans that it would have saved have cost as much as it does.
  const kernels::DeletionIndex* Within(size_t edits) const;
  void NoteScan(size_t cue_length, size_t edits_needed) const;

 private:
  static constexpr size_t kMost = kernels::DeletionIndex::kMostEdits;

  const SymbolTable& symbols_;
  size_t symbol_count_;
  bool wildcards_;
  mutable std::once_flag lines_once_, near_once_[kMost];
  mutable std::optional<kernels::LineTable> lines_;
  mutable std::optional<kernels::DeletionIndex> near_[kMost];
  mutable std::atomic<size_t> scanned_[kMost] = {};
};

// A cue's symbols up to its last character, with 0 for unknown.
std::vector<uint16_t> LineOf(const CueSet& cues, size_t cue);

// Counts the places where a character is wrong or unknown. The pairs and index must outlive it.
std::unique_ptr<Search> PlaceSearch(const Pairs& pairs, CueSet cues, const LineIndex& index);
// Counts changes, insertions, deletions and swaps. An unknown character matches none.
std::unique_ptr<Search> EditSearch(const Pairs& pairs, CueSet cues, const LineIndex& index);

}  // namespace robam
