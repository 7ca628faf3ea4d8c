// Certificates that hold for all weights within a tolerance.
//
// For a matrix the closed form of matrix_certificate.cc gives them. A network of step units is safe
// for as long as no hidden unit changes state, which is the same question asked of its first layer,
// provided that those states give the partner through any weights of the second.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "attack/chips/cells.h"
#include "core/reject.h"
#include "memory/flip_sets.h"
#include "memory/matrix/matrix_certificate.h"
#include "memory/matrix/matrix_layers.h"
#include "memory/matrix/ranked_weights.h"
#include "robam/cells.h"

namespace robam {
namespace {

// A network sums in single precision, which is as if each weight were off by a further share
// n u / (1 - n u). Adding a bias afterwards changes no sign.
double WithSingleRounding(double tolerance, size_t terms) {
  const double share = (terms + 2.0) * 0x1p-24;
  return share < 0.5 ? (1 + tolerance) / (1 - share) - 1 : 1e9;
}

Matrix<float> StepsOf(const Matrix<double>& fields) {
  Matrix<float> steps(fields.rows(), fields.cols());
  std::ranges::transform(fields.values(), steps.data(), [](double field) { return field > 0; });
  return steps;
}

// The pass from one side, for the given rows of the pairs.
class TolerantPass {
 public:
  TolerantPass(const Memory& memory, const Pairs& pairs, Side from, double tolerance, size_t first,
               size_t count, const Progress& progress)
      : from_(from),
        tolerance_(tolerance),
        layers_(MatrixLayers(memory, from)),
        patterns_(Matrix<int8_t>::From(pairs.bits(from).Rows(first, count))),
        partners_(Matrix<int8_t>::From(pairs.bits(Opposite(from)).Rows(first, count))) {
    if (layers_.size() == 1) {
      targets_ = partners_;
      weakest_ = FindWeakestBits(*layers_[0], from, patterns_, targets_, tolerance, progress);
      return;
    }
    const Matrix<float> hidden = StepsOf(layers_[0]->Field(from, Matrix<float>::From(patterns_)));
    targets_ = {hidden.rows(), hidden.cols()};
    std::ranges::transform(hidden.values(), targets_.data(), [](float on) { return 2 * on - 1; });
    weakest_ = FindWeakestBits(*layers_[0], from, patterns_, targets_,
                               WithSingleRounding(tolerance, patterns_.cols()), progress);
    LoseUnsafeOutputs(hidden);
  }

  int flips(size_t row) const { return weakest_[row].flips; }
  size_t unit(size_t row) const { return weakest_[row].bit; }

  // The bits whose flipping harms the weakest unit most, one more than are proved.
  std::vector<size_t> WorstFlips(size_t row) const {
    RankedWeights ranked;
    ranked.Load(WeightsOfUnit(row).values());
    return ranked.WorstBits(patterns_.Row(row), targets_(row, unit(row)), flips(row) + 1);
  }

  Matrix<float> WorstCue(size_t row) const {
    Matrix<float> cue = Matrix<float>::From(patterns_.Rows(row, 1));
    for (const size_t bit : WorstFlips(row)) cue(0, bit) *= -1;
    return cue;
  }

  // The weakest unit's weights as a column, each as far against the right answer as it may be.
  Matrix<double> WorstWeights(size_t row, const Matrix<float>& cue) const {
    Matrix<double> weights = WeightsOfUnit(row);
    for (size_t j = 0; j < weights.rows(); ++j) {
      weights(j, 0) -= tolerance_ * std::abs(weights(j, 0)) * cue(0, j) * targets_(row, unit(row));
    }
    return weights;
  }

  // Whether one more flip is certain to fail on some weights.
  bool Exact(size_t row) const {
    if (flips(row) == static_cast<int>(patterns_.cols())) return true;
    if (layers_.size() == 1 && weakest_[row].settled) return true;
    const Matrix<float> cue = WorstCue(row);
    MatrixMemory::Parts alone{.weights = WorstWeights(row, cue)};
    const std::vector<double>& thresholds = layers_[0]->parts().thresholds[Opposite(from_)];
    if (!thresholds.empty()) alone.thresholds.b = {thresholds[unit(row)]};
    const double field = MatrixMemory(std::move(alone)).Field(Side::kA, cue)(0, 0);
    if (layers_.size() == 1) return !(field * targets_(row, unit(row)) > 0);

    const double total = (1 + tolerance_) * layers_[0]->fan_in(from_).total[unit(row)];
    if (std::abs(field) <= WithSingleRounding(0, cue.cols()) * total) return false;
    Matrix<double> fields = layers_[0]->Field(from_, cue);
    fields(0, unit(row)) = field;
    const Matrix<double> outputs = layers_[1]->Field(from_, StepsOf(fields));
    for (size_t bit = 0; bit < outputs.cols(); ++bit) {
      if (!(outputs(0, bit) * partners_(row, bit) > 0)) return true;
    }
    return false;
  }

 private:
  Matrix<double> WeightsOfUnit(size_t row) const {
    return Matrix<double>::From(WeightsInto(layers_[0]->weights(from_).View(), from_, unit(row)));
  }

  void LoseUnsafeOutputs(const Matrix<float>& hidden) {
    MatrixMemory::Parts sizes{.weights = layers_[1]->weights(from_)};
    for (double& weight : sizes.weights.values()) weight = std::abs(weight);
    const Matrix<double> reach = MatrixMemory(std::move(sizes)).Field(from_, hidden);
    const Matrix<double> fields = layers_[1]->Field(from_, hidden);
    const double share = WithSingleRounding(tolerance_, hidden.cols());
    for (size_t row = 0; row < fields.rows(); ++row) {
      for (size_t bit = 0; bit < fields.cols(); ++bit) {
        if (!(fields(row, bit) * partners_(row, bit) > share * reach(row, bit))) {
          weakest_[row].flips = -1;
        }
      }
    }
  }

