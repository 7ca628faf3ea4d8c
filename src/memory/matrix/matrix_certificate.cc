// The closed form of Shen and Cruz's radius: a pair survives t flips exactly when every output
// bit's margin stays above zero after losing twice its t largest positive votes.
//
// A cue within -1..+1 at distance t is a mixture of cues with at most t flips, and the field is
// linear, so the same number covers unknown and real-valued bits.
//
// If each weight may be off by the share X of its size, the worst weights take X times that size
// from every vote, flipped or not. So a tolerance only lowers each margin by X times the sum of the
// sizes, and the worst flips stay the same.
#include "memory/matrix/matrix_certificate.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "memory/flip_sets.h"
#include "memory/matrix/matrix_layers.h"
#include "memory/matrix/ranked_weights.h"
#include "robam/limits.h"
#include "robam/matrix_memory.h"

namespace robam {
namespace {

constexpr size_t kPairsPerProof = 256;
constexpr size_t kPairsPerProofTask = 8;
constexpr size_t kOutputsPerProofTask = 128;

class MatrixProver {
 public:
  MatrixProver(const MatrixMemory& memory, const Pairs& pairs, Side from)
      : MatrixProver(memory, from, pairs.bits(from), pairs.bits(Opposite(from)), 0) {}
  MatrixProver(const MatrixMemory& memory, Side from, const Matrix<int8_t>& patterns,
               const Matrix<int8_t>& partners, double tolerance)
      : memory_(memory),
        from_(from),
        patterns_(patterns),
        partners_(partners),
        tolerance_(tolerance) {
    outputs_.reserve(partners_.cols());
    for (size_t bit = 0; bit < partners_.cols(); ++bit) outputs_.push_back(Describe(bit));
  }

  // One row for each of `chosen`: how far each output bit's field lies on its right side.
  Matrix<double> Margins(std::span<const size_t> chosen) const {
    Matrix<float> cues(chosen.size(), patterns_.cols());
    kernels::ForEachRow(chosen.size(), [&](size_t row) {
      std::ranges::copy(patterns_.Row(chosen[row]), cues.Row(row).begin());
    });
    Matrix<double> margins = memory_.Field(from_, cues);
    kernels::ForEachRow(chosen.size(), [&](size_t row) {
      const int8_t* partner = partners_.Row(chosen[row]).data();
      double* margin = margins.Row(row).data();
      for (size_t bit = 0, bits = outputs_.size(); bit < bits; ++bit) margin[bit] *= partner[bit];
      for (size_t bit = 0; tolerance_ > 0 && bit < outputs_.size(); ++bit) {
        margin[bit] -= tolerance_ * outputs_[bit].total;
        // No run has shown that the worst weights leave such a margin above zero.
        if (margin[bit] <= outputs_[bit].slack) margin[bit] = std::min(margin[bit], 0.0);
      }
    });
    return margins;
  }

  std::vector<WeakestBit> WeakestBits(std::span<const size_t> chosen,
                                      const Matrix<double>& margins) const {
    // A good first guess lets nearly every other bit be dismissed without ranking its weights.
    std::vector<WeakestBit> weakest(chosen.size());
    std::vector<std::atomic<bool>> suspects(outputs_.size());
    kernels::ParallelFor(chosen.size(), kPairsPerProofTask, [&](size_t begin, size_t end) {
      RankedWeights ranked;
      for (size_t row = begin; row < end; ++row) {
        const size_t bit = LikelyWeakest(margins.Row(row));
        const double margin = margins(row, bit);
        if (!(margin > 0)) {
          weakest[row] = {-1, tolerance_ == 0 || margin <= outputs_[bit].broken, bit};
          continue;
        }
        Load(bit, ranked);
        weakest[row] = Try(ranked, chosen[row], bit, margin, patterns_.cols());
        MarkSuspects(margins.Row(row), weakest[row].FlipsToOutlast(), suspects);
      }
    });

    const size_t tasks = (outputs_.size() + kOutputsPerProofTask - 1) / kOutputsPerProofTask;
    std::vector<std::vector<WeakestBit>> found(tasks, weakest);
    kernels::ParallelFor(outputs_.size(), kOutputsPerProofTask, [&](size_t begin, size_t end) {
      RankedWeights ranked;
      for (size_t bit = begin; bit < end; ++bit) {
        if (suspects[bit])
          Challenge(bit, chosen, margins, ranked, found[begin / kOutputsPerProofTask]);
      }
    });
    for (const auto& task : found) {
      for (size_t row = 0; row < chosen.size(); ++row) {
        if (task[row].WeakerThan(weakest[row])) weakest[row] = task[row];
      }
    }
    return weakest;
  }

