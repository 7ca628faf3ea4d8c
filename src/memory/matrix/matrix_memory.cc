#include "robam/matrix_memory.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/reject.h"
#include "kernels/passes/cue_passes.h"
#include "kernels/passes/row_passes.h"
#include "kernels/products/byte_product.h"
#include "kernels/threads/parallel.h"
#include "memory/lazy_packed.h"

namespace robam {
namespace {

bool AllRowsTernary(MatrixView<const float> cues) {
  for (size_t row = 0; row < cues.rows(); ++row) {
    if (!kernels::AllTernary(cues.Row(row))) return false;
  }
  return true;
}

struct WeightSizes {
  PerSide<MatrixMemory::FanIn> fan_in;  // Of the columns from A, and of the rows from B.
  bool whole;
};

WeightSizes MeasureWeights(const Matrix<double>& weights) {
  constexpr size_t kRowsPerTask = 256;
  const size_t rows = weights.rows(), cols = weights.cols();
  MatrixMemory::FanIn of_rows{std::vector<double>(rows), std::vector<double>(rows)};
  Matrix<double> totals((rows + kRowsPerTask - 1) / kRowsPerTask, cols), largest = totals;
  std::atomic<bool> whole = true;
  kernels::ParallelFor(rows, kRowsPerTask, [&](size_t begin, size_t end) {
    const size_t task = begin / kRowsPerTask;
    for (size_t j = begin; j < end; ++j) {
      const auto row = kernels::MeasureRow(weights.Row(j), totals.Row(task), largest.Row(task));
      of_rows.total[j] = row.total;
      of_rows.largest[j] = row.largest;
      if (!row.whole) whole.store(false, std::memory_order_relaxed);
    }
  });
  MatrixMemory::FanIn of_columns{std::vector<double>(cols), std::vector<double>(cols)};
  for (size_t task = 0; task < totals.rows(); ++task) {
    for (size_t k = 0; k < cols; ++k) {
      of_columns.total[k] += totals(task, k);
      of_columns.largest[k] = std::max(of_columns.largest[k], largest(task, k));
    }
  }
  return {{std::move(of_columns), std::move(of_rows)}, whole};
}

// With real weights a tie comes out as rounding error, whose sign must not pass for an answer.
void ZeroRoundingErrors(MatrixView<const float> cues, std::span<const double> weight_totals,
                        std::span<const double> thresholds, Matrix<double>& fields) {
  const double error = 4 * (cues.cols() + 2.0) * std::numeric_limits<double>::epsilon();
  for (size_t row = 0; row < fields.rows(); ++row) {
    float peak = 0;
    for (const float value : cues.Row(row)) peak = std::max(peak, std::abs(value));
    for (size_t k = 0; k < fields.cols(); ++k) {
      const double reach =
          peak * weight_totals[k] + (thresholds.empty() ? 0 : std::abs(thresholds[k]));
      if (std::abs(fields(row, k)) <= error * reach) fields(row, k) = 0;
    }
  }
}

// The same bits as from a packed copy of all the weights, with one panel packed at a time.
Matrix<double> ProductByPanels(MatrixView<const double> cues, MatrixView<const double> weights,
                               bool transposed) {
  constexpr size_t kPanelsPerTask = 4;
  Matrix<double> fields(cues.rows(), transposed ? weights.rows() : weights.cols());
  kernels::ParallelFor(
      fields.cols(), kPanelsPerTask * kernels::kPanelWidth, [&](size_t begin, size_t end) {
        kernels::AlignedVector<double> panel(cues.cols() * kernels::kPanelWidth);
        for (size_t first = begin; first < end; first += kernels::kPanelWidth) {
          const size_t count = std::min(kernels::kPanelWidth, end - first);
          kernels::PackPanels(
              transposed ? weights.Rows(first, count) : weights.Columns(first, count), transposed,
              panel.data());
          kernels::MultiplyPanels(kernels::PanelProduct<double>{
              .left = cues, .panels = panel.data(), .out = fields.View().Columns(first, count)});
        }
      });
  return fields;
}

// A copy in doubles is as large as the weights, and costs about as much to make as it saves in this
// many passes. A certificate, or one cue, takes fewer.
constexpr size_t kPassesBeforePacking = 8;

}  // namespace

struct MatrixMemory::Packed {
  PerSide<LazyPacked<int8_t, kernels::PackedBytes>> bytes;
  PerSide<LazyPacked<float>> single;
  PerSide<LazyPacked<double>> precise;
  PerSide<std::atomic<size_t>> precise_passes{};
  PerSide<LazyPacked<float>> reversed;  // For the gradient of an untied memory.
};

MatrixMemory::MatrixMemory(Parts parts)
    : parts_(std::move(parts)), packed_(std::make_unique<Packed>()) {
  const Matrix<double>& forward = parts_.weights;
  const Matrix<double>& backward = parts_.backward;
  if (forward.empty()) Reject("the weight matrix is empty");
  if (!tied() && (backward.rows() != forward.rows() || backward.cols() != forward.cols())) {
    Reject("the backward weights are {}x{}, but must be {}x{} like the forward ones",
           backward.rows(), backward.cols(), forward.rows(), forward.cols());
  }
  WeightSizes sizes = MeasureWeights(forward);
  whole_weights_ = sizes.whole;
  fan_in_ = std::move(sizes.fan_in);
  if (!tied()) {
    sizes = MeasureWeights(backward);
    whole_weights_ &= sizes.whole;
    fan_in_.b = std::move(sizes.fan_in.b);
  }
  // Gradients are taken in single precision.
  const auto usable = [](double value) { return std::abs(value) < 1e18; };
  for (const Side side : kSides) {
    const std::vector<double>& thresholds = parts_.thresholds[side];
    if (!thresholds.empty() && thresholds.size() != width(side)) {
      Reject("there are {} thresholds for the {} bits of side {}. Give one for each bit",
             thresholds.size(), width(side), SideName(side));
    }
    // A NaN among the weights shows in their total.
    if (!std::ranges::all_of(fan_in_[side].largest, usable) ||
        std::ranges::any_of(fan_in_[side].total, [](double total) { return std::isnan(total); }) ||
        !std::ranges::all_of(thresholds, usable)) {
      Reject("weights and thresholds must be finite and below 1e18 in size. Scale them down");
    }
    largest_field_[side] = std::ranges::max(fan_in_[side].total);
  }
  if (const double largest = std::max(largest_field_.a, largest_field_.b);
      whole_weights_ && largest >= 0x1p53) {
    Reject(
        "these weights can make a field of {:.3g}, but sums are exact only below 2^53. Use "
        "smaller weights",
        largest);
  }
}

MatrixMemory::~MatrixMemory() = default;

size_t MatrixMemory::width(Side side) const {
  return side == Side::kA ? parts_.weights.rows() : parts_.weights.cols();
}

Matrix<double> MatrixMemory::Field(Side from, MatrixView<const float> cues) const {
  const bool transposed = from == Side::kB;
  // The first two routes are exact, as the last is on the same input, so a cue's field does not
  // depend on which one its batch takes.
  const bool whole = whole_weights_ && AllRowsTernary(cues);
  Matrix<double> fields;
  if (whole && std::ranges::max(fan_in_[from].largest) <= 127) {
    fields = kernels::TernaryProduct(cues, packed_->bytes[from].Get(weights(from), transposed));
  } else if (whole && largest_field_[from] <= 0x1p24) {
    fields = Matrix<double>::From(
        kernels::RowProduct(cues, packed_->single[from].Get(weights(from), transposed)));
  } else if (packed_->precise_passes[from]++ < kPassesBeforePacking) {
    fields = ProductByPanels(Matrix<double>::From(cues), weights(from), transposed);
  } else {
    fields = kernels::RowProduct(Matrix<double>::From(cues),
                                 packed_->precise[from].Get(weights(from), transposed));
  }
  const std::vector<double>& thresholds = parts_.thresholds[Opposite(from)];
  for (size_t row = 0; row < fields.rows(); ++row) {
    for (size_t k = 0; k < thresholds.size(); ++k) fields(row, k) -= thresholds[k];
  }
  if (!whole_weights_) ZeroRoundingErrors(cues, fan_in_[from].total, thresholds, fields);
  return fields;
}

Matrix<float> MatrixMemory::Gradient(Side from, MatrixView<const float> cues,
                                     const LossSlope& slope) const {
  const Side far = Opposite(from);
  Matrix<float> fields =
      kernels::RowProduct(cues, packed_->single[from].Get(weights(from), from == Side::kB));
  const std::vector<double>& thresholds = parts_.thresholds[far];
  for (size_t row = 0; row < fields.rows(); ++row) {
    for (size_t k = 0; k < thresholds.size(); ++k) fields(row, k) -= thresholds[k];
  }
  slope(fields);
  LazyPacked<float>& back = tied() ? packed_->single[far] : packed_->reversed[from];
  return kernels::RowProduct(fields, back.Get(weights(from), far == Side::kB));
}

std::optional<double> MatrixMemory::Energy(std::span<const float> a,
                                           std::span<const float> b) const {
  if (!tied()) return std::nullopt;
  const Matrix<double> field = Field(Side::kA, {a.data(), 1, a.size()});
  double energy = 0;
  for (size_t k = 0; k < b.size(); ++k) energy -= field(0, k) * b[k];
  for (size_t j = 0; j < parts_.thresholds.a.size(); ++j) energy += a[j] * parts_.thresholds.a[j];
  return energy;
}

std::vector<MemoryTensor> MatrixMemory::Tensors() const {
  using Role = MemoryTensor::Role;
  std::vector<MemoryTensor> tensors = {{Role::kWeights, Side::kA, 0, parts_.weights.View()}};
  if (!tied()) tensors.push_back({Role::kWeights, Side::kB, 0, parts_.backward.View()});
  for (const Side side : kSides) {
    const std::vector<double>& row = parts_.thresholds[side];
    if (row.empty()) continue;
    tensors.push_back({Role::kThreshold, Opposite(side), 0, MatrixView(row.data(), 1, row.size())});
  }
  return tensors;
}

std::shared_ptr<const Memory> BuildMatrixMemory(MemoryContents contents) {
  using Role = MemoryTensor::Role;
  MatrixMemory::Parts parts{contents.Take(Role::kWeights, Side::kA),
                            contents.Take(Role::kWeights, Side::kB)};
  for (const Side side : kSides) {
    const Matrix<double> row = contents.Take(Role::kThreshold, Opposite(side));
    parts.thresholds[side].assign(row.values().begin(), row.values().end());
  }
  return std::make_shared<MatrixMemory>(std::move(parts));
}

}  // namespace robam
