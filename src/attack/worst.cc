// The attacks that `worst` stands for, and where some of them are proved to be needless.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "attack/attack.h"
#include "space/evidence.h"

namespace robam {
namespace {

// No certificate covers a blank cue.
bool MayBeMadeBlank(const Space& space, size_t pair, double flips) {
  Matrix<float> cells = space.AsCues({&pair, 1}).CellValues(space.cells());
  const auto values = cells.values();
  const auto median = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, median);
  double change = 0;
  for (const float value : values) change += std::abs(value - *median);
  return change <= 2 * flips;
}

}  // namespace

std::vector<ChosenAttack> PartsOfWorst(const ChosenAttack& worst, const Model& model) {
  const std::string unit = worst.options.Has("eps") ? "eps" : "flips";
  const std::string& size = worst.options.Text(unit);
  std::vector<ChosenAttack> parts;
  for (const Attack& attack : Attacks()) {
    if (!attack.damage_cues || attack.damage_weights ||
        std::ranges::count(attack.options, unit, &OptionSpec::name) == 0)
      continue;
    parts.emplace_back(fmt::format("{}:{}={}", attack.name, unit, size), model);
  }
  if (unit == "flips") {
    // Random flips fit the budget too. As a budget, their count may exceed a side's bits.
    ChosenAttack& random = parts.emplace_back("flip:count=0", model);
    random.spec = "flip:count=" + size;
    random.options = {random.spec, random.attack->options, {{"count", size}}};
  }
  return parts;
}

bool FollowsGradient(const ChosenAttack& part) {
  constexpr std::string_view kOthers[] = {"uneven", "rival", "shrink", "flip"};
  return std::ranges::count(kOthers, part.attack->name) == 0;
}

std::vector<size_t> PlacesOpenToGradients(const Target& target, bool lookup,
                                          const ChosenAttack& worst, std::span<const size_t> chosen,
                                          const Progress& progress) {
  const Space& space = SpaceOf(target.model.pairs(), target.from);
  const RecallOptions& recall = target.recall;
  std::vector<bool> proved(chosen.size());
  if (worst.options.Has("eps")) {
    // Below eps 1 every value keeps its sign, so lookup's answer stays right, and an attack can
    // only have it refused. `shrink` then gives the greatest distance, `uneven` the least likeness,
    // and `rival` the least lead.
    const auto decided = [&](size_t pair) { return HasSimpleEvidence(space, pair, recall.plain); };
    if (lookup && worst.options.Real("eps") < 1 && std::ranges::all_of(chosen, decided)) return {};
  } else if (!space.is_spelled()) {
    return {};  // AttackJob::DamagedBy gives every aimed attack the same cues.
  } else if (lookup && recall.use_certificate && !recall.max_distance &&
             space.pairs().group_count() > 1) {
    // Every cue within the certificate is recalled and accepted.
    const double flips = worst.options.Real("flips");
    const std::vector<int> radii = target.model.ProvedFlips(chosen, target.from, progress);
    for (size_t place = 0; place < chosen.size(); ++place)
      proved[place] = flips <= radii[place] && !MayBeMadeBlank(space, chosen[place], flips);
  }
  std::vector<size_t> open;
  for (size_t place = 0; place < chosen.size(); ++place) {
    if (!proved[place]) open.push_back(place);
  }
  return open;
}

}  // namespace robam
