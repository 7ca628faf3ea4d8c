#include "memory/deep/deep_bounds.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/lapack/decompositions.h"
#include "kernels/passes/lane_sum.h"
#include "kernels/products/multiply.h"

namespace robam {
namespace {

constexpr double kFloatRoundoff = 0x1p-24;
// The bounds themselves are combined in double. This factor on each allowance for single precision
// covers that rounding, which is eight orders of magnitude smaller.
constexpr double kHeadroom = 1.01;
// More than underflow can lose in any sum here, even once it is multiplied by a weight or by a
// linear part. Those can grow with every layer, so a larger one than this counts as unbounded.
constexpr double kUnderflowAllowance = 1e-12;
constexpr double kLargestLinearPart = 1e18;
// A field's range is wider than 2^-24 times any sum on the way to it. So while that is below this,
// no float overflows, as one could behind an unbounded activation.
constexpr double kWidestRange = 1e29;
// A flatter unit moves so little that its interval is as good as its tangent.
constexpr double kLeastUsefulSlope = 0.01;
// Beyond this an eigenvalue costs more than the ball gains.
constexpr size_t kLargestEigenproblem = 2048;

double EuclideanNorm(std::span<const double> values) {
  return std::sqrt(
      kernels::LaneSum(values.size(), [&](size_t i) { return values[i] * values[i]; }));
}

double SpectralNormBound(const BoundedNetwork::Stage& stage) {
  const size_t size = std::min(stage.weights.rows(), stage.weights.cols());
  if (size > kLargestEigenproblem) return stage.frobenius;
  Matrix<double> gram(size, size);
  const auto weights = Matrix<double>::From(stage.weights);
  kernels::Gram(weights, size == weights.rows() ? kernels::kPlain : kernels::kTransposed, gram);
  // The product and LAPACK err by a small multiple of size * 2^-53 * |W|_F^2.
  return std::sqrt(kernels::SymmetricEigensystem(std::move(gram)).values.back() +
                   1e-8 * stage.frobenius * stage.frobenius);
}

BoundedNetwork::Stage BoundedStage(Matrix<float> weights, bool first, bool last) {
  BoundedNetwork::Stage stage{.weights = std::move(weights)};
  const size_t inputs = stage.weights.rows(), units = stage.weights.cols();
  stage.l1.resize(units);
  stage.l2.resize(units);
  for (size_t input = 0; input < inputs; ++input) {
    for (size_t unit = 0; unit < units; ++unit) {
      const double weight = stage.weights(input, unit);
      stage.l1[unit] += std::abs(weight);
      stage.l2[unit] += weight * weight;
    }
  }
  for (double& norm : stage.l2) norm = std::sqrt(norm);
  stage.frobenius = EuclideanNorm(stage.l2);
  // A sum of n products errs by at most (1 + u)^(n + 1) - 1 times the sum of their sizes. That can
  // happen three times over: in Field, and in our own products for a midpoint and a half-width.
  stage.slack = std::expm1(3.0 * (inputs + 8) * kFloatRoundoff);
  if (!last) stage.spectral = SpectralNormBound(stage);
  if (first) return stage;

  stage.plain = {stage.weights, false};
  Matrix<float> changed = stage.weights;
  for (float& weight : changed.values()) weight = std::abs(weight);
  stage.absolute = {changed, false};
  for (float& weight : changed.values()) weight = weight * weight + 1e-24F;  // Never underflows.
  stage.squared = {changed, false};
  return stage;
}

}  // namespace

BoundedNetwork::BoundedNetwork(const DeepMemory& memory, Side from)
    : activation(memory.activation()), first_in_double(memory.SumsCuesInDouble(from)) {
  for (size_t step = 0, last = memory.layers().size() - 1; step <= last; ++step) {
    const size_t layer = memory.LayerAt(from, step);
    const Matrix<float>& weights = memory.layers(from)[layer];
    stages.push_back(
        BoundedStage(from == Side::kA ? weights : weights.Transposed(), step == 0, step == last));
    stages.back().bias = memory.bias(from, layer);
  }
  const Matrix<float>& weights = stages[0].weights;
  // Only Field rounds here, since FirstSpread works in double.
  const double roundings = first_in_double ? 2 : weights.rows() + 8;
  first_slack = kHeadroom * std::expm1(roundings * kFloatRoundoff);
  heaviest = {weights.cols(), weights.rows()};
  for (size_t input = 0; input < weights.rows(); ++input) {
    const std::vector<double> row(weights.Row(input).begin(), weights.Row(input).end());
    longest_row = std::max(longest_row, EuclideanNorm(row));
    for (size_t unit = 0; unit < row.size(); ++unit) heaviest(unit, input) = {row[unit], input};
  }
  for (size_t unit = 0; unit < heaviest.rows(); ++unit) {
    std::ranges::sort(heaviest.Row(unit), {},
                      [](const auto& entry) { return -std::abs(entry.first); });
  }
}

void PatternBounds::Interval::Intersect(const Interval& other) {
  low = std::max(low, other.low);
  high = std::min(high, other.high);
}

PatternBounds::Interval PatternBounds::Response::Range(const CueRadius& budget) const {
  if (!budget.flips) return {-budget.amount * l1, budget.amount * l1};
  return {-std::min(budget.amount * fall, 2 * l1), std::min(budget.amount * rise, 2 * l1)};
}

double PatternBounds::Response::Reach(const CueRadius& budget) const {
  return budget.amount * (budget.flips ? std::max(rise, fall) : l1);
}

PatternBounds::PatternBounds(const BoundedNetwork& network, std::span<const int8_t> pattern,
                             std::span<const int8_t> partner, double allowance)
    : network_(network),
      pattern_(pattern),
      partner_(partner),
      allowance_(allowance),
      layers_(network.stages.size()) {
  const size_t depth = layers_.size();
  // Between two hidden layers, tangents cost the cue's bits times the units taken from each.
  const size_t most_units = depth > 2 ? std::sqrt(allowance / (depth * pattern.size()))
                                      : network.stages[0].weights.cols();
  for (size_t stage = 0; stage < depth; ++stage) {
    Centre(stage);
    if (stage + 1 < depth) Linearise(stage, most_units);
  }
}

// Field adds a unit's inputs in order and then its bias, so its error is at most u (1 + u)^(n + 1)
// times the sizes of all the products and partial sums. The real partial sums are far smaller than
// the textbook's bound on them. Damage enlarges each by at most sum |damage| |weight|, which
// `slack` pays for.
void PatternBounds::Centre(size_t stage) {
  const Matrix<float>& weights = network_.stages[stage].weights;
  const size_t units = weights.cols();
  Signal& layer = layers_[stage];
  layer.centre.resize(units);
  layer.rounding = network_.stages[stage].l1;
  layer.responses.resize(units);
  double *sums = layer.centre.data(), *sizes = layer.rounding.data();
  for (size_t input = 0; input < weights.rows(); ++input) {
    const double value = stage == 0 ? pattern_[input] : layers_[stage - 1].output[input];
    const float* row = weights.Row(input).data();
    for (size_t unit = 0; unit < units; ++unit) {
      sums[unit] += value * row[unit];
      sizes[unit] += std::abs(sums[unit]);
    }
    // `l1` stands for the sizes of the products only while the inputs are within -1..+1.
    for (size_t unit = 0; std::abs(value) > 1 && unit < units; ++unit) {
      sizes[unit] += std::abs(value * row[unit]);
    }
  }
  const std::vector<float>& bias = network_.stages[stage].bias;
  for (size_t unit = 0; unit < bias.size(); ++unit)
    sizes[unit] += std::abs(sums[unit] += bias[unit]);
  if (stage == 0 && network_.first_in_double) {
    // Only the result is rounded to a float. Doubles round 2^29 times less, in Field and here.
    for (size_t unit = 0; unit < units; ++unit) {
      const double size = std::abs(sums[unit]) + 0x1p-27 * sizes[unit];
      sizes[unit] = kHeadroom * kFloatRoundoff * size + kUnderflowAllowance;
    }
    return;
  }
  const double roundoff = kHeadroom * kFloatRoundoff * (1 + network_.stages[stage].slack);
  for (double& size : layer.rounding) size = roundoff * size + kUnderflowAllowance;
}

// Gives a linear part to the steepest units of a hidden layer.
void PatternBounds::Linearise(size_t stage, size_t most_units) {
  Signal& layer = layers_[stage];
  const Activation& activation = network_.activation;
  for (size_t unit = 0; unit < layer.centre.size(); ++unit) {
    layer.output.push_back(activation.value(layer.centre[unit]));
    if (activation.tangent(layer.output[unit]) > kLeastUsefulSlope) layer.linear.push_back(unit);
  }
  if (layer.linear.size() > most_units) {
    std::ranges::stable_sort(layer.linear, {},
                             [&](size_t unit) { return std::abs(layer.centre[unit]); });
    layer.linear.resize(most_units);
  }
  layer.jacobian = Differentiate(stage, layer.linear);
}

// Returns the linear parts of `units`, J diag(slope) W, and records their responses.
Matrix<float> PatternBounds::Differentiate(size_t stage, std::span<const size_t> units) {
  const Matrix<float>& weights = network_.stages[stage].weights;
  const size_t count = units.size();
  const Signal* before = stage == 0 ? nullptr : &layers_[stage - 1];
  Matrix<float> jacobian(before ? before->linear.size() : weights.rows(), count);
  for (size_t row = 0; row < jacobian.rows(); ++row) {
    const size_t input = before ? before->linear[row] : row;
    const double slope = before ? network_.activation.tangent(before->output[input]) : 1;
    for (size_t i = 0; i < count; ++i) jacobian(row, i) = slope * weights(input, units[i]);
  }
  if (before) {
    allowance_ -= static_cast<double>(before->jacobian.size()) * count;
    jacobian = kernels::Product(before->jacobian, kernels::kPlain, jacobian, kernels::kPlain);
  }

  std::vector<float> rise(count), fall(count), l1(count);
  for (size_t bit = 0; bit < jacobian.rows(); ++bit) {
    const float flip = -2 * pattern_[bit], *row = jacobian.Row(bit).data();
    for (size_t i = 0; i < count; ++i) {
      const float change = flip * row[i];
      rise[i] = change > rise[i] ? change : rise[i];
      fall[i] = change < fall[i] ? change : fall[i];
      l1[i] += std::abs(row[i]);
    }
  }
  constexpr double kUnbounded = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < count; ++i) {
    layers_[stage].responses[units[i]] =
        l1[i] < kLargestLinearPart
            ? Response{rise[i], -fall[i], l1[i] * (1 + network_.stages[0].slack)}
            : Response{kUnbounded, kUnbounded, kUnbounded};
  }
  return jacobian;
}

