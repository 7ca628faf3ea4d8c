// With x and w rounded to x' and w', Cauchy and Schwarz give
//
//   |x . w - x' . w'| <= |x - x'| |w| + |x'| |w - w'|.
//
// RowProduct's own sum of n terms is within n 2^-23 |x| |w| of the truth. Each error takes half.
#include "kernels/products/sign_screen.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/passes/row_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/sign_screen.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/bits/mask_bits-inl.h"
#include "kernels/products/byte_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {

// Within these limits no sum overflows, in integers or floats, and the bound dwarfs any underflow.
constexpr size_t kMostInputs = size_t{1} << 16;
constexpr float kLeastStep = 0x1p-40f, kLongestRow = 0x1p40f;
// Covers the rounding of the bound itself, and of adding the bias.
constexpr float kBoundHeadroom = 1.01f;
// Computing one output by itself costs about as much as this many within RowProduct.
constexpr size_t kCostOfCloseCall = 8;

struct Rounding {
  float step;
  float length;  // At least that of the values, before and after. Not finite unless they are.
  float error;   // At least the length of their change, with an allowance for sums in floats.
};

// bytes = round(values / step) + offset, where the largest value comes to `levels` steps.
template <typename Byte>
Rounding RoundToLevels(std::span<const float> values, float levels, int offset, Byte* bytes) {
  const Range range = RangeOf(values);
  const float step = std::max(kLeastStep, std::max(-range.lowest, range.highest) / levels);
  const hn::ScalableTag<float> d;
  const hn::Rebind<Byte, Words> narrow;
  const size_t lanes = hn::Lanes(d);
  auto squares = hn::Zero(d), changes = squares;
  const auto round = [&](const float* from, Byte* to) HWY_ATTR {
    const auto scaled = hn::Mul(hn::LoadU(d, from), hn::Set(d, 1 / step));
    const WordVector whole = hn::NearestInt(scaled);
    const auto change = hn::Sub(scaled, hn::ConvertTo(d, whole));
    squares = hn::MulAdd(scaled, scaled, squares);
    changes = hn::MulAdd(change, change, changes);
    hn::StoreU(hn::DemoteTo(narrow, hn::Add(whole, hn::Set(Words(), offset))), narrow, to);
  };
  size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) round(&values[i], bytes + i);
  if (i < values.size()) {
    float last[hn::MaxLanes(d)] = {};
    Byte last_bytes[hn::MaxLanes(d)];
    std::copy(values.begin() + i, values.end(), last);
    round(last, last_bytes);
    std::copy_n(last_bytes, values.size() - i, bytes + i);
  }
  const float change = std::sqrt(hn::GetLane(hn::SumOfLanes(d, changes))) + 0x1p-10f;
  const float length = std::sqrt(hn::GetLane(hn::SumOfLanes(d, squares))) + change;
  // The 16 is for scaling the values here, and their product later.
  const float error = change + (values.size() + 16) * 0x1p-24f * length;
  return {step, kBoundHeadroom * step * length, kBoundHeadroom * step * error};
}

void RoundWeights(SignScreen& screen, MatrixView<int8_t> bytes) {
  for (size_t out = 0; out < bytes.rows(); ++out) {
    const Rounding rounding = RoundToLevels(screen.exact.Row(out), 127, 0, &bytes(out, 0));
    screen.steps[out] = rounding.step;
    screen.lengths[out] = rounding.length;
    screen.errors[out] = rounding.error;
  }
}

// The sign of one output of RowProduct, plus `bias`. `lengths` is at least |row| |weights|.
int8_t SignOfCloseCall(std::span<const float> row, const float* weights, float bias,
                       float lengths) {
  const hn::ScalableTag<float> d;
  const hn::CappedTag<float, 1> one;
  const auto add = [&](auto tag, size_t in, auto sum) HWY_ATTR {
    return hn::MulAdd(hn::LoadU(tag, &row[in]), hn::LoadU(tag, weights + in), sum);
  };
  const auto finish_from = [&](size_t in, float start) HWY_ATTR {
    auto sum = hn::Set(one, start);
    for (; in < row.size(); ++in) sum = add(one, in, sum);
    return hn::GetLane(sum) + bias;
  };
  const size_t lanes = hn::Lanes(d);
  auto even = hn::Zero(d), odd = even;
  size_t in = 0;
  for (; in + 2 * lanes <= row.size(); in += 2 * lanes) {
    even = add(d, in, even);
    odd = add(d, in + lanes, odd);
  }
  float field = finish_from(in, hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd))));
  // Only so near zero can the order of the sum matter. That of panels.h is one slow chain.
  if (std::abs(field) <= (row.size() + 16) * 0x1p-23f * lengths) field = finish_from(0, 0);
  return (field > 0) - (field < 0);
}

