#include "train/margin/problem.h"

#include <algorithm>
#include <limits>

#include "kernels/passes/row_passes.h"
#include "kernels/products/multiply.h"

namespace robam::margin {

Problem::Problem(const Pairs& pairs, std::span<const size_t> chosen, bool fit_thresholds,
                 const Matrix<double>& stuck)
    : stuck_(&stuck) {
  for (const Side side : kSides) {
    patterns_[side] = Matrix<float>::FromRows(pairs.bits(side), chosen);
    copies_[side].assign(pairs.width(side), 1);
    unmerged_width_[side] = pairs.width(side);
  }
  signs_ = patterns_;
  // With a single partner to recall, thresholds alone would do it, at a margin without limit.
  const auto is_rival = [&](size_t pair) { return pairs.group(pair) != pairs.group(chosen[0]); };
  fit_thresholds_ = fit_thresholds && std::ranges::any_of(chosen, is_rival);
}

Problem Problem::Merged(const PerSide<BitGroups>& groups) const {
  Problem merged = *this;
  for (const Side side : kSides) {
    const std::vector<size_t>& leaders = groups[side].leaders;
    std::vector<float>& copies = merged.copies_[side] = std::vector<float>(leaders.size());
    for (const size_t group : groups[side].group) ++copies[group];
    merged.signs_[side] = Matrix<float>::FromRows(signs_[side].Transposed(), leaders).Transposed();
    merged.patterns_[side] = ScaleColumns(merged.signs_[side], copies);
  }
  return merged;
}

void Problem::RestoreStuck(Matrix<float>& weights, size_t begin, size_t end) const {
  if (stuck_->empty()) return;
  for (size_t n = begin; n < end; ++n) {
    if (!std::isnan(stuck_->data()[n])) weights.data()[n] = static_cast<float>(stuck_->data()[n]);
  }
}

PerConstraint Problem::Zeros() const {
  PerConstraint zeros;
  for (const Side from : kSides) zeros[from] = Matrix<float>(size(), width(Opposite(from)));
  return zeros;
}

PerConstraint Problem::Fields(const Matrix<float>& weights) const {
  PerConstraint fields;
  for (const Side from : kSides) {
    fields[from] = kernels::Product(patterns_[from], kernels::kPlain, weights,
                                    from == Side::kA ? kernels::kPlain : kernels::kTransposed);
  }
  return fields;
}

std::vector<double> Problem::Thresholds(Side from, const Matrix<float>& fields,
                                        double full_scale) const {
  constexpr float kNone = std::numeric_limits<float>::infinity();
  const size_t bits = fields.cols();
  std::vector<float> least_plus(bits, kNone), most_minus(bits, -kNone);
  for (size_t i = 0; i < size(); ++i) {
    const float *field = fields.Row(i).data(), *target = targets(from).Row(i).data();
    for (size_t k = 0; k < bits; ++k) {
      least_plus[k] = std::min(least_plus[k], target[k] > 0 ? field[k] : kNone);
      most_minus[k] = std::max(most_minus[k], target[k] < 0 ? field[k] : -kNone);
    }
  }
  // A bit that is the same in every pair could have any margin. It gets one that no other can pass.
  const double ample = full_scale * static_cast<double>(unmerged_width(from));
  std::vector<double> thresholds(bits);
  for (size_t k = 0; k < bits; ++k) {
    const double plus = least_plus[k], minus = most_minus[k];
    thresholds[k] = std::isinf(minus)  ? plus - ample
                    : std::isinf(plus) ? minus + ample
                                       : (plus + minus) / 2;
  }
  return thresholds;
}

PerConstraint Problem::Margins(const Matrix<float>& weights, double full_scale) const {
  PerConstraint margins = Fields(weights);
  for (const Side from : kSides) {
    const std::vector<double> thresholds = fit_thresholds_
                                               ? Thresholds(from, margins[from], full_scale)
                                               : std::vector<double>(margins[from].cols());
    for (size_t i = 0; i < size(); ++i) {
      float* margin = margins[from].Row(i).data();
      const float* target = targets(from).Row(i).data();
      for (size_t k = 0; k < thresholds.size(); ++k) {
        margin[k] = target[k] * static_cast<float>(margin[k] - thresholds[k]);
      }
    }
  }
  return margins;
}

float Least(const PerConstraint& values) {
  return std::min(kernels::RangeOf(values.a.values()).lowest,
                  kernels::RangeOf(values.b.values()).lowest);
}

void Blend(const Matrix<float>& other, float share, Matrix<float>& own) {
  for (size_t n = 0; n < own.size(); ++n)
    own.data()[n] += share * (other.data()[n] - own.data()[n]);
}

}  // namespace robam::margin