// The first fields are linear in the cue, so their ranges are exact but for rounding.
PatternBounds::Spread PatternBounds::FirstSpread(std::span<const CueRadius> budgets) const {
  const BoundedNetwork::Stage& stage = network_.stages[0];
  const size_t units = stage.weights.cols(), count = budgets.size();
  Spread spread{{count, units}, {count, units}, {}, count};
  for (size_t unit = 0; unit < units; ++unit) {
    const auto entries = network_.heaviest.Row(unit);
    // The worst t flips in either direction are the heaviest t that push that way.
    const auto take_heaviest = [&](int direction, auto end) {
      double sum = 0, taken = 0;
      for (size_t row = 0, next = 0; row < count; ++row) {
        for (; taken < budgets[row].amount && next < entries.size(); ++next) {
          const double push = -2 * direction * pattern_[entries[next].second] * entries[next].first;
          sum += std::max(push, 0.0);
          taken += push > 0;
        }
        spread.range(row, unit).*end = direction * sum;
      }
    };
    if (budgets[0].flips) {
      take_heaviest(-1, &Interval::low);
      take_heaviest(1, &Interval::high);
    }
    for (size_t row = 0; row < count; ++row) {
      Interval& range = spread.range(row, unit);
      const double whole = budgets[row].amount * stage.l1[unit];
      if (!budgets[row].flips) range = {-whole, whole};
      const double error =
          layers_[0].rounding[unit] + network_.first_slack * (range.high - range.low);
      range = {range.low - error, range.high + error};
      spread.remainder(row, unit) = {-error, error};
    }
  }
  for (const auto& [flips, amount] : budgets) {
    const double length = flips ? 2 * std::sqrt(amount) : amount * std::sqrt(pattern_.size());
    double moved = stage.spectral * length;
    if (flips) moved = std::min(moved, 2 * amount * network_.longest_row);
    spread.radius.push_back(moved + EuclideanNorm(layers_[0].rounding) +
                            stage.slack * stage.frobenius * length);
  }
  return spread;
}

