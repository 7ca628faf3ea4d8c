// The charts of a comparison.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/spec.h"
#include "core/text.h"
#include "report/document/comparison_views.h"
#include "report/svg/svg.h"
#include "robam/train.h"

namespace robam::report {
namespace {

constexpr size_t kMostCurvePoints = 150;
constexpr const char* kBandNote = "Lines are means, and bands the range over the seeds.";
constexpr const char* kRecalledLabel = "cues recalled exactly (%)";
constexpr const char* kOfferedLabel = "pairs given to the memory";

Chart::Point ChartPoint(double x, const Statistic& value, double scale = 1) {
  const auto [low, high] = std::minmax({scale * value.least, scale * value.most});
  return {x, scale * value.mean, low, high};
}

// An option of a method or an attack, as its help words it: "the number of bits (count)".
std::string OptionLabel(const std::string& key, const auto& table, std::string_view name) {
  for (const auto& entry : table) {
    const auto option = std::ranges::find(entry.options, key, &OptionSpec::name);
    if (entry.name == name && option != entry.options.end())
      return fmt::format("{} ({})", option->help.substr(0, option->help.find_first_of(";:")), key);
  }
  return key;
}

std::string QuantityLabel(std::string quantity) {
  const std::map<std::string, std::string> words = {
      {"mse", "mean squared error"},
      {"gpa_a", "cosine of gradient and pattern, on A"},
      {"gpa_b", "cosine of gradient and pattern, on B"},
      {"margin_bound", "upper bound on the margin"}};
  if (words.contains(quantity)) return words.at(quantity);
  std::ranges::replace(quantity, '_', ' ');
  return quantity;
}

std::string RecallTitle(Side from, const std::string& damage) {
  return fmt::format("Recall of {} from {}: {}", SideName(Opposite(from)), SideName(from), damage);
}

// The summaries of each attack and side, but for those in a sweep.
auto UnsweptScenes(std::vector<CompareSummary> summaries) {
  std::erase_if(summaries, [](const CompareSummary& s) { return !s.sweep.empty(); });
  return Grouped(summaries, [](const CompareSummary& s) { return std::pair(s.attack, s.from); });
}

class CurveMaker {
 public:
  CurveMaker(const Comparison& comparison, const Styles& styles)
      : comparison_(comparison),
        styles_(styles),
        summaries_(Summarise(comparison.rows)),
        models_(OneForEachModel(summaries_)),
        counts_(Distinct(summaries_, &CompareSummary::pairs)) {
    std::ranges::sort(counts_);
  }

  std::vector<Report::Block> Curves() && {
    if (counts_.size() > 1) AddCapacityCurves();
    for (const std::string& key : Distinct(models_, SweptKey)) {
      if (!key.empty()) AddOptionCurves(key);
    }
    if (counts_.size() == 1) AddGuaranteeBars();
    AddRobustnessCurves();
    return std::move(blocks_);
  }

 private:
  static std::string SweptKey(const CompareSummary& s) {
    return s.setting.substr(0, s.setting.find('='));
  }
  static std::string SweptValue(const CompareSummary& s) {
    return s.setting.substr(s.setting.find('=') + 1);
  }

  void Plot(Chart& chart, const std::string& name, const Chart::Point& point) const {
    auto series = std::ranges::find(chart.series, name, &Chart::Series::name);
    if (series == chart.series.end())
      series = chart.series.insert(series, {name, styles_.at(name)});
    series->points.insert(std::ranges::upper_bound(series->points, point.x, {}, &Chart::Point::x),
                          point);
  }

  // A method has no point where a seed lost a pair.
  void PlotFlips(Chart& chart, const std::string& name, double x, const CompareSummary& s) const {
    Chart::Point point = ChartPoint(x, s.flips);
    point.lower_bound = !s.exact;
    if (s.flips.least >= 0) Plot(chart, name, point);
  }

  Chart::Point CeilingPoint(double x, size_t pairs) const {
    std::map<uint64_t, double> by_seed;
    for (const CompareRow& row : comparison_.rows) {
      if (row.pairs == pairs) by_seed[row.seed] = row.ceiling;
    }
    std::vector<double> ceilings;
    ceilings.reserve(by_seed.size());
    for (const auto& [seed, ceiling] : by_seed) ceilings.push_back(ceiling);
    return ChartPoint(x, StatisticOf(ceilings));
  }

  std::string FlipsLabel() const {
    return DamageUnits(comparison_.pairs) + " that every pair survives";
  }

  void Add(std::string name, const Chart& chart, const std::string& note = "") {
    blocks_.emplace_back(Report::Figure{std::move(name), kBandNote + note, ChartSvg(chart)});
  }
  static constexpr const char* kFlipsNote = " A method has no point where it loses a pair.";

