#include "train/shen_cruz/violation_counter.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/reject.h"
#include "space/rivals.h"

namespace robam {
namespace {

using FixedPoint = __int128;
using BitClasses = PerSide<std::vector<ViolationCounter::BitClass>>;

// The leaders' weights and thresholds, all scaled by the power of two that makes them whole.
struct WholeWeights {
  Matrix<FixedPoint> weights;
  PerSide<std::vector<FixedPoint>> thresholds;
};

WholeWeights MakeWhole(const Matrix<double>& weights,
                       const PerSide<std::vector<double>>& thresholds,
                       const PerSide<BitGroups>& groups) {
  int shift = 0;
  double largest = 0;
  const auto measure = [&](std::span<const double> values) {
    for (const double value : values) {
      largest = std::max(largest, std::abs(value));
      shift = std::max(shift, FractionBits(value));
    }
  };
  measure(weights.values());
  for (const Side side : kSides) measure(thresholds[side]);
  const double terms = std::max(groups.a.group.size(), groups.b.group.size()) + 1.0;
  if (std::ldexp(largest * terms, shift) >= 0x1p125) {
    Reject(
        "the weights and thresholds span too many orders of magnitude for an exact count. Round "
        "them to whole numbers");
  }

  const auto scaled = [&](double value) {
    return static_cast<FixedPoint>(shift == 0 ? value : std::ldexp(value, shift));
  };
  WholeWeights whole{.weights = Matrix<FixedPoint>(weights.rows(), weights.cols())};
  std::ranges::transform(weights.values(), whole.weights.data(), scaled);
  for (const Side side : kSides) {
    for (const size_t bit : groups[side].leaders) {
      whole.thresholds[side].push_back(thresholds[side].empty() ? 0
                                                                : scaled(thresholds[side][bit]));
    }
  }
  return whole;
}

// Counts the states round one pair that are not violations.
//
// Undoing the flip of a bit lowers the energy by twice that bit's margin, and a margin depends only
// on the other side. So a state is sound when each of its flipped bits has a positive margin.
template <typename Count>
class SoundStates {
 public:
  // Adds the count at each distance l to sound[l]. `tick` is called now and then.
  SoundStates(const WholeWeights& whole, BitClasses classes, std::vector<Count>& sound,
              const std::function<void()>& tick)
      : whole_(whole), classes_(std::move(classes)), sound_(sound), tick_(tick) {
    for (const Side side : kSides) {
      for (const auto& bits : classes_[side]) {
        margins_[side].push_back(-bits.sign * whole.thresholds[side][bits.group]);
      }
    }
    for (size_t j = 0; j < classes_.a.size(); ++j) {
      for (size_t k = 0; k < classes_.b.size(); ++k) {
        margins_.a[j] += classes_.b[k].size * Vote(j, k);
        margins_.b[k] += classes_.a[j].size * Vote(j, k);
      }
    }
  }

  // Goes through every choice of flips among A's classes from `first` on, and for each through B's.
  // `ways` states share the `used` flips chosen so far.
  void FlipOnA(size_t first, int used, const Count& ways) {
    FlipOnB(0, used, ways);
    for (size_t j = first; used < Distance() && j < classes_.a.size(); ++j) {
      const int size = classes_.a[j].size, most = std::min(size, Distance() - used);
      // The last flip leaves none for B, whose margins are then not read.
      const int felt_on_b = std::min(most, Distance() - used - 1);
      flipped_on_a_.push_back(j);
      Count more_ways = ways;
      for (int flips = 1; flips <= most; ++flips) {
        more_ways = more_ways * (size - flips + 1) / flips;
        if (flips <= felt_on_b) ShiftMarginsOnB(j, -2);
        FlipOnA(j + 1, used + flips, more_ways);
      }
      if (felt_on_b > 0) ShiftMarginsOnB(j, 2 * felt_on_b);
      flipped_on_a_.pop_back();
    }
  }

 private:
  int Distance() const { return static_cast<int>(sound_.size()) - 1; }

  FixedPoint Vote(size_t j, size_t k) const {
    const auto &on_a = classes_.a[j], &on_b = classes_.b[k];
    const FixedPoint weight = whole_.weights(on_a.group, on_b.group);
    return on_a.sign == on_b.sign ? weight : -weight;
  }
  void ShiftMarginsOnB(size_t j, int votes) {
    for (size_t k = 0; k < classes_.b.size(); ++k) margins_.b[k] += votes * Vote(j, k);
  }
  void ShiftMarginsOnA(size_t k, int votes) {
    for (const size_t j : flipped_on_a_) margins_.a[j] += votes * Vote(j, k);
  }

  void FlipOnB(size_t first, int used, const Count& ways) {
    if (++visits_ % (1 << 20) == 0) tick_();
    if (std::ranges::all_of(flipped_on_a_, [&](size_t j) { return margins_.a[j] > 0; })) {
      sound_[used] += ways;
    }
    for (size_t k = first; used < Distance() && k < classes_.b.size(); ++k) {
      if (margins_.b[k] <= 0) continue;
      const int size = classes_.b[k].size, most = std::min(size, Distance() - used);
      Count more_ways = ways;
      for (int flips = 1; flips <= most; ++flips) {
        more_ways = more_ways * (size - flips + 1) / flips;
        ShiftMarginsOnA(k, -2);
        FlipOnB(k + 1, used + flips, more_ways);
      }
      ShiftMarginsOnA(k, 2 * most);
    }
  }

