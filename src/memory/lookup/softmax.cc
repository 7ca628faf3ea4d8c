// Shares fall exponentially, so unless beta is small nearly all are lost in rounding. A quick
// search finds the others, and only they are summed.
#include "memory/lookup/softmax.h"

#include <algorithm>
#include <cmath>

#include "kernels/passes/row_passes.h"
#include "kernels/passes/signed_sum.h"
#include "search/pattern_index.h"
#include "space/space.h"

namespace robam {
namespace {

// Shares below exp(-kLostExponent) / pairs add up to far less than a double's last digit,
constexpr double kLostExponent = 40;
// and those below exp(-kUnderflowExponent) are zero.
constexpr double kUnderflowExponent = 746;
// Where the large shares cancel to within this, the small ones may decide the sign.
constexpr double kCancelled = 1e-9;

}  // namespace

std::vector<double> SharesOfGaps(double beta, size_t width) {
  std::vector<double> shares;
  for (double gap = 0; gap <= 2.0 * width && beta * gap < kUnderflowExponent; ++gap) {
    shares.push_back(std::exp(beta * -gap));
  }
  return shares;
}

void SoftmaxFields(const Pairs& pairs, Side from, double beta, MatrixView<const float> cues,
                   MatrixView<double> fields) {
  const PatternIndex& partners = IndexOf(pairs, Opposite(from));
  const Space& space = SpaceOf(pairs, from);
  const auto search = space.SearchOf(cues, Beyond::kWeighed);
  const RoughDistances& rough = search->Table();
  const double per_unit = 2.0 * space.cells().flips_per_unit();  // Of overlap, for one of distance.
  // A table pays only when there are more shares than gaps.
  const std::vector<double> known = cues.rows() * pairs.size() > 2 * cues.cols()
                                        ? SharesOfGaps(beta, cues.cols())
                                        : std::vector<double>();
  std::vector<kernels::WeightedSigns> terms;
  const auto sum_shares = [&](size_t cue, double exponent) {
    const auto distances = rough.values.Row(cue);
    const bool whole = rough.errors[cue] == 0;
    const double level =
        kernels::RangeOf(distances).lowest + 2 * rough.errors[cue] + exponent / beta / per_unit;
    double least = HUGE_VAL, total = 0;
    terms.clear();
    for (const size_t pair : kernels::PlacesAtMost(distances, level)) {
      const double distance = whole ? distances[pair] : search->Distance(cue, pair);
      terms.push_back({partners.Packed(pair).data(), distance});
      least = std::min(least, distance);
    }
    for (kernels::WeightedSigns& term : terms) {
      const double gap = per_unit * (term.weight - least);
      total += term.weight =
          whole && gap < known.size() ? known[static_cast<size_t>(gap)] : std::exp(beta * -gap);
    }
    for (kernels::WeightedSigns& term : terms) term.weight /= total;
    kernels::SumSigns(terms, fields.Row(cue));
  };
  const auto cancelled = [](double field) { return std::abs(field) < kCancelled; };
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    sum_shares(cue, kLostExponent + std::log(pairs.size()));
    if (terms.size() < pairs.size() && std::ranges::any_of(fields.Row(cue), cancelled)) {
      sum_shares(cue, kUnderflowExponent);
    }
  }
}

}  // namespace robam
