// One side's states while a batch of cues settles. A state soon holds only -1, 0 and +1, so it is
// kept in bytes, and looks to its cue for any real value that no update has replaced yet.
#pragma once

#include <span>
#include <vector>

#include "robam/settle.h"

namespace robam {

class SideStates {
 public:
  // Starts from `cues`, which must outlive it and hold no NaN. With none, every bit is unknown.
  SideStates(MatrixView<const float> cues, size_t rows, size_t width);

  // The state, with 0 for each real value and perhaps for others of a state that has any.
  std::span<const int8_t> Bits(size_t row) const { return bits_.Row(row); }
  std::vector<float> Values(size_t row) const;
  Matrix<float> Values(std::span<const size_t> rows) const;

  // Gives each value its sign, or treats it by `tie` where that is 0. Returns whether any changed.
  bool Update(size_t row, std::span<const int8_t> signs, Tie tie);
  bool WouldChange(size_t row, std::span<const int8_t> signs, Tie tie) const;

  Matrix<int8_t> TakeSigns() &&;

 private:
  void WriteValues(size_t row, std::span<float> values) const;

  Matrix<int8_t> bits_;
  // For each row, its cue while some real value of that stands, and after that nothing.
  std::vector<std::span<const float>> reals_;
};

}  // namespace robam
