// Lines of text under the Damerau-Levenshtein distance: the fewest changes, insertions, deletions
// and swaps of neighbours. Unlike the restricted form it may edit a character twice, and so is a
// metric. Everything runs on the calling thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/aligned.h"
#include "robam/matrix.h"

namespace robam::kernels {

// Symbols from 1, without any filling. In a cue 0 is a character that no line has.
using Line = std::span<const uint16_t>;

inline constexpr size_t kLinesAtOnce = 16, kLineBlock = 256;
// From the cue to each of at most kLinesAtOnce lines. A distance above `limit` may come out greater
// than it is. Each 64 characters of the cue cost the lesser of the longest line and 2 `limit` + 64.
void EditDistances(Line cue, std::span<const Line> lines, size_t limit, std::span<int> distances);
int EditDistance(Line x, Line y, size_t limit = SIZE_MAX);

struct LineBlocks;

class LineTable {
 public:
  // Zeros at the end of a row fill it up. `symbols` counts 0 too.
  LineTable(Matrix<uint16_t> lines, size_t symbols);

  size_t size() const { return lines_.rows(); }
  Line filled(size_t line) const { return lines_.Row(line); }
  Line operator[](size_t line) const { return lines_.Row(line).first(lengths_[line]); }

  // For each line from `first` on, the edits that it lies at least from the cue. `first` and the
  // number of `bounds` are multiples of kLineBlock, and `bounds` is aligned.
  void BoundEdits(Line cue, size_t first, std::span<float> bounds) const;
  // The same for `base` and the places where it lacks the cue's symbol. The cue has a value for
  // each column, and all lack NaN. With `wildcards`, symbol 0 is equal to every other. The bounds
  // are exact for up to 60 symbols and 65535 places.
  void BoundPlaces(std::span<const float> cue, size_t base, bool wildcards, size_t first,
                   std::span<float> bounds) const;
  size_t padded_size() const { return capped_lengths_.size(); }

 private:
  static constexpr size_t kMostClasses = 61;

  // Symbols other than 0 are told apart only modulo the number of classes.
  size_t ClassOf(size_t symbol) const {
    return symbol < classes_ ? symbol : 1 + symbol % (classes_ - 1);
  }
  const uint16_t* PlacesOf(size_t of_class) const {
    return places_.data() + of_class * first_parts_.back() * block_width_;
  }
  LineBlocks Blocks(size_t first, std::span<float> bounds) const;

  Matrix<uint16_t> lines_;
  AlignedVector<uint16_t> capped_lengths_;  // Padded to whole blocks.
  std::vector<uint32_t> lengths_;
  std::vector<size_t> first_parts_;  // Of each block of lines, and then the end.
  size_t classes_;
  size_t block_width_;              // Less than kLineBlock if there are few lines.
  size_t usual_parts_ = 1;          // Hardly any line has more.
  AlignedVector<uint16_t> places_;  // By class, part and line: the places that hold the class.
};

// Two lines within k edits become equal when each loses at most k characters, and so do their
// starts (Mor and Fraenkel, 1982). This holds a hash of every way for a line's start to do that.
class DeletionIndex {
 public:
  static constexpr size_t kMostEdits = 2, kMostLines = size_t{1} << 19;

  DeletionIndex(const LineTable& lines, size_t edits);
  // Sets `found`, in rising order, to lines among which are all that lie within so many edits.
  // Returns false, and gives up, if they come to more than `most`.
  bool Find(Line cue, size_t most, std::vector<uint32_t>& found) const;

 private:
  size_t edits_;
  int shift_;  // From a hash to its bucket.
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> entries_;  // A line, plus kMostLines times some more bits of the hash.
};

}  // namespace robam::kernels
