#include "memory/lookup/blend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/threads/parallel.h"
#include "memory/lookup/lookup.h"

namespace robam {
namespace {

// Each pattern's share of the softmax. `soft` receives SoftSimilarity.
std::vector<double> SharesOf(const Space& space, const Search& search, size_t cue, double beta,
                             double* soft = nullptr) {
  std::vector<double> shares(space.pairs().size());
  for (size_t pair = 0; pair < shares.size(); ++pair)
    shares[pair] = space.Similarity(search.Distance(cue, pair));
  const double best = std::ranges::max(shares);
  double total = 0;
  for (double& share : shares) total += share = std::exp(beta * (share - best));
  for (double& share : shares) share /= total;
  if (soft != nullptr) *soft = best + std::log(total) / beta;
  return shares;
}

// A cue within t of its pattern lies at least d - t from a rival that is d from that. Only the
// nearest rivals are measured, and the others are placed with the last of them.
double RadiusOfMajority(const Space& space, size_t pair, double beta) {
  const uint32_t group = space.pairs().group(pair);
  const Shortlist found =
      space.SearchOf(space.AsCues({&pair, 1}))->NearestTo(0, {.count = 64, .hidden = {&group, 1}});
  const std::span<const Neighbour> rivals = found.kept();
  const auto holds = [&](double t) {
    double share = 0, sum = 0;
    for (const Neighbour& rival : rivals)
      sum += share = std::exp(beta * (space.Similarity(rival.distance - t) - space.Similarity(t)));
    return sum + share * (space.pairs().size() - 1 - rivals.size()) < 1 - 1e-6;
  };
  double low = 0, high = rivals.front().distance / 2;
  for (int step = 0; step < 40; ++step) (holds((low + high) / 2) ? low : high) = (low + high) / 2;
  return std::max(space.Radius(pair, 2 * low), 0.0);
}

}  // namespace

double SoftSimilarity(const Space& space, const Search& search, size_t cue, double beta) {
  double soft = 0;
  SharesOf(space, search, cue, beta, &soft);
  return soft;
}

bool HoldsMajority(const Space& space, const Search& search, size_t cue, size_t pair, double beta) {
  const std::vector<double> shares = SharesOf(space, search, cue, beta);
  double own = 0;
  for (const size_t member : space.pairs().Members(pair)) own += shares[member];
  return own > 0.5;
}

// Under lookup a value is unknown if equally near pairs disagree on it.
void BlendedFields(const Memory& memory, Side from, MatrixView<const float> cues,
                   MatrixView<double> fields) {
  const Pairs& pairs = *memory.kept_pairs();
  const Space &space = SpaceOf(pairs, from), &far = SpaceOf(pairs, Opposite(from));
  const auto search = space.SearchOf(space.CuesOf(cues), memory.poses(), Beyond::kWeighed);
  const std::optional<double> beta = memory.beta();
  const double unknown = far.Cover(0).front();
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    const std::span<double> field = fields.Row(cue);
    const auto mix = [&](size_t pair, const auto& with) {
      std::ranges::transform(field, far.ValuesOf(pair), field.begin(), with);
    };
    if (beta) {
      for (size_t pair = 0; const double share : SharesOf(space, *search, cue, *beta)) {
        if (share > 0) mix(pair, [=](double sum, float value) { return sum + share * value; });
        ++pair;
      }
      continue;
    }
    const std::vector<size_t> tied = EquallyNear(*search, cue, search->NearestTo(cue, {2}).kept());
    std::ranges::copy(far.ValuesOf(tied.front()), field.begin());
    for (const size_t pair : std::span(tied).subspan(1))
      mix(pair, [=](double own, float value) { return own == value ? own : unknown; });
  }
}

std::vector<bool> StoredInBlend(const Memory& memory, const Progress& progress) {
  const Pairs& pairs = *memory.kept_pairs();
  std::vector<uint8_t> stored(pairs.size(), 1);
  // With poses the proof finds any pattern that is a move of a rival.
  for (const Side side :
       DamagedSides(pairs).first(memory.beta() ? DamagedSides(pairs).size() : 0)) {
    const Space& space = SpaceOf(pairs, side);
    kernels::ParallelFor(
        pairs.size(), 1,
        [&](size_t pair, size_t /*end*/) {
          const auto search = space.SearchOf(space.AsCues({&pair, 1}));
          stored[pair] &= HoldsMajority(space, *search, 0, pair, *memory.beta());
        },
        [&](size_t done) { progress.Step("checking storage", done, pairs.size()); });
  }
  return {stored.begin(), stored.end()};
}

// Where partners are shared, a cue on its way to the rival may meet another pattern of its group.
Guarantee ProveBlend(const Memory& memory, Side from, const std::vector<bool>& wanted,
                     const Progress& progress) {
  const Pairs& pairs = *memory.kept_pairs();
  const Space& space = SpaceOf(pairs, from);
  std::vector<size_t> chosen;
  const bool damaged = std::ranges::count(DamagedSides(pairs), from) > 0;
  for (size_t pair = 0; damaged && pair < pairs.size(); ++pair) {
    if (wanted[pair]) chosen.push_back(pair);
  }
  const std::vector<std::optional<Neighbour>> rivals = space.Rivals(chosen, progress);
  std::vector<double> radii(pairs.size());
  kernels::ParallelFor(
      chosen.size(), 16,
      [&](size_t begin, size_t end) {
        for (size_t k = begin; k < end; ++k) {
          radii[chosen[k]] = rivals[k] && memory.beta()
                                 ? RadiusOfMajority(space, chosen[k], *memory.beta())
                                 : space.Radius(chosen[k], rivals[k]);
        }
      },
      [&](size_t done) { progress.Step("certifying", done, chosen.size()); });
  Guarantee guarantee{.exact = !memory.beta() && (from == Side::kB || !pairs.many_to_one())};
  const bool real = !space.cells().has_bits();
  for (const double radius : radii) {
    const int units = real ? -(radius < 0) : static_cast<int>(radius);
    guarantee.flips.push_back(units * space.cells().flips_per_unit());
  }
  if (real) guarantee.radii = std::move(radii);
  return guarantee;
}

}  // namespace robam
