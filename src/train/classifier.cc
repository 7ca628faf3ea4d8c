#include "robam/classifier.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/reject.h"
#include "core/text.h"
#include "core/visit_numbers.h"
#include "robam/classify.h"
#include "robam/encoder.h"

namespace robam {
namespace {

constexpr int kDefaultScaleSteps = 16;

template <typename Visit>
void ForEachFeature(const Source& samples, size_t row, const Visit& visit) {
  VisitNumbers(samples.numbers(row), [&](auto all) { std::ranges::for_each(all, visit); });
}

// A plan with its coding and levels.
ClassifierPlan PlanScale(const Source& samples, const Options& given) {
  double least = INFINITY, most = -INFINITY;
  bool whole = true, two_valued = true;
  for (size_t row = 0; row < samples.rows; ++row) {
    ForEachFeature(samples, row, [&](double value) {
      if (least < most && value != least && value != most) two_valued = false;
      least = std::min(least, value);
      most = std::max(most, value);
      whole = whole && value == std::floor(value);
    });
  }
  const bool scaled = given.Has("coding") || given.Has("levels") || given.Has("threshold");
  if (given.Has("distance") && scaled && !(given.Has("coding") && given.Text("coding") == "vector"))
    Reject("--distance is for vectors. Leave it out, or else --coding, --levels and --threshold");
  if (given.Has("distance") || (!scaled && !whole && !two_valued && samples.shape.size() <= 1))
    return {"vector"};
  const double top = most > least ? most : least + 1 + std::abs(least);
  ClassifierPlan plan{given.Has("coding") ? Lower(given.Text("coding"))
                                          : fmt::format("{}..{}", least, top)};
  if (given.Has("levels")) {
    plan.levels = given.Integer("levels");
  } else if (!given.Has("threshold") && plan.coding.find("..") != std::string::npos &&
             !two_valued) {
    const bool few = whole && most - least <= kDefaultScaleSteps && !given.Has("coding");
    plan.levels = 1 + (few ? static_cast<int>(most - least) : kDefaultScaleSteps);
  }
  return plan;
}

void KeepCommonestClasses(const Patterns& patterns, std::span<const int64_t> classes,
                          ClassifierPlan& plan) {
  std::vector<bool> dropped(classes.size());
  for (const std::vector<size_t>& equal : Duplicates(Pairs(patterns, patterns), Side::kA)) {
    std::map<int64_t, size_t> counts;
    for (const size_t row : equal) ++counts[classes[row]];
    const size_t kept =
        std::ranges::max(equal, {}, [&](size_t row) { return counts[classes[row]]; });
    for (const size_t row : equal) dropped[row] = row != kept;
    plan.overruled += equal.size() - counts[classes[kept]];
  }
  for (size_t row = 0; row < classes.size(); ++row) {
    if (!dropped[row]) plan.kept.push_back(row);
  }
}

// A cue of bits is not cut off at the ends, so its distance has these already.
double StepsBeyondScale(const Source& samples, size_t row, const Coding& coding) {
  if (coding.grey_levels == 2) return 0;
  const double low = std::min(coding.minus, coding.plus),
               high = std::max(coding.minus, coding.plus);
  double beyond = 0;
  ForEachFeature(samples, row, [&](double value) {
    if (!std::isnan(value)) beyond += std::abs(value - std::clamp(value, low, high));
  });
  return beyond * (coding.grey_levels - 1) / (high - low);
}

}  // namespace

ClassifierPlan PlanClassifier(Source samples, std::span<const int64_t> classes,
                              const Settings& scale, const Progress& progress) {
  const Options given("the classifier",
                      {{"coding", OptionType::kText},
                       {"levels", OptionType::kInteger, "", "", 2, kMaxGreyLevels},
                       {"threshold", OptionType::kReal},
                       {"distance", OptionType::kText}},
                      scale);
  if (!samples.numbers) Reject("{} holds text. Give numbers as features", samples.name);
  ClassifierPlan plan = PlanScale(samples, given);
  EncoderOptions reading{.grey_levels = plan.levels};
  ParseCoding(plan.coding, reading);
  if (given.Has("threshold")) reading.threshold = given.Real("threshold");
  const Patterns patterns = Encoder(reading).Encode(samples, progress).patterns;
  if (samples.rows != classes.size()) {
    Reject("{} holds {} samples, but there are {} classes. Give one each", samples.name,
           samples.rows, classes.size());
  }
  KeepCommonestClasses(patterns, classes, plan);
  return plan;
}

std::vector<std::optional<size_t>> ClassifySamples(const Model& model, Source samples,
                                                   const RecallOptions& options,
                                                   const Progress& progress) {
  const Coding& coding = model.pairs().patterns(Side::kA).coding;
  EncoderOptions reading;
  if (coding.medium != Coding::Medium::kPacked) reading.levels = {coding.minus, coding.plus};
  const Source cues = Encoder(model.pairs(), Side::kA, reading).CellCues(samples, progress);
  const auto classify = [&](size_t first, size_t count, const RecallOptions& how) {
    return Classify(model, CueSet(cues, Cells(coding), first, count, progress), how, progress);
  };
  std::vector<std::optional<size_t>> chosen = classify(0, cues.rows, options);
  if (!options.max_distance) return chosen;
  for (size_t row = 0; row < chosen.size(); ++row) {
    const double beyond = chosen[row] ? StepsBeyondScale(samples, row, coding) : 0;
    if (beyond == 0) continue;
    RecallOptions nearer = options;
    nearer.max_distance = *options.max_distance - beyond;
    chosen[row] = *nearer.max_distance < 0 ? std::nullopt : classify(row, 1, nearer).front();
  }
  return chosen;
}

}  // namespace robam
