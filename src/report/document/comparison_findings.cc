// What a comparison comes to, in a few sentences.
#include <fmt/core.h>

#include <algorithm>

#include "report/document/comparison_views.h"
#include "report/results/figures_text.h"
#include "robam/support/text.h"

namespace robam::report {
namespace {

std::string SamplingFinding(const Comparison& comparison) {
  const size_t seeds = SeedCount(comparison);
  if (seeds == 1) return "There is one seed, so no figure has a spread.";
  if (comparison.sampling.random)
    return fmt::format("Each of {} seeds draws its own pairs.", seeds);
  if (comparison.sampling.shuffle) {
    return fmt::format(
        "Each of {} seeds takes the first pairs of an order of its own. Samples of one set "
        "overlap, "
        "so their spread shrinks as they near its size.",
        seeds);
  }
  return fmt::format(
      "All {} seeds have the same pairs, so a spread is only that of training and damage.", seeds);
}

std::string StorageFinding(const std::vector<CompareSummary>& models) {
  std::vector<std::string> whole, parts;
  for (const CompareSummary& model : models) {
    if (model.stored.least == model.pairs) {
      whole.push_back(model.name);
    } else {
      parts.push_back(fmt::format("{} by {}", CountText(model.stored), model.name));
    }
  }
  if (!whole.empty()) parts.insert(parts.begin(), "all by " + Join(whole));
  return fmt::format("Stored, of {}: {}.", Counted(models.front().pairs, "pair"),
                     Join(parts, "; "));
}

// The largest number of pairs up to which no seed lost any.
std::string CapacityFinding(const Comparison& comparison) {
  const auto capacity = [](const std::vector<CapacityPoint>& curve) {
    const CapacityPoint& first = curve.front();
    if (first.all_stored < 1) return fmt::format("{} loses some of {}", first.name, first.pairs);
    const auto end = std::ranges::find_if(curve, [](const auto& at) { return at.all_stored < 1; });
    return fmt::format("{} holds {}{} (load {:.3g})", first.name,
                       end == curve.end() ? "at least " : "", (end - 1)->pairs, (end - 1)->load);
  };
  const auto parts = Mapped(Grouped(CapacityCurves(comparison), &CapacityPoint::name), capacity);
  return fmt::format("Capacity, among the numbers of pairs tried and in every seed: {}.",
                     Join(parts, "; "));
}

std::string GuaranteeFinding(std::vector<CompareSummary> models, const Pairs& pairs) {
  std::ranges::stable_sort(models, {}, [](const CompareSummary& s) { return -s.flips.least; });
  std::vector<std::string> parts;
  for (const CompareSummary& model : models) {
    if (model.flips.least < 0) break;
    parts.push_back(fmt::format("{}{} by {}", model.exact ? "" : "at least ",
                                RadiusText(model.flips.least), model.name));
  }
  if (parts.empty()) return "No method has a guarantee for every pair.";
  return fmt::format("Proved for every pair, in {}: {}. The ceiling for any memory is {}.",
                     DamageUnits(pairs), Join(parts, "; "), RadiusText(models.front().ceiling));
}

// Over the attacks that every method met, since faults in weights pass some by.
std::string RecallFinding(const std::vector<CompareSummary>& summaries, size_t methods) {
  std::map<std::pair<std::string, Side>, std::map<std::string, double>> scenes;
  for (const CompareSummary& s : summaries) scenes[{s.attack, s.from}][s.name] = s.recalled.mean;
  std::erase_if(scenes, [&](const auto& scene) { return scene.second.size() < methods; });
  if (scenes.empty()) return "";
  std::vector<std::pair<double, std::string>> means;
  for (const std::string& name : Distinct(summaries, &CompareSummary::name)) {
    double sum = 0;
    for (const auto& [scene, recalled] : scenes) sum += recalled.at(name);
    means.emplace_back(sum / scenes.size(), name);
  }
  std::ranges::stable_sort(means, {}, [](const auto& entry) { return -entry.first; });
  const auto parts = Mapped(
      means, [](const auto& mean) { return PercentText(mean.first) + " by " + mean.second; });
  return fmt::format("Cues recalled exactly, as a mean over the attacks that all met: {}.",
                     Join(parts, "; "));
}

}  // namespace

std::vector<Report::Block> ComparisonFindings(const Comparison& comparison) {
  std::vector<CompareSummary> summaries = Summarise(comparison.rows);
  if (summaries.empty()) return {};
  const std::vector<size_t> counts = Distinct(summaries, &CompareSummary::pairs);
  const size_t most = std::ranges::max(counts);
  std::erase_if(summaries, [&](const CompareSummary& s) { return s.pairs != most; });
  const std::vector<CompareSummary> models = OneForEachModel(summaries);
  std::vector<Report::Block> blocks;
  for (const std::string& text :
       {counts.size() > 1 ? CapacityFinding(comparison) : "", StorageFinding(models),
        GuaranteeFinding(models, comparison.pairs), RecallFinding(summaries, models.size()),
        SamplingFinding(comparison)}) {
    if (!text.empty()) blocks.emplace_back(Report::Paragraph{text});
  }
  return blocks;
}

}  // namespace robam::report
