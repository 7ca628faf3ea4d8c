// A standard genetic algorithm on strings of bits: tournaments, one-point crossover, mutation, and
// the best of each generation kept.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "core/random.h"
#include "kernels/threads/parallel.h"

namespace robam::tolerance {

using Genome = std::vector<bool>;

struct EvolutionOptions {
  size_t population = 0;
  double crossover = 0;  // The chance that a child has two parents.
  double mutation = 0;   // The chance that one bit changes.
  uint64_t seed = 0;
};

// Only the order of fitnesses is used, so they need not fit in a double.
template <typename Fitness>
class Evolution {
 public:
  using FitnessOf = std::function<Fitness(const Genome&)>;

  // The first generation is `founder` and random strings of its length.
  Evolution(const Genome& founder, EvolutionOptions options, FitnessOf fitness_of)
      : options_(options),
        fitness_of_(std::move(fitness_of)),
        random_(options.seed),
        best_{founder, fitness_of_(founder)} {}

  const Genome& best() const { return best_.genome; }
  const Fitness& best_fitness() const { return best_.fitness; }

  // Makes and judges the next generation. If `tick` throws, the last one stands.
  void Advance(const std::function<void(size_t)>& tick) {
    std::vector<Genome> genomes = {best_.genome};
    while (genomes.size() < options_.population) {
      genomes.push_back(population_.empty() ? RandomGenome() : Child());
    }
    // A converged population repeats itself, so each string is judged only once.
    constexpr size_t kGenerationsRemembered = 100;
    if (judged_.size() > kGenerationsRemembered * options_.population) judged_.clear();
    std::map<Genome, Fitness> fresh;
    std::vector<std::pair<const Genome, Fitness>*> to_judge;
    for (const Genome& genome : genomes) {
      if (judged_.contains(genome)) continue;
      const auto [entry, is_new] = fresh.try_emplace(genome);
      if (is_new) to_judge.push_back(&*entry);
    }
    kernels::ParallelFor(
        to_judge.size(), 1,
        [&](size_t at, size_t) { to_judge[at]->second = fitness_of_(to_judge[at]->first); }, tick);
    judged_.merge(fresh);

    population_.clear();
    for (const Genome& genome : genomes) {
      population_.push_back({genome, judged_.at(genome)});
      if (best_.fitness < population_.back().fitness) best_ = population_.back();
    }
  }

 private:
  struct Individual {
    Genome genome;
    Fitness fitness;
  };

  Genome RandomGenome() {
    Genome genome(best_.genome.size());
    for (auto&& bit : genome) bit = random_.Below(2) == 1;
    return genome;
  }

  const Genome& Parent() {
    const Individual& first = population_[random_.Below(population_.size())];
    const Individual& second = population_[random_.Below(population_.size())];
    return first.fitness < second.fitness ? second.genome : first.genome;
  }

  Genome Child() {
    Genome child = Parent();
    if (random_.Uniform() < options_.crossover) {
      const Genome& other = Parent();
      const size_t point = random_.Below(child.size());
      std::copy(other.begin() + point, other.end(), child.begin() + point);
    }
    for (auto&& bit : child) {
      if (random_.Uniform() < options_.mutation) bit = !bit;
    }
    return child;
  }

  EvolutionOptions options_;
  FitnessOf fitness_of_;
  Random random_;
  Individual best_;
  std::vector<Individual> population_;
  std::map<Genome, Fitness> judged_;
};

}  // namespace robam::tolerance
