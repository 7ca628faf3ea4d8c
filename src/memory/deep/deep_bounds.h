// Bounds on how far a deep memory's fields can move when a cue strays from a pattern.
//
// Every quantity is a deviation from the exact signal at the pattern, and covers the values that
// DeepMemory::Field really computes, in single precision. A unit's range is the tightest of three:
//   intervals   each input to the unit moves on its own;
//   a ball      the inputs together move by at most a Euclidean radius, which suits eps;
//   tangents    an activation is its tangent plus a bounded remainder, so the unit is a linear
//               function of the cue plus an interval, and what cancels on the way is not counted.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/products/row_product.h"
#include "memory/deep/activations/activation.h"
#include "robam/deep_memory.h"

namespace robam {

// The cues within -1..+1 and `amount` flips of a pattern, or those within `amount` in every value.
struct CueRadius {
  bool flips;
  double amount;
};

// What the bounds need of the weights used from one side. Shared by all patterns and threads.
struct BoundedNetwork {
  struct Stage {
    Matrix<float> weights;                                  // inputs x units
    std::vector<float> bias;                                // May be empty.
    kernels::PackedMatrix<float> plain, absolute, squared;  // Except in the first stage.
    std::vector<double> l1, l2;                             // The norms of each unit's weights.
    double frobenius = 0;
    double spectral = 0;  // An upper bound; except in the last stage.
    double slack = 0;     // The relative error that rounding can put in a few sums over the inputs.
  };

  BoundedNetwork(const DeepMemory& memory, Side from);

  const Activation& activation;
  std::vector<Stage> stages;  // In the order that a cue meets them.
  // For each unit of the first stage, its (weight, input) pairs with the heaviest first.
  Matrix<std::pair<float, uint32_t>> heaviest;
  bool first_in_double;  // As DeepMemory::SumsCuesInDouble.
  // The rounding that damage adds to a first field, relative to the width of that field's range.
  double first_slack = 0;
  double longest_row = 0;  // The Euclidean norm of one input's weights in the first stage.
};

class PatternBounds {
 public:
  // Tangents may cost about `allowance` multiply-adds in all. Every argument must outlive this.
  PatternBounds(const BoundedNetwork& network, std::span<const int8_t> pattern,
                std::span<const int8_t> partner, double allowance);

  // Of budgets of one kind in rising order, how many, from the first on, are proved to leave the
  // partner's strict sign on every field.
  size_t CountProved(std::span<const CueRadius> budgets);

 private:
  struct Interval {
    double low = 0, high = 0;
    // Each leaves a bound as it was where the other is NaN.
    void Intersect(const Interval& other);
  };
  // How a linear function J . (cue - pattern) answers to damage.
  struct Response {
    double rise, fall;  // The most that one flip adds to it, and takes from it.
    double l1;          // |J|_1
    Interval Range(const CueRadius& budget) const;
    double Reach(const CueRadius& budget) const;  // A bound on sum |J| |cue - pattern|.
  };
  struct Signal {
    std::vector<double> centre;    // The exact field at the pattern.
    std::vector<double> output;    // Its activation.
    std::vector<double> rounding;  // The part of a field's rounding error that damage does not add.
    std::vector<std::optional<Response>> responses;  // For units that have a linear part.
    std::vector<size_t> linear;                      // Those units, in a hidden layer.
    Matrix<float> jacobian;                          // Their linear parts: cue bits x linear.
  };
  // One layer's fields under each budget.
  struct Spread {
    Matrix<Interval> range;      // budgets x units
    Matrix<Interval> remainder;  // The same, less each unit's linear part.
    std::vector<double> radius;  // Of the ball that holds them all.
    size_t finite_rows = 0;      // The budgets, from the first, under which no sum can overflow.
  };

  void Centre(size_t stage);
  void Linearise(size_t stage, size_t most_units);
  Matrix<float> Differentiate(size_t stage, std::span<const size_t> units);
  Spread FirstSpread(std::span<const CueRadius> budgets) const;
  Spread NextSpread(size_t index, const Spread& before, std::span<const CueRadius> budgets) const;
  void ApplyTangent(size_t stage, size_t unit, const CueRadius& budget, const Interval& remainder,
                    Interval& range) const;
  bool KeepsSigns(const CueRadius& budget, std::span<Interval> range,
                  std::span<const Interval> remainder);

  const BoundedNetwork& network_;
  std::span<const int8_t> pattern_, partner_;
  double allowance_;
  std::vector<Signal> layers_;
};

}  // namespace robam
