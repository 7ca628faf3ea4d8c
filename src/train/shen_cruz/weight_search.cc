#include "train/shen_cruz/weight_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "core/reject.h"
#include "core/text.h"
#include "patterns/pattern_keys.h"
#include "robam/matrix_memory.h"
#include "space/rivals.h"
#include "train/direct/correlation.h"
#include "train/shen_cruz/refutation.h"
#include "train/shen_cruz/whole_weights.h"

namespace robam::tolerance {
namespace {

// The first rounds add few cuts. Where no weights exist, a few usually show it at once.
constexpr size_t kFewestCutsPerRound = 32;
constexpr double kNoMarginYet = std::numeric_limits<double>::infinity();

double LargestSize(const PerSide<std::vector<double>>& thresholds) {
  double largest = 0;
  for (const Side side : kSides) {
    for (const double value : thresholds[side]) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

// The pair weights of the model given as start-from, matched by pattern. A new pair gets their
// mean.
std::vector<double> InheritedWeights(const TrainingJob& job) {
  if (!job.options.Has("start-from")) return {};
  const Model& model = job.options.GivenModel("start-from");
  const std::vector<double>& known = model.provenance().summary.pair_weights;
  const size_t width = job.pairs.width(Side::kA);
  if (known.size() != model.pairs().size() || model.pairs().width(Side::kA) != width) {
    Reject(
        "start-from needs a model with pair weights and {} bits on side A. Give one made by "
        "hebbian, multiple-training, genetic or max-tolerance on such pairs, or leave it out",
        width);
  }
  const double mean = std::accumulate(known.begin(), known.end(), 0.0) / known.size();
  std::vector<double> weights;
  for (size_t pair = 0; pair < job.pairs.size(); ++pair) {
    const auto bits = job.pairs.bits(Side::kA).Row(pair);
    const auto same = KeysOf(model.pairs(), Side::kA).Find(bits);
    weights.push_back(std::max(same ? known[*same] : mean, 0.0));
  }
  return weights;
}

std::set<size_t> PairsOf(const std::vector<Cut>& cuts) {
  std::set<size_t> pairs;
  for (const Cut& cut : cuts) pairs.insert(cut.pair);
  return pairs;
}

}  // namespace

std::vector<OptionSpec> WithSearchOptions(std::vector<OptionSpec> options) {
  options.push_back({"max-rounds", OptionType::kInteger,
                     "the most linear programmes to solve while searching", "500", 1, 1e9});
  options.push_back(TimeLimitOption());
  options.push_back(OptionSpec{"start-from", OptionType::kModel,
                               "a model whose pair weights to start from; by default equal weights"}
                        .As(OptionRole::kWarmStart));
  return WithThresholdOptions(std::move(options));
}

WeightSearch::WeightSearch(const TrainingJob& job)
    : job_(job),
      thresholds_(GivenThresholds(job.options, job.pairs)),
      largest_threshold_(LargestSize(thresholds_)),
      judge_(job.pairs, thresholds_),
      budget_(job),
      programme_(job.pairs, largest_threshold_),
      max_rounds_(job.options.Integer("max-rounds")),
      inherited_(InheritedWeights(job)),
      best_{std::vector<double>(job.pairs.size(), 1)},
      reached_(judge_.Judge(best_).flips) {
  if (inherited_.empty()) return;
  // The weights may be real, so a margin within rounding of zero is not counted.
  const double size = std::ranges::max(inherited_);
  const int survived = judge_.Judge({inherited_}, Programme::kTolerance * size).flips;
  if (survived > reached_) std::tie(best_.weights, reached_) = std::pair(inherited_, survived);
}

std::optional<Programme::Solution> WeightSearch::Tighten(Programme& programme,
                                                         const Programme::Solution& last, int flips,
                                                         std::string_view stage) {
  const auto keep_going = [&] { return budget_.Continue(stage, rounds_, max_rounds_); };
  if (!keep_going()) return std::nullopt;
  std::vector<Cut> cuts =
      judge_.WorstCuts(last.weighting, flips, last.margin - Programme::kTolerance / 2,
                       std::max(kFewestCutsPerRound, programme.cuts().size()));
  if (cuts.empty()) return std::nullopt;
  programme.Add(std::move(cuts));
  return programme.Solve(keep_going);
}

void WeightSearch::Raise(int goal) {
  const Pairs bits = WithTextAsBits(job_.pairs);
  const PerSide<Ceiling> ceilings = {FindCeiling(bits, Side::kA), FindCeiling(bits, Side::kB)};
  const Side tighter = std::ranges::min(DamagedSides(job_.pairs), {},
                                        [&](Side side) { return ceilings[side].flips; });
  const Ceiling& ceiling = ceilings[tighter];

  Programme::Solution last{.weighting = best_, .margin = kNoMarginYet};
  while (reached_ < std::min(goal, judge_.most_flips())) {
    const int flips = reached_ + 1;
    if (flips > ceiling.flips && !ceiling.closest.empty()) {
      proof_ = Refute(judge_.MidpointCuts(tighter, ceiling.closest[0], ceiling.closest[1]),
                      std::vector{1.0, 1.0});
    } else if (rounds_ == max_rounds_) {
      stop_reason_ = "reached max-rounds";
      return;
    } else if (auto next = Tighten(programme_, last, flips,
                                   fmt::format("seeking well radius {}", flips + 1))) {
      ++rounds_;
      last = std::move(*next);
      if (last.margin > Programme::kTolerance) {
        const int survived = judge_.Judge(last.weighting, Programme::kTolerance / 2).flips;
        if (survived > reached_) std::tie(best_, reached_) = std::pair(last.weighting, survived);
        continue;
      }
      proof_ = Refute(programme_.cuts(), last.duals);
    }
    if (proof_.empty()) {
      stop_reason_ = "the linear programme reached the limit of its precision";
    } else {
      ruled_out_ = flips;
      stop_reason_ = flips == 0 ? "proved that no weights store every pair"
                                : "proved that no weights give a larger well radius";
    }
    return;
  }
  reached_ = std::min(reached_, goal);
  stop_reason_ = goal == 0 ? "every pair is stable" : "every bit of a side can be flipped";
}

// Weights near those with the widest margin, which survive the coarsest rounding.
Weighting WeightSearch::Centre(int flips, Programme& programme) {
  constexpr int kMostRounds = 20;
  constexpr double kNearEnough = 0.9;
  Programme::Solution last{.weighting = best_, .margin = kNoMarginYet};
  Weighting centred = best_;
  double widest = 0;
  for (int round = 0; round < kMostRounds && widest < kNearEnough * last.margin; ++round) {
    auto next = Tighten(programme, last, flips, "rounding the weights");
    if (!next) break;
    last = std::move(*next);
    const Cut worst = judge_.WorstCuts(last.weighting, flips, kNoMarginYet, 1).front();
    if (const double margin = worst.Margin(last.weighting); margin > widest) {
      widest = margin;
      centred = last.weighting;
    }
  }
  return centred;
}

std::vector<double> WeightSearch::WholeWeights() {
  const Pairs& pairs = job_.pairs;
  const Weighting equal{std::vector<double>(pairs.size(), 1)};
  // Keeps every field a whole number that a double holds exactly.
  const double heaviest =
      0x1p50 / pairs.size() / std::max(pairs.width(Side::kA), pairs.width(Side::kB));
  const int with_equal_weights = judge_.Judge(equal).flips;
  for (int flips = reached_; flips > with_equal_weights; --flips) {
    Programme programme(pairs, largest_threshold_);
    std::vector<Cut> known = programme_.cuts();
    std::erase_if(known, [&](const Cut& cut) { return cut.flips > flips; });
    programme.Add(std::move(known));
    const Weighting centred = Centre(flips, programme);
    // Without thresholds, any weights that work can be scaled up and have their zeros raised to 1.
    const int lightest = largest_threshold_ > 0 ? 0 : 1;
    if (auto weights =
            SmallWholeWeights({judge_, centred, flips, programme.cuts(), lightest, heaviest})) {
      return std::move(*weights);
    }
  }
  return equal.weights;
}

// A short list is of more use than a long one, so pairs are left out while a proof remains.
std::vector<std::string> WeightSearch::ConflictingPairs() {
  constexpr double kWorkAllowed = 5e7;
  std::set<size_t> conflict = PairsOf(proof_);
  double work = 0;
  for (const size_t spared : PairsOf(proof_)) {
    if (!conflict.contains(spared)) continue;
    std::vector<Cut> cuts;
    for (const Cut& cut : programme_.cuts()) {
      if (cut.pair != spared && conflict.contains(cut.pair)) cuts.push_back(cut);
    }
    work += static_cast<double>(cuts.size()) * cuts.size() * job_.pairs.size();
    if (cuts.empty() || work > kWorkAllowed) break;
    Programme rest(job_.pairs, largest_threshold_);
    rest.Add(std::move(cuts));
    const auto solution = rest.Solve([] { return true; });
    if (!solution || solution->margin > Programme::kTolerance) continue;
    const std::vector<Cut> proof = Refute(rest.cuts(), solution->duals);
    if (!proof.empty()) conflict = PairsOf(proof);
  }
  std::vector<std::string> labels;
  labels.reserve(conflict.size());
  for (const size_t pair : conflict) labels.push_back(job_.pairs.Label(pair));
  return labels;
}

Trained WeightSearch::Finish(std::vector<double> weights, Aim aim) {
  MatrixMemory::Parts parts{.thresholds = thresholds_};
  parts.weights = CorrelationMatrix(job_.pairs, weights);
  Trained trained{std::make_shared<MatrixMemory>(std::move(parts)),
                  {.stop_reason = stop_reason_, .pair_weights = std::move(weights)}};
  Summary& summary = trained.summary;
  if (!ruled_out_ || budget_.interrupted()) budget_.Explain(summary);
  // The radius comes from the certificate, so the search's own arithmetic is not taken on trust.
  const int64_t radius = Certify(*trained.memory, WithTextAsBits(job_.pairs)).LeastFlips() + 1;
  summary.facts.emplace_back("well_radius", radius);

  if (ruled_out_ == 0) {
    std::vector<std::string> conflict = ConflictingPairs();
    summary.notes.push_back(fmt::format(
        "It is proved that no non-negative weights store every pair: whatever they are, at least "
        "one of {} is lost.",
        Abridged(conflict)));
    summary.facts.emplace_back("proved", true);
    summary.facts.emplace_back("conflicting_pairs", std::move(conflict));
  } else if (aim == Aim::kBestRadius) {
    // Surviving t flips is a radius of t + 1, so ruling out t bounds the radius by t.
    summary.facts.emplace_back("proved", ruled_out_ == radius);
    if (ruled_out_) summary.facts.emplace_back("radius_bound", int64_t{*ruled_out_});
    summary.facts.emplace_back("rounds", rounds_);
    if (!ruled_out_ && reached_ < judge_.most_flips()) {
      summary.notes.emplace_back("The search stopped early, so other weights may do better.");
    }
  }
  if (radius <= reached_ && aim != Aim::kOwnSearch) {
    summary.notes.push_back(
        fmt::format("Real weights reach a well radius of {}, but no whole ones were found that do. "
                    "Larger thresholds would leave whole weights more room.",
                    reached_ + 1));
  }
  return trained;
}

}  // namespace robam::tolerance
