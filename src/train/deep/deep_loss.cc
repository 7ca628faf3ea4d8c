#include "train/deep/deep_loss.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "kernels/passes/lane_sum.h"
#include "kernels/products/multiply.h"
#include "kernels/threads/parallel.h"

namespace robam {
namespace {

// Leaves G - I in `gram`, which gets its size on first use, and returns |G - I|^2.
template <typename T>
double GramDefect(const Matrix<T>& layer, Matrix<T>& gram) {
  const size_t size = std::min(layer.rows(), layer.cols());
  if (gram.rows() != size) gram = Matrix<T>(size, size);
  kernels::Gram(layer, size == layer.rows() ? kernels::kPlain : kernels::kTransposed, gram);
  double total = 0;
  for (size_t row = 0; row < size; ++row) {
    T* values = gram.Row(row).data();
    values[row] -= 1;
    total += kernels::LaneSum(size, [&](size_t i) { return values[i] * values[i]; });
  }
  return total;
}

}  // namespace

double LossTerms::Total(const Lambdas& lambdas) const {
  double total = lambdas.orth * orth;
  for (const Side side : kSides) {
    total += mse[side] + std::abs(lambdas.align[side]) - lambdas.align[side] * gpa[side];
  }
  return total;
}

template <typename T>
double ToResiduals(std::type_identity_t<MatrixView<T>> fields, const Matrix<T>& targets,
                   size_t& wrong_bits) {
  const size_t width = fields.cols();
  std::atomic<size_t> wrong = 0;
  const double total = kernels::SumOverRows(fields.rows(), [&](size_t row) {
    T* field = fields.Row(row).data();
    const T* target = targets.Row(row).data();
    uint32_t right = 0;
    for (size_t i = 0; i < width; ++i) {
      right += field[i] * target[i] > 0;
      field[i] -= target[i];
    }
    wrong += width - right;
    return kernels::LaneSum(width, [&](size_t i) { return field[i] * field[i]; });
  });
  wrong_bits += wrong;
  return total / targets.size();
}

template <typename T>
BidirectionalLoss<T>::BidirectionalLoss(const Layers<T>& layers, const PerSide<Matrix<T>>& patterns)
    : layers_(layers),
      patterns_(patterns),
      passes_{{layers, Side::kA, patterns.a.rows()}, {layers, Side::kB, patterns.b.rows()}},
      grams_(layers.size()) {}

template <typename T>
LossTerms BidirectionalLoss<T>::Evaluate(const Lambdas& lambdas, Layers<T>* gradient) {
  LossTerms terms;
  for (size_t k = 0; k < layers_.size(); ++k) {
    if (lambdas.orth == 0) {
      if (gradient) std::ranges::fill((*gradient)[k].values(), 0);
      continue;
    }
    const Matrix<T>& layer = layers_[k];
    terms.orth += GramDefect(layer, grams_[k]);
    if (!gradient) continue;
    // The derivative is 4 (G - I) W for a wide matrix, and 4 W (G - I) for a tall one.
    const bool wide = layer.rows() <= layer.cols();
    kernels::Multiply(wide ? grams_[k] : layer, kernels::kPlain, wide ? layer : grams_[k],
                      kernels::kPlain, (*gradient)[k], 4 * lambdas.orth);
  }
  for (const Side side : kSides) {
    TiedPass<T>& pass = passes_[side];
    const Matrix<T>& targets = patterns_[Opposite(side)];
    terms.mse[side] = ToResiduals(pass.Forward(patterns_[side]), targets, terms.wrong_bits);
    if (lambdas.align[side] != 0) {
      terms.gpa[side] = pass.Alignment();
      if (gradient) pass.AlignmentGradient(-lambdas.align[side], *gradient);
    }
    if (gradient) pass.Backward(2.0 / targets.size(), *gradient);
  }
  return terms;
}

PerSide<Matrix<float>> FloatPatterns(const Pairs& pairs) {
  return {Matrix<float>::From(pairs.bits(Side::kA)), Matrix<float>::From(pairs.bits(Side::kB))};
}

void DescribeNetwork(const Layers<float>& layers, const PerSide<Matrix<float>>& patterns,
                     Summary& summary) {
  const std::vector<size_t> widths = WidthsOf(layers);
  summary.facts.emplace_back("widths", std::vector<int64_t>(widths.begin(), widths.end()));

  const LossTerms terms = BidirectionalLoss(layers, patterns).Evaluate({.align = {1, 1}}, nullptr);
  summary.facts.emplace_back("wrong_bits", static_cast<int64_t>(terms.wrong_bits));
  Matrix<float> gram;
  for (const auto& [name, value] : {std::pair{"gpa_a", terms.gpa.a},
                                    {"gpa_b", terms.gpa.b},
                                    {"owm_a", std::sqrt(GramDefect(layers.front(), gram))},
                                    {"owm_b", std::sqrt(GramDefect(layers.back(), gram))}}) {
    // Huge weights can overflow these and still recall.
    if (std::isfinite(value)) summary.facts.emplace_back(name, value);
  }
}

template double ToResiduals(MatrixView<float>, const Matrix<float>&, size_t&);
template double ToResiduals(MatrixView<double>, const Matrix<double>&, size_t&);
template class BidirectionalLoss<float>;
template class BidirectionalLoss<double>;

}  // namespace robam
