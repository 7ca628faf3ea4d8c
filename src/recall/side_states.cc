#include "recall/side_states.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/passes/cue_passes.h"
#include "kernels/passes/row_passes.h"

namespace robam {
namespace {

bool UpdateState(std::span<const int8_t> signs, Tie tie, std::span<int8_t> bits,
                 std::span<const float>& reals) {
  if (tie != Tie::kKeep || reals.empty() || std::memchr(signs.data(), 0, signs.size()) == nullptr) {
    const bool had_reals = !std::exchange(reals, {}).empty();
    const int on_tie = tie == Tie::kKeep ? 0 : tie == Tie::kPlus ? 1 : -1;
    return kernels::TakeSigns(signs, on_tie, bits) || had_reals;
  }
  // Some of the cue stands. Its whole values become bits, so that equal states have equal bits.
  bool any_real = false;
  for (size_t k = 0; k < bits.size(); ++k) {
    if (bits[k] == 0 && std::abs(reals[k]) == 1) bits[k] = static_cast<int8_t>(reals[k]);
    any_real |= bits[k] == 0 && signs[k] == 0 && reals[k] != 0;
  }
  if (!any_real) reals = {};
  return kernels::TakeSigns(signs, 0, bits);
}

}  // namespace

SideStates::SideStates(MatrixView<const float> cues, size_t rows, size_t width)
    : bits_(rows, width), reals_(rows) {
  for (size_t row = 0; row < cues.rows(); ++row) {
    if (kernels::AllTernary(cues.Row(row))) {
      kernels::Signs(cues.Row(row), bits_.Row(row));
    } else {
      reals_[row] = cues.Row(row);
    }
  }
}

void SideStates::WriteValues(size_t row, std::span<float> values) const {
  kernels::Widen(bits_.Row(row), values);
  const std::span<const float> reals = reals_[row];
  for (size_t k = 0; k < reals.size(); ++k) values[k] = values[k] == 0 ? reals[k] : values[k];
}

std::vector<float> SideStates::Values(size_t row) const {
  std::vector<float> values(bits_.cols());
  WriteValues(row, values);
  return values;
}

Matrix<float> SideStates::Values(std::span<const size_t> rows) const {
  Matrix<float> values(rows.size(), bits_.cols());
  for (size_t i = 0; i < rows.size(); ++i) WriteValues(rows[i], values.Row(i));
  return values;
}

bool SideStates::Update(size_t row, std::span<const int8_t> signs, Tie tie) {
  return UpdateState(signs, tie, bits_.Row(row), reals_[row]);
}

bool SideStates::WouldChange(size_t row, std::span<const int8_t> signs, Tie tie) const {
  std::vector<int8_t> bits(Bits(row).begin(), Bits(row).end());
  std::span<const float> reals = reals_[row];
  return UpdateState(signs, tie, bits, reals);
}

Matrix<int8_t> SideStates::TakeSigns() && {
  for (size_t row = 0; row < bits_.rows(); ++row) {
    if (!reals_[row].empty()) kernels::Signs(Values(row), bits_.Row(row));
  }
  return std::move(bits_);
}

}  // namespace robam
