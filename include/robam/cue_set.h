// Cues for one side, in whichever form is smallest.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "robam/cells.h"
#include "robam/runtime.h"
#include "robam/source.h"

namespace robam {

// It holds its own copy of the cues, so it may outlive what it was made from. Immutable, cheap to
// copy, and safe to share between threads.
class CueSet {
 public:
  CueSet() = default;
  // From a Matrix or MatrixView of int8_t, float or double, with a value for each bit. Values are
  // not thresholded: -1 and +1 are sure bits, and 0 or NaN is unknown.
  template <typename Rows>
  requires std::is_signed_v<std::remove_cvref_t<decltype(std::declval<Rows>().Row(0).front())>>
  CueSet(const Rows& rows)
      : CueSet(rows.rows(), rows.cols(), [&](size_t row) { return Numbers::In(rows.Row(row)); }) {}
  CueSet(const float* values, size_t count, size_t width)
      : CueSet(MatrixView(values, count, width)) {}
  // From rows that are packed as PatternBits::words() is. `known` is empty if every bit is.
  CueSet(Matrix<uint64_t> positive, size_t width, Matrix<uint64_t> known = {});
  // From a grey level, character or real value for each cell, as in cells.h, with NaN for unknown.
  CueSet(Matrix<float> symbols, const Cells& cells);
  // The same for a side of `length` cells. A row of text may have any other length.
  CueSet(size_t count, size_t length, const Cells& cells,
         const std::function<Numbers(size_t)>& row_at);
  // From patterns, undamaged.
  CueSet(const PatternBits& patterns);
  // From `count` rows of what an Encoder's Cues() or CellCues() gave, from `first` on.
  CueSet(const Source& cues, const Cells& cells, size_t first, size_t count,
         const Progress& progress = {});

  size_t size() const { return size_; }
  size_t width() const { return width_; }  // In bits.
  bool empty() const { return size_ == 0 || width_ == 0; }

  // Null unless the cue was a picture of another size. Its outlines are then taken from that, and
  // no certificate covers it.
  const Original* original(size_t cue) const {
    return originals_.empty() || originals_[cue].ink.empty() ? nullptr : &originals_[cue];
  }
  // The same cues with an original for each, which may have no ink; or with none.
  CueSet WithOriginals(std::vector<Original> originals) const;
  CueSet WithOriginalsOf(const CueSet& same) const;

  CueSet Rows(size_t first, size_t count) const;  // Without a copy.
  CueSet Selected(std::span<const size_t> rows) const;

  // A set has one of three forms. Bits that are all -1, 0 or +1 are packed; other bits are floats
  // with 0 for unknown; and cells are their symbols, as floats.
  bool packed() const { return !positive_.empty(); }
  const std::optional<Cells>& cells() const { return cells_; }  // If it holds symbols.
  MatrixView<const uint64_t> positive() const { return positive_; }
  MatrixView<const uint64_t> known() const { return known_; }
  MatrixView<const float> values() const { return values_; }
  // The characters of a text that lie past the side's last cell. They have no bits.
  std::span<const float> tail(size_t cue) const {
    return tails_.empty() ? std::span<const float>() : tails_[cue];
  }
  std::vector<float> Symbols(size_t cue) const;  // Its values, and then its tail.

  // The sum of the amounts by which a cue's bits lie outside -1..+1.
  double excess(size_t cue) const { return excess_.empty() ? 0 : excess_[cue]; }
  // The share of a cue that is known, and whether all of that has one value.
  double KnownShare(size_t cue) const;
  bool IsUniform(size_t cue) const;
  // Throws InputError if the cues have another width, or a value past kMaxCueValue.
  void RequireFit(Side side, size_t width) const;

  // A value for each bit. They are in `room` unless they lie ready.
  MatrixView<const float> Floats(Matrix<float>& room) const;
  // One value for each cell of each cue: its symbol, or a bit on the scale of -1..+1.
  Matrix<float> CellValues(const Cells& cells) const;

 private:
  CueSet(size_t count, size_t width, const std::function<Numbers(size_t)>& row_at);
  void HoldPacked(Matrix<uint64_t> positive, Matrix<uint64_t> known);
  void HoldValues(Matrix<float> values, std::vector<std::vector<float>> tails = {});
  void CopyBits(size_t cue, std::span<float> bits) const;

  size_t size_ = 0, width_ = 0;
  std::optional<Cells> cells_;
  MatrixView<const uint64_t> positive_, known_;
  MatrixView<const float> values_;
  std::span<const double> excess_;
  std::span<const std::vector<float>> tails_;
  std::span<const Original> originals_;
  std::shared_ptr<const void> held_, held_originals_;  // What those look into.
};

// Cues for one side, or for both in equal numbers. Leave a side empty to give none.
using Cues = PerSide<CueSet>;

}  // namespace robam
