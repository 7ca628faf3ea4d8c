// Shen and Cruz's (2003) own method: a genetic algorithm over whole pair weights, maximising f.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "kernels/products/multiply.h"
#include "robam/limits.h"
#include "train/shen_cruz/evolution.h"
#include "train/shen_cruz/violation_counter.h"
#include "train/shen_cruz/weight_search.h"

namespace robam {
namespace {

using tolerance::Genome;
using tolerance::WeightSearch;

// Each weight is a binary number. Zero would leave its pair out of the matrix, so it is read as 1.
std::vector<double> DecodeWeights(const Genome& genome, size_t bits) {
  std::vector<double> weights(genome.size() / bits);
  for (size_t at = 0; at < genome.size(); ++at) {
    weights[at / bits] = 2 * weights[at / bits] + (genome[at] ? 1 : 0);
  }
  for (double& weight : weights) weight = std::max(weight, 1.0);
  return weights;
}

// Rounds to whole weights, scaling them down first if they do not fit.
Genome EncodeWeights(const std::vector<double>& weights, size_t bits) {
  const double scale = std::min(1.0, ((1 << bits) - 1) / std::ranges::max(weights));
  Genome genome;
  for (const double weight : weights) {
    for (size_t bit = bits; bit-- > 0;)
      genome.push_back((std::lround(weight * scale) >> bit & 1) != 0);
  }
  return genome;
}

// Ranks weights by the paper's objective.
class RankByObjective {
 public:
  // H makes a higher f the same as fewer violations at the first distance where they differ.
  struct Fitness {
    std::vector<BigInteger> violations;
    bool operator<(const Fitness& other) const { return other.violations < violations; }
  };

  RankByObjective(const Pairs& pairs, const PerSide<std::vector<double>>& thresholds)
      : thresholds_(thresholds),
        counter_(pairs, {Groups(pairs, Side::kA), Groups(pairs, Side::kB)},
                 ObjectiveDistance(pairs)) {
    for (const Side side : kSides) {
      const std::vector<size_t>& leaders = counter_.groups()[side].leaders;
      leaders_[side] =
          Matrix<double>::FromRows(pairs.bits(side).Transposed(), leaders).Transposed();
    }
  }

  double Steps() const { return counter_.Steps(); }

  Fitness Judge(const std::vector<double>& weights) const {
    Matrix<double> weighted = leaders_.a;
    for (size_t pair = 0; pair < weights.size(); ++pair) {
      for (double& value : weighted.Row(pair)) value *= weights[pair];
    }
    return {counter_.Count(
        kernels::Product(weighted, kernels::kTransposed, leaders_.b, kernels::kPlain),
        thresholds_)};
  }

  void Record(const Fitness& best, Summary& summary) const {
    const Objective objective = counter_.Score(best.violations);
    const auto first_violated =
        std::ranges::find_if(best.violations, [](const BigInteger& count) { return count > 0; });
    summary.history["well_radius"].push_back(first_violated - best.violations.begin());
    // The curve is for plotting, and stops at the end of a double's range. The fact is exact.
    const double most = std::numeric_limits<double>::max();
    summary.history["fitness"].push_back(
        std::clamp(std::strtod(objective.value.c_str(), nullptr), -most, most));
    summary.facts = {{"ranked_by", "objective"},
                     {"objective", objective.value},
                     {"violations", objective.violations}};
  }

 private:
  BitGroups Groups(const Pairs& pairs, Side side) const {
    return GroupBits(Matrix<double>::From(pairs.bits(side).Transposed()), thresholds_[side]);
  }

  const PerSide<std::vector<double>>& thresholds_;
  ViolationCounter counter_;
  PerSide<Matrix<double>> leaders_;  // pairs x groups
};

// Ranks weights by their radius, as f does first, and then by how near they come to the next.
struct RankByRadius {
  using Fitness = tolerance::WeightJudge::Standing;

  Fitness Judge(const std::vector<double>& weights) const {
    Fitness standing = judge.Judge({weights});
    // For a mean weight of 1, or smaller weights would win by their size alone.
    standing.margin *= weights.size() / std::accumulate(weights.begin(), weights.end(), 0.0);
    return standing;
  }

  static void Record(const Fitness& best, Summary& summary) {
    summary.history["well_radius"].push_back(best.flips + 1);
    summary.history["margin"].push_back(best.margin);
    summary.facts = {{"ranked_by", "radius, then margin"}};
  }