  // Moving every value by eps moves a field by eps times the sum of its weights' sizes, and makes
  // its rounding error up to 1 + eps times as large.
  double Eps(std::span<const double> margins) const {
    double eps = kMaxCueValue - 1;
    for (size_t bit = 0; bit < outputs_.size(); ++bit) {
      const Output& output = outputs_[bit];
      const double spare = margins[bit] - output.slack, reach = output.total + output.slack;
      if (spare <= eps * reach) eps = std::min(eps, spare / reach);  // Division is slow.
    }
    return std::max(eps, 0.0);
  }

  FlipSet OneFlipMore(size_t pair, const WeakestBit& weakest) const {
    RankedWeights ranked;
    Load(weakest.bit, ranked);
    return {pair,
            ranked.WorstBits(patterns_.Row(pair), partners_(pair, weakest.bit), weakest.flips + 1)};
  }

 private:
  struct Output {
    double largest = 0, total = 0;  // Of its weights' sizes.
    double slack = 0;               // A margin above this is positive however it was rounded.
    double broken = 0;              // A margin up to this is certainly not positive.

    // Whether the margin outlasts that many flips of the largest weight.
    bool SurelyOutlasts(double margin, int flips) const {
      return margin - 2 * slack > 2 * flips * largest;
    }
  };

  Output Describe(size_t bit) const {
    const MatrixMemory::FanIn& fan_in = memory_.fan_in(from_);
    const std::vector<double>& thresholds = memory_.parts().thresholds[Opposite(from_)];
    const double threshold = thresholds.empty() ? 0 : thresholds[bit];
    // A sum of n terms is off by at most about n * 2^-53 times the sum of their sizes. The slack is
    // eight times that: it covers the clean field, our subtractions, the damaged cue's own field
    // and its measured distance. With real weights, Field takes as much again for a tie, and a
    // tolerance adds roundings of its own. The last term covers underflow.
    const double reach = (1 + tolerance_) * fan_in.total[bit] + std::abs(threshold);
    const bool whole_weights = memory_.whole_weights() && tolerance_ == 0;
    const double terms = patterns_.cols() + 2.0;
    const double slack = (whole_weights     ? 4
                          : tolerance_ == 0 ? 8
                                            : 16) *
                             terms * std::numeric_limits<double>::epsilon() * reach +
                         terms * std::numeric_limits<double>::min();
    const bool whole = whole_weights && threshold == std::trunc(threshold) && reach < 0x1p53;
    return {fan_in.largest[bit], fan_in.total[bit], slack, whole ? 0 : -slack};
  }

  void Load(size_t bit, RankedWeights& ranked) const {
    ranked.LoadColumn(WeightsInto(memory_.weights(from_).View(), from_, bit),
                      outputs_[bit].largest);
  }

  // The bit with the least margin for the size of its largest weight, or the first wrong one.
  size_t LikelyWeakest(std::span<const double> margins) const {
    size_t best = 0;
    double least = std::numeric_limits<double>::max();
    for (size_t bit = 0; bit < margins.size(); ++bit) {
      if (margins[bit] > least * outputs_[bit].largest) [[likely]]
        continue;
      if (!(margins[bit] > 0)) return bit;
      best = bit;
      least = margins[bit] / outputs_[bit].largest;
    }
    return best;
  }

  // Along the rows, where Challenge would have to go down the columns.
  void MarkSuspects(std::span<const double> margins, int flips,
                    std::vector<std::atomic<bool>>& suspects) const {
    for (size_t bit = 0; bit < margins.size(); ++bit) {
      if (outputs_[bit].SurelyOutlasts(margins[bit], flips)) [[likely]]
        continue;
      suspects[bit].store(true, std::memory_order_relaxed);
    }
  }

  // How a bit fares against up to `most` flips. One that outlasts them is given the full width.
  WeakestBit Try(RankedWeights& ranked, size_t pair, size_t bit, double margin, int most) const {
    const Output& output = outputs_[bit];
    const auto damage =
        ranked.Harm(patterns_.Row(pair), partners_(pair, bit), margin, most, output.slack);
    if (damage.margin > output.slack) return {static_cast<int>(patterns_.cols()), true, bit};
    // A stored pair survives no flips at all however thin its margin: that cue has been tried.
    return {std::max(damage.flips - 1, 0), damage.margin <= output.broken, bit};
  }