// Carries the fields of the layer before `index` through the activation and that stage's weights.
PatternBounds::Spread PatternBounds::NextSpread(size_t index, const Spread& before,
                                                std::span<const CueRadius> budgets) const {
  const BoundedNetwork::Stage& stage = network_.stages[index];
  const Signal &hidden = layers_[index - 1], &layer = layers_[index];
  const size_t inputs = stage.weights.rows(), units = stage.weights.cols(), count = budgets.size();
  const Activation& activation = network_.activation;
  const double error = kHeadroom * activation.error;

  // Intervals go through the weights as a midpoint and a half-width: first the outputs' ranges,
  // then their remainders, which are the same thing if no input has a linear part.
  const size_t remainders = hidden.linear.empty() ? 0 : count;
  Matrix<float> midpoints(count + remainders, inputs), halves(count + remainders, inputs);
  Matrix<float> squared_slopes(count, inputs);
  std::vector<double> lengths;  // Bounds on the Euclidean norm of the outputs' change.
  for (size_t row = 0; row < count; ++row) {
    double steepest = 0;
    for (size_t input = 0; input < inputs; ++input) {
      const Interval range = before.range(row, input);
      const double output = hidden.output[input];
      const ActivationSpread moved =
          activation.spread(hidden.centre[input], output, range.low, range.high);
      const auto put = [&](size_t to, double low, double high, double reach) {
        const double size = std::max(-low, high) + reach + error;
        midpoints(to, input) = (low + high) / 2;
        halves(to, input) = (high - low) / 2 + error + stage.slack * size;
      };
      put(row, moved.fall, moved.rise, 0);
      if (const auto& response = hidden.responses[input]) {
        const double slope = activation.tangent(output);
        const Interval remainder = before.remainder(row, input);
        // Field rounds the whole output, and Differentiate has rounded the linear part.
        put(count + row, moved.under + slope * remainder.low, moved.over + slope * remainder.high,
            std::max(-moved.fall, moved.rise) + slope * response->Reach(budgets[row]));
      } else if (remainders > 0) {
        put(count + row, moved.fall, moved.rise, 0);
      }
      squared_slopes(row, input) = moved.steepest * moved.steepest + 1e-12;
      steepest = std::max(steepest, moved.steepest);
    }
    lengths.push_back(steepest * before.radius[row] + error * std::sqrt(inputs));
  }
  midpoints = kernels::RowProduct(midpoints, stage.plain);
  halves = kernels::RowProduct(halves, stage.absolute);
  const Matrix<float> squared_gains = kernels::RowProduct(squared_slopes, stage.squared);

  Spread spread{{count, units}, {count, units}, {}, before.finite_rows};
  for (size_t row = 0; row < count; ++row) {
    for (size_t unit = 0; unit < units; ++unit) {
      const auto get = [&](size_t from) {
        const double half = halves(from, unit) + layer.rounding[unit];
        return Interval{midpoints(from, unit) - half, midpoints(from, unit) + half};
      };
      Interval& range = spread.range(row, unit) = get(row);
      if (!(range.high - range.low < kWidestRange)) {
        spread.finite_rows = std::min(spread.finite_rows, row);
      }
      spread.remainder(row, unit) = get(remainders + row);
      // By Cauchy-Schwarz, sum |w| slope |change| <= |w slope| radius.
      const double ball =
          before.radius[row] * std::sqrt(squared_gains(row, unit)) * (1 + stage.slack) +
          error * stage.l1[unit] + layer.rounding[unit] +
          stage.slack * stage.l2[unit] * lengths[row];
      range.Intersect({-ball, ball});
      ApplyTangent(index, unit, budgets[row], spread.remainder(row, unit), range);
    }
    spread.radius.push_back((stage.spectral + stage.slack * stage.frobenius) * lengths[row] +
                            EuclideanNorm(layer.rounding));
  }
  return spread;
}

