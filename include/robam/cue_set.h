// Cues for one side, in whichever form is smallest.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "robam/cells.h"
#include "robam/runtime.h"
#include "robam/source.h"

namespace robam {

// Cues whose values are all -1, 0 or +1, with a row of words each as in PatternBits::words().
struct CrispCues {
  Matrix<uint64_t> positive;
  Matrix<uint64_t> known;  // Empty if every bit is.
};

// Immutable, and cheap to copy.
class CueSet {
 public:
  CueSet() = default;
  // Looks into values on the scale of -1..+1, one for each bit, which must outlive it.
  CueSet(MatrixView<const float> values);
  CueSet(const Matrix<float>& values) : CueSet(values.View()) {}
  // Holds `count` rows of what Encoder::Cues gave, from `first` on: grey levels and text as their
  // symbols, bits packed if they are crisp, and otherwise floats.
  CueSet(const Source& cues, const Cells& cells, size_t first, size_t count,
         const Progress& progress = {});

  size_t size() const { return size_; }
  size_t width() const { return width_; }  // In bits.
  bool empty() const { return size_ == 0 || width_ == 0; }

  // The bits of those cues, which come in rising order. They are in `room` unless they lie ready.
  MatrixView<const float> Floats(std::span<const size_t> cues, Matrix<float>& room) const;
  // Nothing unless all those cues are crisp.
  std::optional<CrispCues> Crisp(size_t first, size_t count) const;
  // One value for each cell of each cue: its symbol, or a bit on the scale of -1..+1.
  Matrix<float> CellValues(const Cells& cells) const;

 private:
  struct Held;
  void CopyCue(size_t cue, std::span<float> bits) const;

  size_t size_ = 0, width_ = 0;
  MatrixView<const float> values_;  // Empty unless the cues are floats.
  std::shared_ptr<const Held> held_;
};

}  // namespace robam
