#include "kernels/products/row_product.h"

#include "kernels/passes/row_passes.h"
#include "kernels/threads/parallel.h"

namespace robam::kernels {
namespace {

// The rows that reuse a panel while it is in the cache.
constexpr size_t kRowsPerVisit = 192;
constexpr size_t kWorkPerTask = size_t{1} << 22;

template <typename T>
const T* ReadyPanel(const PackedMatrix<T>& weights, size_t panel) {
  return weights.Panel(panel);
}

const float* ReadyPanel(const PackedMatrix<int8_t>& weights, size_t panel) {
  thread_local AlignedVector<float> widened;
  widened.resize(weights.inputs() * kPanelWidth);
  Widen({weights.Panel(panel), widened.size()}, widened);
  return widened.data();
}

template <typename T, typename Weight>
Matrix<T> VisitPanels(MatrixView<const T> rows, const PackedMatrix<Weight>& weights) {
  assert(rows.cols() == weights.inputs());
  Matrix<T> out(rows.rows(), weights.outputs());
  if (rows.empty()) return out;
  const size_t panels = weights.panels();
  const size_t visits = (rows.rows() + kRowsPerVisit - 1) / kRowsPerVisit * panels;
  const size_t work = std::min(rows.rows(), kRowsPerVisit) * rows.cols() * kPanelWidth;
  ParallelFor(visits, 1 + kWorkPerTask / work, [&](size_t begin, size_t end) {
    for (size_t visit = begin; visit < end; ++visit) {
      const size_t row = visit / panels * kRowsPerVisit, column = visit % panels * kPanelWidth;
      const size_t count = std::min(kRowsPerVisit, rows.rows() - row);
      MultiplyPanels(PanelProduct<T>{
          .left = rows.Rows(row, count),
          .panels = ReadyPanel(weights, visit % panels),
          .out = out.Rows(row, count).Columns(column, std::min(kPanelWidth, out.cols() - column))});
    }
  });
  return out;
}

}  // namespace

Matrix<float> RowProduct(MatrixView<const float> rows, const PackedMatrix<float>& weights) {
  return VisitPanels(rows, weights);
}

Matrix<float> RowProduct(MatrixView<const float> rows, const PackedMatrix<int8_t>& weights) {
  return VisitPanels(rows, weights);
}

Matrix<double> RowProduct(MatrixView<const double> rows, const PackedMatrix<double>& weights) {
  return VisitPanels(rows, weights);
}

}  // namespace robam::kernels