  void AddGuaranteeBars() {
    BarChart chart{fmt::format("Guarantees, {}", Counted(counts_.front(), "pair")), FlipsLabel(),
                   models_.front().ceiling};
    for (const CompareSummary& model : models_) {
      const bool lost = model.flips.least < 0;
      chart.bars.push_back({model.name, styles_.at(model.name), std::max(0.0, model.flips.least),
                            lost ? "loses pairs" : FlipsText(model), !lost && !model.exact});
    }
    blocks_.emplace_back(Report::Figure{"flips", "The worst seed.", BarChartSvg(chart)});
  }

  void AddCapacityCurves() {
    Chart count{"Capacity, as a count", kOfferedLabel, "pairs stored"};
    Chart load{"Capacity, as a load", "load: pairs for each bit of the narrower side",
               "pairs stored (%)", Chart::Scale::kPercent};
    for (const CapacityPoint& point : CapacityCurves(comparison_)) {
      Plot(count, point.name, ChartPoint(point.pairs, point.stored));
      Plot(load, point.name, ChartPoint(point.load, point.stored, 100.0 / point.pairs));
    }
    Add("stored", count);
    Add("load", load);

    Chart flips{"Guarantees", kOfferedLabel, FlipsLabel()};
    for (const CompareSummary& model : models_) PlotFlips(flips, model.name, model.pairs, model);
    Chart::Series& limit = flips.series.emplace_back(Chart::Series{"ceiling"});
    for (const size_t pairs : counts_) limit.points.push_back(CeilingPoint(pairs, pairs));
    Add("flips", flips, kFlipsNote);

    for (const std::vector<CompareSummary>& scene : UnsweptScenes(summaries_)) {
      const CompareSummary& first = scene.front();
      Chart chart{RecallTitle(first.from, first.attack), kOfferedLabel, kRecalledLabel,
                  Chart::Scale::kPercent};
      for (const CompareSummary& s : scene)
        Plot(chart, s.name, ChartPoint(s.pairs, s.recalled, 100));
      Add(fmt::format("capacity {} from {}", first.attack, SideName(first.from)), chart);
    }
  }

  // Results against one option of the methods. Recall is drawn only at the most pairs.
  void AddOptionCurves(const std::string& key) {
    std::vector<CompareSummary> swept = summaries_;
    std::erase_if(swept, [&](const CompareSummary& s) { return SweptKey(s) != key; });
    const std::vector<std::string> values = Distinct(swept, SweptValue);
    Chart blank{.x_label = OptionLabel(key, Methods(), swept.front().method)};
    if (!std::ranges::all_of(values, [](const std::string& value) {
          return std::isfinite(ParseNumber<double>(value).value_or(NAN));
        })) {
      blank.x_names = values;
    }
    const auto place = [&](const CompareSummary& s) -> double {
      if (blank.x_names.empty()) return ParseNumber<double>(SweptValue(s)).value_or(0);
      return std::ranges::find(values, SweptValue(s)) - values.begin();
    };
    const auto titled = [&](const std::string& title, size_t pairs, std::string y_label) {
      Chart chart = blank;
      chart.title = fmt::format("{}, {}", title, Counted(pairs, "pair"));
      chart.y_label = std::move(y_label);
      return chart;
    };

    const std::vector<size_t> counts = Distinct(swept, &CompareSummary::pairs);
    for (const size_t pairs : counts) {
      Chart stored = titled("Storage", pairs, "pairs stored");
      Chart flips = titled("Guarantees", pairs, FlipsLabel());
      std::map<double, Chart::Point> ceilings;
      for (const CompareSummary& s : OneForEachModel(swept)) {
        if (s.pairs != pairs) continue;
        Plot(stored, s.family, ChartPoint(place(s), s.stored));
        PlotFlips(flips, s.family, place(s), s);
        ceilings[place(s)] = CeilingPoint(place(s), pairs);
      }
      Chart::Series& limit = flips.series.emplace_back(Chart::Series{"ceiling"});
      for (const auto& [x, point] : ceilings) limit.points.push_back(point);
      Add(fmt::format("{} stored {} pairs", key, pairs), stored);
      Add(fmt::format("{} flips {} pairs", key, pairs), flips, kFlipsNote);
    }

    const size_t most = std::ranges::max(counts);
    std::erase_if(swept, [&](const CompareSummary& s) { return s.pairs != most; });
    for (const std::vector<CompareSummary>& scene : UnsweptScenes(swept)) {
      const CompareSummary& first = scene.front();
      Chart chart = titled(RecallTitle(first.from, first.attack), most, kRecalledLabel);
      chart.scale = Chart::Scale::kPercent;
      for (const CompareSummary& s : scene)
        Plot(chart, s.family, ChartPoint(place(s), s.recalled, 100));
      Add(fmt::format("{} {} from {}", key, first.attack, SideName(first.from)), chart);
    }
  }

