#include "train/shen_cruz/whole_weights.h"

#include <algorithm>
#include <cmath>

namespace robam::tolerance {
namespace {

// The search through all small weights stops after this many updates of a cut's margin, a few
// milliseconds' work. Each weighting that it sends to the judge counts as a fortieth of that.
constexpr double kBoxSearchWork = 4e6;
constexpr double kWorkOfJudging = kBoxSearchWork / 40;

class WholeWeightSearch {
 public:
  explicit WholeWeightSearch(WholeWeightJob job) : job_(std::move(job)) {}

  std::optional<std::vector<double>> Run() {
    const double top = std::ranges::max(job_.real.weights);
    // With thresholds the scale matters, so the one that the programme chose must not be skipped.
    const double own_scale =
        job_.real.threshold_scale > 0 ? std::ceil(top / job_.real.threshold_scale) : 0;
    for (double largest = 1; largest <= job_.heaviest;) {
      trial_.weights = job_.real.weights;
      for (double& weight : trial_.weights) {
        weight = std::max<double>(job_.lightest, top > 0 ? std::round(weight / top * largest) : 0);
      }
      if (MeetsKnownCuts() && Survives()) return trial_.weights;
      if (SearchBox(largest)) return trial_.weights;
      const double next = largest + std::max(1.0, std::floor(largest / 16));
      largest = largest < own_scale ? std::min(next, own_scale) : next;
    }
    return std::nullopt;
  }

 private:
  bool MeetsKnownCuts() const {
    return std::ranges::all_of(job_.cuts, [&](const Cut& cut) { return cut.Margin(trial_) > 0; });
  }

  // Asks the judge, and remembers the cuts that the trial breaks.
  bool Survives() {
    const std::vector<Cut> broken = job_.judge.WorstCuts(trial_, job_.flips, 0, 64);
    job_.cuts.insert(job_.cuts.end(), broken.begin(), broken.end());
    return broken.empty();
  }

  // Tries all weights up to `largest`, for as long as the work allowed lasts.
  bool SearchBox(double largest) {
    while (work_left_ > 0) {
      std::vector<double> best_margins;
      for (const Cut& cut : job_.cuts) {
        double margin = cut.offset;
        for (const int coefficient : cut.coefficients) margin += BestTerm(coefficient, largest);
        best_margins.push_back(margin);
      }
      work_left_ -= 1 + static_cast<double>(job_.cuts.size()) * trial_.weights.size();
      if (!Choose(0, largest, best_margins)) return false;
      work_left_ -= kWorkOfJudging;
      if (Survives()) return true;
    }
    return false;
  }

  double BestTerm(int coefficient, double largest) const {
    return coefficient * (coefficient > 0 ? largest : job_.lightest);
  }

  // Chooses the weights from `pair` on so as to meet every known cut. `best_margins` are what each
  // cut would have if all those weights went its way.
  bool Choose(size_t pair, double largest, const std::vector<double>& best_margins) {
    if (std::ranges::any_of(best_margins, [](double margin) { return margin <= 0; })) return false;
    if (pair == trial_.weights.size()) return true;
    std::vector<double> margins(best_margins.size());
    for (double weight = largest; weight >= job_.lightest && work_left_ > 0; --weight) {
      work_left_ -= 16.0 + margins.size();
      for (size_t cut = 0; cut < margins.size(); ++cut) {
        const int coefficient = job_.cuts[cut].coefficients[pair];
        margins[cut] = best_margins[cut] - BestTerm(coefficient, largest) + coefficient * weight;
      }
      trial_.weights[pair] = weight;
      if (Choose(pair + 1, largest, margins)) return true;
    }
    return false;
  }

  WholeWeightJob job_;
  Weighting trial_;
  double work_left_ = kBoxSearchWork;
};

}  // namespace

std::optional<std::vector<double>> SmallWholeWeights(WholeWeightJob job) {
  return WholeWeightSearch(std::move(job)).Run();
}

}  // namespace robam::tolerance