  const tolerance::WeightJudge& judge;
};

template <typename Ranking>
std::vector<double> Evolve(const TrainingJob& job, const Ranking& ranking, WeightSearch& search,
                           Summary& summary) {
  TimeBudget& budget = search.budget();
  const size_t bits = job.options.Integer("weight-bits"), length = bits * job.pairs.size();
  const int64_t generations = job.options.Integer("generations");
  const tolerance::EvolutionOptions options{
      .population = static_cast<size_t>(job.options.Integer("population")),
      .crossover = job.options.Real("crossover"),
      .mutation = job.options.Has("mutation") ? job.options.Real("mutation") : 1.0 / length,
      .seed = job.seed};
  RequireMemory(options.population * std::min<double>(generations + 3, 104) * (length / 8.0 + 256),
                fmt::format("a population of {}", options.population));

  // Random weights are poor once there are many pairs. With equal ones among the first generation
  // the result is never worse than theirs. At 1100... in binary, each has room to move both ways.
  Genome founder = EncodeWeights(std::vector<double>(job.pairs.size(), 3 << (bits - 2)), bits);
  const auto fitness = [&](const Genome& genome) {
    return ranking.Judge(DecodeWeights(genome, bits));
  };
  if (!search.inherited().empty()) {
    const Genome heir = EncodeWeights(search.inherited(), bits);
    if (fitness(founder) < fitness(heir)) founder = heir;
  }
  tolerance::Evolution<typename Ranking::Fitness> evolution(founder, options, fitness);

  summary.stop_reason = fmt::format("ran {} generations", generations);
  try {
    for (int64_t generation = 0; generation < generations; ++generation) {
      const auto check = [&](size_t /*judged*/) {
        if (!budget.Continue("evolving", generation, generations)) throw Interrupted();
      };
      check(0);
      evolution.Advance(check);
      ranking.Record(evolution.best_fitness(), summary);
    }
  } catch (const Interrupted&) {
    budget.Explain(summary);
    if (summary.history.empty()) ranking.Record(evolution.best_fitness(), summary);
  }
  return DecodeWeights(evolution.best(), bits);
}

Trained TrainGenetic(const TrainingJob& job) {
  // The paper assumes that some weights store the pairs. Checking that costs far less than the
  // search.
  WeightSearch search(job);
  search.Raise(0);

  const RankByObjective by_objective(job.pairs, search.thresholds());
  const double steps = by_objective.Steps(), allowed = job.options.Real("count-budget");
  Summary evolved;
  std::vector<double> weights;
  if (steps <= allowed) {
    weights = Evolve(job, by_objective, search, evolved);
  } else if (search.ruled_out()) {
    // Every candidate has a radius of 0, so there is nothing to rank them by.
    return search.Finish(search.WholeWeights(), WeightSearch::Aim::kStorage);
  } else {
    weights = Evolve(job, RankByRadius{search.judge()}, search, evolved);
    const std::string cause =
        std::isinf(steps) ? fmt::format("looks more than {} flips away", kMaxObjectiveDistance)
                          : fmt::format("takes {:.3g} steps to count, and count-budget is {:.3g}",
                                        steps, allowed);
    evolved.notes.push_back(fmt::format(
        "Weights were ranked by well radius and then margin, not by the paper's objective, which "
        "{}.",
        cause));
  }
  if (search.reached() >= 0 && search.judge().Judge({weights}).flips < 0) {
    evolved.notes.emplace_back(
        "Weights that store every pair exist, but this search did not find them. Method "
        "max-tolerance does.");
  }

  Trained trained = search.Finish(std::move(weights), WeightSearch::Aim::kOwnSearch);
  Summary& summary = trained.summary;
  summary.stop_reason = evolved.stop_reason;
  if (!summary.interrupted()) summary.stop_cause = evolved.stop_cause;
  summary.history = std::move(evolved.history);
  summary.facts.insert(summary.facts.end(), evolved.facts.begin(), evolved.facts.end());
  summary.notes.insert(summary.notes.end(), evolved.notes.begin(), evolved.notes.end());
  return trained;
}

}  // namespace

Method GeneticMethod() {
  return {
      "genetic", MemoryKind::kMatrix,
      "Shen and Cruz's genetic algorithm for the pair weights with the widest energy wells",
      tolerance::WithSearchOptions(
          {{"weight-bits", OptionType::kInteger, "bits in a pair's weight: 4 gives 1..15", "4", 2,
            16},
           {"population", OptionType::kInteger, "candidates in a generation", "100", 2, 1e6},
           {"generations", OptionType::kInteger, "how many to breed", "100", 1, 1e6},
           {"crossover", OptionType::kReal, "the chance that a child has two parents", "0.9", 0, 1},
           {"mutation", OptionType::kReal,
            "the chance that a bit changes; by default one bit of each child, on average", "", 0,
            1},
           {"count-budget", OptionType::kReal,
            "the most steps to spend on one candidate's objective; past it, candidates are "
            "ranked by well radius and then margin",
            "3e5", 0}}),
      TrainGenetic};
}

}  // namespace robam