  const WholeWeights& whole_;
  BitClasses classes_;
  std::vector<Count>& sound_;
  const std::function<void()>& tick_;
  PerSide<std::vector<FixedPoint>> margins_;
  std::vector<size_t> flipped_on_a_;
  uint64_t visits_ = 0;
};

}  // namespace

int ObjectiveDistance(const Pairs& pairs, const Progress& progress) {
  // A lone pair's nearest other well is its own negative.
  int least = static_cast<int>(std::min(pairs.width(Side::kA), pairs.width(Side::kB)));
  for (const Side side : kSides) {
    for (const auto& rival : NearestRivals(pairs, side, progress)) {
      if (rival) least = std::min(least, rival->distance);
    }
  }
  return least / 2 + 1;
}

ViolationCounter::ViolationCounter(Pairs pairs, PerSide<BitGroups> groups, int distance)
    : pairs_(std::move(pairs)), groups_(std::move(groups)), distance_(distance) {
  const size_t bits = pairs_.width(Side::kA) + pairs_.width(Side::kB);
  BigInteger states = pairs_.size();
  for (int l = 1; l <= std::min(distance_, kMaxObjectiveDistance); ++l) {
    states = states * (bits - l + 1) / l;
    states_.push_back(states);
  }
}

BitClasses ViolationCounter::Classes(size_t pair) const {
  BitClasses classes;
  for (const Side side : kSides) {
    const BitGroups& groups = groups_[side];
    std::vector<int> sizes(2 * groups.leaders.size());
    for (size_t bit = 0; bit < groups.group.size(); ++bit) {
      ++sizes[2 * groups.group[bit] + (groups.sign[bit] == pairs_.bits(side)(pair, bit) ? 1 : 0)];
    }
    for (size_t slot = 0; slot < sizes.size(); ++slot) {
      if (sizes[slot] > 0) classes[side].push_back({slot / 2, slot % 2 == 1 ? 1 : -1, sizes[slot]});
    }
  }
  return classes;
}

double ViolationCounter::Steps() const {
  if (distance_ > kMaxObjectiveDistance) return std::numeric_limits<double>::infinity();
  double steps = 0;
  for (size_t pair = 0; pair < pairs_.size(); ++pair) {
    const BitClasses classes = Classes(pair);
    // choices[l]: the ways to share l flips among the classes seen so far.
    std::vector<double> choices(distance_ + 1);
    choices[0] = 1;
    for (const Side side : kSides) {
      for (const BitClass& bits : classes[side]) {
        for (int l = distance_; l > 0; --l) {
          for (int own = 1; own <= std::min(l, bits.size); ++own) choices[l] += choices[l - own];
        }
      }
    }
    for (const double count : choices) steps += count;
    steps += static_cast<double>(classes.a.size()) * classes.b.size();
  }
  return steps;
}

std::vector<BigInteger> ViolationCounter::Count(const Matrix<double>& between_leaders,
                                                const PerSide<std::vector<double>>& thresholds,
                                                const Progress& progress) const {
  const WholeWeights whole = MakeWhole(between_leaders, thresholds, groups_);
  std::vector<BigInteger> violations = states_;
  const auto subtract_sound_states = [&]<typename Number>(const Number& one) {
    std::vector<Number> sound(distance_ + 1);
    for (size_t pair = 0; pair < pairs_.size(); ++pair) {
      const std::function<void()> tick = [&] {
        progress.Step("counting violations", pair, pairs_.size());
      };
      tick();
      SoundStates<Number>(whole, Classes(pair), sound, tick).FlipOnA(0, 0, one);
    }
    for (int l = 1; l <= distance_; ++l) violations[l - 1] -= sound[l];
  };
  // A binomial coefficient is multiplied before it is divided, by at most the distance.
  if (*std::ranges::max_element(states_) * distance_ <= UINT64_MAX) {
    subtract_sound_states(uint64_t{1});
  } else {
    subtract_sound_states(BigInteger(1));
  }
  return violations;
}

// Equation 12 gives H_(l-1) = sum over i >= l of (H_i + 1) * states_i, from H = 1 at the farthest
// distance. A violation turns a state's score from 1 to -H_l.
Objective ViolationCounter::Score(const std::vector<BigInteger>& violations) const {
  Objective objective{.violations = std::vector<std::string>(distance_),
                      .penalties = std::vector<std::string>(distance_)};
  BigInteger value = 0, penalty = 1, at_stake = 0;
  for (int index = distance_ - 1; index >= 0; --index) {
    objective.violations[index] = violations[index].str();
    objective.penalties[index] = penalty.str();
    value += states_[index] - (penalty + 1) * violations[index];
    at_stake += (penalty + 1) * states_[index];
    penalty = at_stake;
  }
  objective.value = value.str();
  return objective;
}

}  // namespace robam