void PatternBounds::ApplyTangent(size_t stage, size_t unit, const CueRadius& budget,
                                 const Interval& remainder, Interval& range) const {
  const std::optional<Response>& response = layers_[stage].responses[unit];
  if (!response) return;
  const Interval linear = response->Range(budget);
  range.Intersect({linear.low + remainder.low, linear.high + remainder.high});
}

// A field's linear part is costly, so it is found only if the field is still in doubt, with the
// weakest first, and only while the budget may yet be proved.
bool PatternBounds::KeepsSigns(const CueRadius& budget, std::span<Interval> range,
                               std::span<const Interval> remainder) {
  constexpr size_t kFirstBatch = 16, kLargestBatch = 256;
  const size_t last = layers_.size() - 1;
  const auto margin = [&](size_t unit, const Interval& change) {
    const double centre = layers_[last].centre[unit];
    return partner_[unit] > 0 ? centre + change.low : -(centre + change.high);
  };
  const auto holds = [&](size_t unit) {
    ApplyTangent(last, unit, budget, remainder[unit], range[unit]);
    return margin(unit, range[unit]) > 0;
  };
  std::vector<size_t> doubtful;
  for (size_t unit = 0; unit < range.size(); ++unit) {
    if (holds(unit)) continue;
    if (last == 0 || layers_[last].responses[unit] || !(margin(unit, remainder[unit]) > 0)) {
      return false;
    }
    doubtful.push_back(unit);
  }
  if (doubtful.empty()) return true;
  if (doubtful.size() * layers_[last - 1].jacobian.size() > allowance_) return false;

  std::ranges::stable_sort(doubtful, {},
                           [&](size_t unit) { return margin(unit, remainder[unit]); });
  for (std::span<const size_t> left = doubtful; !left.empty();) {
    const size_t size = left.size() == doubtful.size() ? kFirstBatch : kLargestBatch;
    const auto batch = left.first(std::min(size, left.size()));
    Differentiate(last, batch);
    if (!std::ranges::all_of(batch, holds)) return false;
    left = left.subspan(batch.size());
  }
  return true;
}

size_t PatternBounds::CountProved(std::span<const CueRadius> budgets) {
  Spread spread = FirstSpread(budgets);
  for (size_t stage = 1; stage < layers_.size(); ++stage) {
    spread = NextSpread(stage, spread, budgets);
  }
  size_t row = 0;
  while (row < spread.finite_rows &&
         KeepsSigns(budgets[row], spread.range.Row(row), spread.remainder.Row(row))) {
    ++row;
  }
  return row;
}

}  // namespace robam