  void AddRobustnessCurves() {
    const auto key = [](const CompareSummary& s) { return std::tuple(s.pairs, s.sweep, s.from); };
    for (const std::vector<CompareSummary>& scene : Grouped(summaries_, key)) {
      const auto [pairs, sweep, from] = key(scene.front());
      if (sweep.empty()) continue;
      const size_t start = sweep.find(':') + 1;
      const std::string option = sweep.substr(start, sweep.find(',', start) - start);
      const std::string size = Counted(pairs, "pair");
      Chart chart{RecallTitle(from, sweep) + ", " + size,
                  OptionLabel(option, ListAttacks(), NameInSpec(sweep)), kRecalledLabel,
                  Chart::Scale::kPercent};
      for (const CompareSummary& s : scene)
        Plot(chart, s.name, ChartPoint(s.strength, s.recalled, 100));
      Add(fmt::format("sweep {} from {}, {}", sweep, SideName(from), size), chart);
    }
  }

  const Comparison& comparison_;
  const Styles& styles_;
  std::vector<CompareSummary> summaries_, models_;
  std::vector<size_t> counts_;
  std::vector<Report::Block> blocks_;
};

using SeedCurves = std::vector<const std::vector<double>*>;

bool AllNegative(const std::map<std::string, SeedCurves>& curves) {
  return std::ranges::all_of(curves, [](const auto& entry) {
    return std::ranges::all_of(entry.second,
                               [](const auto* curve) { return std::ranges::max(*curve) < 0; });
  });
}

// A seed that has finished stays at its last value, so that the mean does not jump.
std::vector<Chart::Point> HistoryPoints(const SeedCurves& seeds, double sign) {
  size_t steps = 0;
  for (const std::vector<double>* curve : seeds) steps = std::max(steps, curve->size());
  const size_t count = std::min(steps, kMostCurvePoints);
  std::vector<Chart::Point> points;
  for (size_t i = 0; i < count; ++i) {
    const size_t step = i * (steps - 1) / (count - 1);
    const auto value = [&](const auto* curve) {
      return (*curve)[std::min(step, curve->size() - 1)];
    };
    points.push_back(ChartPoint(step + 1, StatisticOf(Mapped(seeds, value)), sign));
  }
  return points;
}

}  // namespace

Styles StylesOf(const std::vector<CompareRow>& rows) {
  // The standard methods come first, for the colours that are easiest to tell apart.
  std::vector<std::string> methods = {"max-margin", "hebbian",       "sra",   "pseudo-inverse",
                                      "same",       "noise-trained", "lookup"};
  for (const Method& method : Methods()) {
    if (std::ranges::count(methods, method.name) == 0) methods.push_back(method.name);
  }
  Styles styles;
  std::set<size_t> taken;
  const auto take = [&](const std::string& name, const std::string& method) {
    if (name.empty() || styles.contains(name)) return;
    size_t style = std::ranges::find(methods, method) - methods.begin();
    if (style == methods.size() || taken.contains(style)) {
      for (style = 0; taken.contains(style);) ++style;
    }
    taken.insert(styles[name] = style);
  };
  // A method's own name has the first claim to its style, and then one variant of it.
  for (const CompareRow& row : rows) {
    if (std::ranges::count(methods, row.name) > 0) take(row.name, row.name);
  }
  for (const CompareRow& row : rows) {
    const size_t own = std::ranges::find(methods, row.method) - methods.begin();
    if (own < methods.size() && !taken.contains(own)) {
      take(row.family.empty() ? row.name : row.family, row.method);
    }
  }
  for (const CompareRow& row : rows) {
    take(row.family, "");
    take(row.name, "");
  }
  return styles;
}

std::vector<Report::Block> ComparisonCurves(const Comparison& comparison, const Styles& styles) {
  return CurveMaker(comparison, styles).Curves();
}

std::vector<Report::Block> TrainingCurves(const Comparison& comparison, const Styles& styles) {
  size_t pairs = 0;
  for (const CompareRow& row : comparison.rows) pairs = std::max(pairs, row.pairs);
  const std::vector<std::string> names = Distinct(comparison.rows, &CompareRow::name);
  std::vector<Report::Block> blocks;
  std::map<std::string, std::map<std::string, SeedCurves>> histories;  // By quantity and name.
  for (const RunRecord& run : comparison.runs) {
    for (const auto& [quantity, curve] : run.provenance.summary.history) {
      if (run.pairs == pairs && curve.size() > 1) histories[quantity][run.name].push_back(&curve);
    }
  }
  for (const auto& [quantity, curves] : histories) {
    // Shen and Cruz's fitness is negative and spans many decades.
    const bool negate = quantity == "fitness" && AllNegative(curves);
    const std::string size = Counted(pairs, "pair");
    Chart chart{fmt::format("Training on {}: {}", size, QuantityLabel(quantity)),
                "epoch, generation or step", (negate ? "minus " : "") + QuantityLabel(quantity),
                Chart::Scale::kFitted};
    for (const std::string& name : names) {
      if (!curves.contains(name)) continue;
      chart.series.push_back(
          {name, styles.at(name), HistoryPoints(curves.at(name), negate ? -1 : 1)});
    }
    blocks.emplace_back(
        Report::Figure{fmt::format("training {} {}", quantity, size), kBandNote, ChartSvg(chart)});
  }
  return blocks;
}

}  // namespace robam::report