  Side from_;
  double tolerance_;
  std::vector<std::shared_ptr<const MatrixMemory>> layers_;
  Matrix<int8_t> patterns_, partners_;
  Matrix<int8_t> targets_;  // The signs that the first layer's fields should have.
  std::vector<WeakestBit> weakest_;
};

// Both passes. A pair that either may lose has no guarantee from any side.
class TolerantProof {
 public:
  TolerantProof(const Memory& memory, const Pairs& pairs, double tolerance,
                const Progress& progress)
      : pairs_(pairs),
        passes_{{memory, pairs, Side::kA, tolerance, 0, pairs.size(), progress},
                {memory, pairs, Side::kB, tolerance, 0, pairs.size(), progress}} {}

  int Flips(size_t pair, Side from) const {
    if (passes_[Opposite(from)].flips(pair) < 0) return -1;
    return Cells(pairs_, from).UnitsWithin(passes_[from].flips(pair), pairs_.width(from));
  }
  bool Exact(size_t pair, Side from) const {
    if (Flips(pair, from) >= 0) return Cells(pairs_, from).plain() && passes_[from].Exact(pair);
    return std::ranges::any_of(kSides, [&](Side side) {
      return passes_[side].flips(pair) < 0 && passes_[side].Exact(pair);
    });
  }

 private:
  const Pairs& pairs_;
  PerSide<TolerantPass> passes_;
};

}  // namespace

void RequireTolerance(const Model& model, double tolerance) {
  if (!(tolerance >= 0 && tolerance <= 1)) {
    Reject("tolerance is {}, but must be a share from 0 to 1, such as 0.05", tolerance);
  }
  RequireWeights(model, "tolerance");
  if (!model.memory().traits().linear && !IsStepNetwork(model.memory())) {
    Reject(
        "tolerance is proved only for a matrix, or for one hidden layer of step units. Train with "
        "method max-margin or detector, or draw chips of this network with variation");
  }
}

ProvedFlips LeastFlipsWithin(const Memory& memory, const Pairs& pairs, double tolerance) {
  const TolerantProof proof(memory, pairs, tolerance, {});
  std::vector<std::tuple<int, size_t, Side>> proved;
  for (const Side from : DamagedSides(pairs)) {
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      proved.emplace_back(proof.Flips(pair, from), pair, from);
    }
  }
  const int least = std::get<0>(std::ranges::min(proved));
  return {least, std::ranges::any_of(proved, [&](const auto& entry) {
            return std::get<0>(entry) == least &&
                   proof.Exact(std::get<1>(entry), std::get<2>(entry));
          })};
}

Certificate CertifyWithin(const Model& model, double tolerance, const Progress& progress) {
  RequireTolerance(model, tolerance);
  const Pairs& pairs = model.pairs();
  const TolerantProof proof(model.memory(), pairs, tolerance, progress);
  const auto damaged = DamagedSides(pairs);
  Certificate certificate{.exact = true, .sides = {damaged.begin(), damaged.end()}};
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    progress.Step("trying witnesses", pair, pairs.size());
    for (const Side from : kSides) certificate.from[from].flips.push_back(proof.Flips(pair, from));
    for (const Side from : damaged)
      certificate.exact = certificate.exact && proof.Exact(pair, from);
  }
  return certificate;
}

std::optional<ToleranceWitness> FindWitnessWithin(const Model& model, double tolerance, size_t pair,
                                                  Side from) {
  RequireTolerance(model, tolerance);
  const Pairs& pairs = model.pairs();
  if (pair >= pairs.size()) {
    Reject("there is no pair {}: the model's pairs are numbered 0 to {}", pair, pairs.size() - 1);
  }
  if (std::ranges::count(DamagedSides(pairs), from) == 0) {
    Reject("side B holds labels, which are given whole and so have no witness. Ask for side A");
  }
  if (!Cells(pairs, from).plain()) return std::nullopt;  // The worst flips would spell nothing.
  const Memory& memory = model.memory();
  const TolerantPass pass(memory, pairs, from, tolerance, pair, 1, {});
  if (pass.flips(0) >= 0 &&
      TolerantPass(memory, pairs, Opposite(from), tolerance, pair, 1, {}).flips(0) < 0) {
    return std::nullopt;
  }
  FlipSet set{pair, pass.WorstFlips(0)};
  if (std::ssize(set.bits) != pass.flips(0) + 1) return std::nullopt;
  std::ranges::sort(set.bits);

  const Matrix<float> cue = pass.WorstCue(0);
  const Matrix<double> worst = pass.WorstWeights(0, cue);
  const auto used = TensorsUsed(memory, MemoryTensor::Role::kWeights, from);
  const std::string first_layer = (from == Side::kA ? used.front() : used.back()).name();
  auto chip = Rebuild(memory, [&](const MemoryTensor& tensor, Matrix<double>& values) {
    if (tensor.name() != first_layer) return;
    const MatrixView<double> weights = WeightsInto(values.View(), from, pass.unit(0));
    for (size_t j = 0; j < worst.rows(); ++j) weights(j, 0) = worst(j, 0);
  });
  std::vector<size_t> wrong_bits = BitsBrokenBy(*chip, pairs, from, {&set, 1}).front();
  if (wrong_bits.empty()) return std::nullopt;
  return ToleranceWitness{
      {pair, from, set.bits, {cue.values().begin(), cue.values().end()}, std::move(wrong_bits)},
      pass.unit(0),
      {worst.values().begin(), worst.values().end()},
      std::move(chip)};
}

}  // namespace robam
