#include "robam/certify.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/reject.h"
#include "robam/cells.h"
#include "train/deep/guard.h"

namespace robam {
namespace {

std::optional<ToleranceWitness> WeakestWitness(const Model& model, const Certificate& certificate,
                                               CertifyOptions::WitnessSearch search,
                                               std::optional<double> tolerance,
                                               const Progress& progress) {
  const size_t count = model.pairs().size();
  if (search.pairs.empty()) {
    search.pairs.resize(count);
    std::iota(search.pairs.begin(), search.pairs.end(), 0);
  }
  const std::vector<Side> sides = search.from ? std::vector{*search.from} : certificate.sides;
  std::vector<std::tuple<double, size_t, Side>> candidates;
  for (const size_t pair : search.pairs) {
    if (pair >= count) Reject("there is no pair {} among the model's {}", pair, count);
    for (const Side side : sides)
      candidates.emplace_back(certificate.from[side].Radius(pair), pair, side);
  }
  std::ranges::sort(candidates);
  for (size_t tried = 0; tried < candidates.size(); ++tried) {
    progress.Step("seeking a witness", tried, candidates.size());
    const auto& [flips, pair, side] = candidates[tried];
    if (tolerance) {
      if (auto found = FindWitnessWithin(model, *tolerance, pair, side)) return found;
    } else if (auto witness = FindWitness(model, pair, side)) {
      return ToleranceWitness{std::move(*witness)};
    }
  }
  return std::nullopt;
}

// F spans both sides' bits.
bool HasWellRadius(const Model& model, const Certificate& certificate) {
  const auto counts_bits = [&](Side side) {
    return Cells(model.pairs(), side).flips_per_unit() == 1;
  };
  return IsTiedMatrix(model.memory()) && std::ranges::count_if(certificate.sides, counts_bits) == 2;
}

}  // namespace

Certification Certify(const Model& model, const CertifyOptions& options, const Progress& progress) {
  if (options.tolerance && options.objective)
    Reject("the objective is counted for exact weights. Leave out --objective or --tolerance");
  const Faults faults = options.faults ? Faults(model, *options.faults) : Faults();
  const Model proved = faults.AppliedTo(model.WithOwnProofs());
  const Pairs& pairs = proved.pairs();
  Certification result{
      .model = proved,
      .duplicates = Duplicates(pairs, Side::kA),
      .lookup_as_weights = HasGuard(model) || model.provenance().method == "detector",
      .stuck_cells = faults.count()};
  // First, so that a memory without cells is refused before it is proved.
  if (options.variation) {
    const ChipOptions chips{*options.variation, options.chips, options.seed,
                            options.tolerance.value_or(0), faults};
    result.yield = CertifyChips(model, chips, progress);
  }
  result.certificate = options.tolerance ? CertifyWithin(proved, *options.tolerance, progress)
                                         : proved.certificate(progress);
  const Certificate& certificate = result.certificate;
  if (HasWellRadius(proved, certificate)) result.well_radius = certificate.LeastFlips() + 1;

  // These two can be refused, so they come before the slow attacks.
  if (options.witness) {
    result.witness =
        WeakestWitness(proved, certificate, *options.witness, options.tolerance, progress);
  }
  if (options.objective)
    result.objective = CountObjective(proved.memory(), pairs, options.count_budget, progress);

  for (const Side side : certificate.sides)
    result.ceilings[side] = FindCeiling(pairs, side, proved.memory().poses(), progress);
  result.weakest = WeakestPairs(certificate, options.weakest);
  if (!result.weakest.empty() && ((!certificate.exact && HasBits(pairs)) || options.attack)) {
    PerSide<BreakingPoints>& broken = result.broken.emplace();
    for (const Side side : certificate.sides)
      broken[side] = SmallestBreaks(proved, side, result.weakest, progress);
  }
  return result;
}

}  // namespace robam