  // Lets `bit` take the place of each pair's weakest so far, trying the cheaper bounds first.
  void Challenge(size_t bit, std::span<const size_t> chosen, const Matrix<double>& margins,
                 RankedWeights& ranked, std::vector<WeakestBit>& weakest) const {
    const Output& output = outputs_[bit];
    bool loaded = false;
    for (size_t row = 0; row < chosen.size(); ++row) {
      const int flips = weakest[row].FlipsToOutlast();
      if (weakest[row].flips < 0 || output.SurelyOutlasts(margins(row, bit), flips)) continue;
      if (!std::exchange(loaded, true)) Load(bit, ranked);
      if (ranked.SurelyOutlasts(patterns_.Row(chosen[row]), partners_(chosen[row], bit),
                                margins(row, bit) - 2 * output.slack, flips)) {
        continue;
      }
      const WeakestBit tried = Try(ranked, chosen[row], bit, margins(row, bit), flips);
      if (tried.WeakerThan(weakest[row])) weakest[row] = tried;
    }
  }

  const MatrixMemory& memory_;
  Side from_;
  const Matrix<int8_t>& patterns_;
  const Matrix<int8_t>& partners_;
  double tolerance_;
  std::vector<Output> outputs_;
};

}  // namespace

std::vector<WeakestBit> FindWeakestBits(const MatrixMemory& memory, Side from,
                                        const Matrix<int8_t>& patterns,
                                        const Matrix<int8_t>& targets, double tolerance,
                                        const Progress& progress) {
  const MatrixProver prover(memory, from, patterns, targets, tolerance);
  std::vector<WeakestBit> weakest;
  for (size_t first = 0; first < patterns.rows(); first += kPairsPerProof) {
    progress.Step("certifying", first, patterns.rows());
    std::vector<size_t> chosen(std::min(kPairsPerProof, patterns.rows() - first));
    std::iota(chosen.begin(), chosen.end(), first);
    std::ranges::copy(prover.WeakestBits(chosen, prover.Margins(chosen)),
                      std::back_inserter(weakest));
  }
  return weakest;
}

Guarantee MatrixMemory::Prove(const Pairs& pairs, const std::vector<bool>& stored, Side from,
                              const Progress& progress) const {
  if (pairs.many_to_one()) {
    Reject("a matrix cannot be certified on patterns that share a label. Use method lookup");
  }
  Guarantee guarantee{.flips = std::vector<int>(pairs.size(), -1),
                      .eps = std::vector<double>(pairs.size(), 0),
                      .exact = true};
  std::vector<size_t> wanted;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (stored[pair]) wanted.push_back(pair);
  }
  if (wanted.empty()) return guarantee;

  const MatrixProver prover(*this, pairs, from);
  for (size_t first = 0; first < wanted.size(); first += kPairsPerProof) {
    progress.Step("certifying", first, wanted.size());
    const auto chosen =
        std::span(wanted).subspan(first, std::min(kPairsPerProof, wanted.size() - first));
    const Matrix<double> margins = prover.Margins(chosen);
    const std::vector<WeakestBit> weakest = prover.WeakestBits(chosen, margins);
    kernels::ForEachRow(chosen.size(), [&](size_t row) {
      guarantee.eps[chosen[row]] = prover.Eps(margins.Row(row));
    });
    std::vector<FlipSet> in_doubt;
    for (size_t row = 0; row < chosen.size(); ++row) {
      guarantee.flips[chosen[row]] = weakest[row].flips;
      if (!weakest[row].settled) in_doubt.push_back(prover.OneFlipMore(chosen[row], weakest[row]));
    }
    // Where a margin ends within rounding of zero, only running the cue shows whether it fails.
    guarantee.exact = guarantee.exact && AllBreak(*this, pairs, from, in_doubt);
  }
  return guarantee;
}

std::vector<size_t> MatrixMemory::BreakingFlips(const Pairs& pairs, Side from, size_t pair) const {
  const MatrixProver prover(*this, pairs, from);
  const std::span<const size_t> chosen(&pair, 1);
  return prover.OneFlipMore(pair, prover.WeakestBits(chosen, prover.Margins(chosen)).front()).bits;
}

}  // namespace robam
