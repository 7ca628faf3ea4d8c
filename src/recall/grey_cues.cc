// A stored pixel was rounded to its level, so a cue may differ from it by half a level for nothing.
#include <algorithm>
#include <cmath>

#include "kernels/passes/level_sums.h"
#include "recall/cell_cues.h"
#include "recall/resemblance.h"
#include "robam/cells.h"
#include "search/pattern_index.h"
#include "search/poses.h"

namespace robam {
namespace {

// With a little more for a float's own rounding.
constexpr double kHalfLevel = 0.5001;

// Each pixel's level plus 1, and 0 for unknown, which is what Unposed() fills in.
std::vector<float> RaisedLevels(const Pairs& pairs, Side side, std::span<const float> cue) {
  const std::vector<double> levels = Cells(pairs, side).Read(cue);
  std::vector<float> raised(levels.size());
  std::ranges::transform(levels, raised.begin(),
                         [](double level) { return std::isnan(level) ? 0 : level + 1; });
  return raised;
}

// The straight line that best gives some values from a pattern's levels, over the known pixels.
struct LineFit {
  template <typename T>
  LineFit(std::span<const T> values, std::span<const uint16_t> pattern,
          std::span<const float> known)
      : rest(values.size()) {
    double count = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t k = 0; k < rest.size(); ++k) {
      if (known[k] == 0) continue;
      const double level = pattern[k], value = values[k];
      ++count, x += level, y += value;
      xx += level * level, xy += level * value, yy += value * value;
    }
    if (count == 0) return;
    const bool varies = yy - y * y / count > 1e-9 * yy;
    xx -= x * x / count, xy -= x * y / count, yy -= y * y / count;
    const double slope = xx > 0 ? xy / xx : 0;
    if (xx > 0 && varies) likeness = xy * std::sqrt(count / (xx * yy));
    for (size_t k = 0; k < rest.size(); ++k) {
      if (known[k] != 0) rest[k] = values[k] - y / count - slope * (pattern[k] - x / count);
    }
  }

  double likeness = 0;  // The correlation, in standard deviations of a shuffled cue's.
  std::vector<double> rest;
};

// Whether Gaussian noise on the first pattern is at least e^3 times as likely as on the second.
bool Leads(double likeness, double rivals_likeness, size_t pixels) {
  const auto unexplained = [&](double z) { return pixels - std::pow(std::max(0.0, z), 2); };
  return unexplained(likeness) < unexplained(rivals_likeness) * std::exp(-6.0 / pixels);
}

// A sum of products, in its own standard deviations if their signs were random.
struct ProductSum {
  void Add(double product) { sum += product, squares += product * product; }
  double Deviations() const { return squares > 0 ? sum / std::sqrt(squares) : 0; }

  double sum = 0, squares = 0;
};

DamageStructure DamageToLevels(const Pairs& pairs, Side side, std::span<const float> raised,
                               size_t pair, size_t rival) {
  const auto pattern = pairs.symbols(side).Row(pair), other = pairs.symbols(side).Row(rival);
  const LineFit fit(raised, pattern, raised);
  DamageStructure damage{.likeness = fit.likeness, .only_towards_rival = true};
  size_t known = 0, off = 0;
  for (size_t k = 0; k < raised.size(); ++k) {
    if (raised[k] == 0) continue;
    ++known;
    if (std::abs(raised[k] - 1.0 - pattern[k]) <= kHalfLevel) continue;
    ++off;
    if (pattern[k] == other[k]) damage.only_towards_rival = false;
  }
  if (off == 0) {
    if (known == raised.size()) damage.likeness = HUGE_VAL;
    return damage;
  }

  // What the pattern does not account for must neither form patches nor look like the rival.
  const size_t columns = HasRowsAndColumns(pairs, side) ? pairs.patterns(side).shape[1] : SIZE_MAX;
  const LineFit rivals(other, pattern, raised);
  ProductSum patches, lean;
  for (size_t k = 0; k < raised.size(); ++k) {
    if (k % columns > 0) patches.Add(fit.rest[k] * fit.rest[k - 1]);
    if (k >= columns) patches.Add(fit.rest[k] * fit.rest[k - columns]);
    if (rival != pair) lean.Add(fit.rest[k] * rivals.rest[k]);
  }
  // The rival was the best of many, which by itself gives it up to sqrt(2 ln pairs) deviations.
  const double leaning = std::pow(std::max(0.0, lean.Deviations()), 2) - 2 * std::log(pairs.size());
  damage.order = std::max(patches.Deviations(), std::sqrt(std::max(0.0, leaning)));
  // Noise that lifts the paper draws a cue to a heavier pattern, which correlation sees through.
  if (rival != pair && !Leads(fit.likeness, LineFit(raised, other, raised).likeness, known))
    damage.order = std::max(damage.order, kMostOrderOfNoise);
  return damage;
}

// The steps that count against a pattern: all, only the ink that the cue has more of (so the rest
// is lost ink), or only the ink that it lacks (so the rest is a blot).
enum StepsCounted { kAllSteps, kExtraSteps, kMissingSteps };

class GreyExplainer {
 public:
  GreyExplainer(const Pairs& pairs, Side side, PoseRange range, std::span<const float> cue)
      : pairs_(pairs),
        side_(side),
        top_(static_cast<int>(Cells(pairs, side).bits())),
        ink_is_low_(IndexOf(pairs, side).paper() > 0),
        poses_(PosesIn(range)),
        raised_(RaisedLevels(pairs, side, cue)) {}