std::vector<size_t> ScreenRows(MatrixView<const float> rows, const SignScreen& weights,
                               const float* bias, MatrixView<int8_t> signs) {
  std::vector<size_t> left_out;
  if (!kHasByteInstructions || rows.cols() > kMostInputs) {
    left_out.resize(rows.rows());
    std::iota(left_out.begin(), left_out.end(), 0);
    return left_out;
  }
  Matrix<uint8_t> bytes = BytesFor(rows);
  std::vector<Rounding> roundings(rows.rows());
  for (size_t row = 0; row < rows.rows(); ++row) {
    roundings[row] = RoundToLevels(rows.Row(row), 63, SignScreen::kOffset, &bytes(row, 0));
  }

  Matrix<uint64_t> close(rows.rows(), weights.bytes.panels());
  const auto take_signs = [&](size_t row, size_t column, const int32_t* sums) HWY_ATTR {
    const hn::ScalableTag<float> d;
    const hn::Rebind<int8_t, Words> narrow;
    const auto [step, length, error] = roundings[row];
    const size_t width = std::min(kPanelWidth, signs.cols() - column);
    const int32_t* const offsets = &weights.offsets[column];
    const float *const steps = &weights.steps[column], *const lengths = &weights.lengths[column];
    const float* const errors = &weights.errors[column];
    int8_t last[kPanelWidth];
    int8_t* const to = width == kPanelWidth ? &signs(row, column) : last;
    uint64_t unsure = 0;
    const size_t lanes = hn::Lanes(d);
#pragma GCC unroll 4
    for (size_t k = 0; k < kPanelWidth; k += lanes) {
      const auto whole = hn::Sub(hn::Load(Words(), sums + k), hn::LoadU(Words(), offsets + k));
      const auto unit = hn::Mul(hn::Set(d, step), hn::LoadU(d, steps + k));
      const auto field = hn::MulAdd(hn::ConvertTo(d, whole), unit, hn::LoadU(d, bias + column + k));
      const auto bound = hn::MulAdd(hn::Set(d, error), hn::LoadU(d, lengths + k),
                                    hn::Mul(hn::Set(d, length), hn::LoadU(d, errors + k)));
      unsure |= MaskBits(d, hn::Le(hn::Abs(field), bound)) << k;
      const auto sign =
          hn::Or(hn::ShiftRight<31>(hn::BitCast(Words(), field)), hn::Set(Words(), 1));
      hn::StoreU(hn::DemoteTo(narrow, sign), narrow, to + k);
    }
    if (width < kPanelWidth) std::copy_n(last, width, &signs(row, column));
    close(row, column / kPanelWidth) = unsure & (~uint64_t{0} >> (kPanelWidth - width));
  };
  VisitByteProduct<ByteRange::kSevenBit>(bytes, weights.bytes, take_signs);

  for (size_t row = 0; row < rows.rows(); ++row) {
    size_t count = 0;
    for (const uint64_t bits : close.Row(row)) count += std::popcount(bits);
    if (count * kCostOfCloseCall > signs.cols() || !(roundings[row].length < kLongestRow)) {
      left_out.push_back(row);
      continue;
    }
    for (size_t panel = 0; count > 0 && panel < close.cols(); ++panel) {
      for (uint64_t bits = close(row, panel); bits != 0; bits &= bits - 1) {
        const size_t k = panel * kPanelWidth + std::countr_zero(bits);
        signs(row, k) = SignOfCloseCall(rows.Row(row), &weights.exact(k, 0), bias[k],
                                        roundings[row].length * weights.lengths[k]);
      }
    }
  }
  return left_out;
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(RoundWeights);
HWY_EXPORT(ScreenRows);

SignScreen::SignScreen(const Matrix<float>& source, bool transposed)
    : exact(transposed ? source : source.Transposed()) {
  steps = lengths = errors = std::vector<float>(PanelsFor(exact.rows()) * kPanelWidth);
  Matrix<int8_t> rounded(exact.rows(), exact.cols());
  HWY_DYNAMIC_DISPATCH(RoundWeights)(*this, rounded);
  bytes = {rounded, true};
  for (const uint32_t sum : bytes.sums()) offsets.push_back(kOffset * sum);
  offsets.resize(steps.size());
}

std::vector<size_t> ScreenSigns(MatrixView<const float> rows, const SignScreen& weights,
                                std::span<const float> bias, MatrixView<int8_t> signs) {
  assert(rows.cols() == weights.inputs() && signs.cols() == weights.exact.rows());
  std::vector<float> padded(weights.steps.size());
  std::ranges::copy(bias, padded.begin());
  return HWY_DYNAMIC_DISPATCH(ScreenRows)(rows, weights, padded.data(), signs);
}

}  // namespace robam::kernels
#endif