  // The plainest account that singles out one pattern wins.
  Explanation Run() {
    Compare({});
    const auto in_place = best_;
    for (const Pose pose : std::span(poses_).subspan(1)) Compare(pose);

    const std::vector<Trial> likest = Likest();
    Explanation explanation{.source = SingledOut(best_[kAllSteps], 0.3)};
    if (BeatsChance(likest.front().likeness)) explanation.likest = likest.front().match;
    if (explanation.source) return explanation;
    // These fit many strangers, so they are tried only in place, and must leave nothing over.
    const auto faded = SingledOut(in_place[kExtraSteps], 0);
    const auto blotted = SingledOut(in_place[kMissingSteps], 0);
    if (faded && blotted && AreRivals(*faded, *blotted)) return explanation;
    explanation.source = faded ? faded : blotted;
    if (!explanation.source && explanation.likest && IsNoiseOnFirst(likest))
      explanation.source = explanation.likest;
    return explanation;
  }

 private:
  struct Trial {
    Match match;
    int64_t steps = INT64_MAX;
    double likeness = 0;

    std::pair<int64_t, size_t> Rank() const { return {steps, match.pair}; }
  };

  std::vector<float> MovedBack(Pose pose) const {
    return Unposed(raised_, pairs_.patterns(side_).shape, pose);
  }

  void Compare(Pose pose) {
    const std::vector<float> raised = MovedBack(pose);
    std::vector<uint16_t> lowest(raised.size(), 0), highest(raised.size(), top_);
    int64_t ink = 0;
    for (size_t k = 0; k < raised.size(); ++k) {
      if (raised[k] == 0) continue;
      lowest[k] = top_ - static_cast<int>(top_ - (raised[k] - 1) + kHalfLevel);
      highest[k] = static_cast<int>(raised[k] - 1 + kHalfLevel);
      ink += ink_is_low_ ? top_ - highest[k] : lowest[k];
    }
    if (pose == Pose{}) ink_ = ink;
    kernels::SumLevelsOutside(lowest, highest, pairs_.symbols(side_), sums_);
    for (size_t pair = 0; pair < sums_.size(); ++pair) {
      const auto [below, above] = sums_[pair];
      // With the ink that the pose puts outside the pattern's frame.
      const int64_t extra = (ink_is_low_ ? above : below) + ink_ - ink;
      const int64_t missing = ink_is_low_ ? below : above;
      const int64_t steps[] = {extra + missing, extra, missing};
      for (const StepsCounted counted : {kAllSteps, kExtraSteps, kMissingSteps}) {
        Trial& best = best_[counted][pair];
        if (steps[counted] < best.steps) best = {{pair, pose}, steps[counted]};
      }
    }
  }

  bool AreRivals(Match one, Match other) const {
    return pairs_.group(one.pair) != pairs_.group(other.pair);
  }

  double LikenessOf(Match match) const {
    const std::vector<float> raised = MovedBack(match.pose);
    return LineFit(std::span(raised), pairs_.symbols(side_).Row(match.pair), raised).likeness;
  }

  // The nearest few, in the order of their correlation with the cue.
  std::vector<Trial> Likest() const {
    std::vector<Trial> few(std::min<size_t>(16, pairs_.size()));
    std::ranges::partial_sort_copy(best_[kAllSteps], few, {}, &Trial::Rank, &Trial::Rank);
    for (Trial& trial : few) trial.likeness = LikenessOf(trial.match);
    std::ranges::stable_sort(few, std::greater(), &Trial::likeness);
    return few;
  }

  bool IsNoiseOnFirst(const std::vector<Trial>& likest) const {
    const Trial& first = likest.front();
    const auto rival = std::ranges::find_if(
        likest, [&](const Trial& other) { return AreRivals(other.match, first.match); });
    const std::vector<float> raised = MovedBack(first.match.pose);
    const bool alone = rival == likest.end();
    return (alone || Leads(first.likeness, rival->likeness, raised.size())) &&
           DamageToLevels(pairs_, side_, raised, first.match.pair,
                          (alone ? first : *rival).match.pair)
                   .order <= kMostOrderOfNoise;
  }

  // This is a second try for a cue, so it may add only a tenth to the first one's false matches.
  bool BeatsChance(double likeness) const {
    return robam::BeatsChance(likeness, raised_.size(), 10.0 * pairs_.size() * poses_.size());
  }

  // Lowe's ratio test, where at most `most_of_ink` of the cue's ink may be left unexplained.
  std::optional<Match> SingledOut(const std::vector<Trial>& trials, double most_of_ink) const {
    const Trial& best = *std::ranges::min_element(trials, {}, &Trial::steps);
    const auto too_close = [&](const Trial& other) {
      return best.steps >= kMostOfRivals * other.steps && AreRivals(other.match, best.match);
    };
    if (best.steps > most_of_ink * ink_ || std::ranges::any_of(trials, too_close) ||
        !BeatsChance(LikenessOf(best.match))) {
      return std::nullopt;
    }
    return best.match;
  }

  const Pairs& pairs_;
  Side side_;
  int top_;
  bool ink_is_low_;
  std::vector<Pose> poses_;
  std::vector<float> raised_;
  int64_t ink_ = 0;
  std::vector<kernels::LevelSums> sums_{pairs_.size()};
  // For each StepsCounted, each pattern in the best pose so far.
  std::vector<std::vector<Trial>> best_{3, std::vector<Trial>(pairs_.size())};
};

}  // namespace

DamageStructure MeasureGreyDamage(const Pairs& pairs, Side side, std::span<const float> cue,
                                  size_t pair, size_t rival) {
  return DamageToLevels(pairs, side, RaisedLevels(pairs, side, cue), pair, rival);
}

Explanation ExplainGreys(const Pairs& pairs, Side side, PoseRange range,
                         std::span<const float> cue) {
  return GreyExplainer(pairs, side, RangeOnSide(pairs, side, range), cue).Run();
}

}  // namespace robam
