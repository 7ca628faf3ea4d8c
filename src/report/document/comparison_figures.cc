#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/printable.h"
#include "report/document/comparison_views.h"
#include "report/svg/svg.h"
#include "robam/cells.h"
#include "robam/encoder.h"

namespace robam::report {
namespace {

constexpr size_t kMostCurvePoints = 150;
constexpr const char* kBandNote = "Lines are means, and bands the range over the seeds.";

Chart::Point ChartPoint(double x, const Statistic& value, double scale = 1) {
  const auto [low, high] = std::minmax({scale * value.least, scale * value.most});
  return {x, scale * value.mean, low, high};
}

std::string DamageUnits(const Pairs& pairs) {
  const auto unit = [&](Side side) {
    const Cells cells(pairs, side);
    return cells.plain() ? "flipped bits" : fmt::format("{}s", cells.unit());
  };
  const std::string a = unit(Side::kA), b = unit(DamagedSides(pairs).back());
  return a == b ? a : a + " or " + b;
}

class FigureMaker {
 public:
  explicit FigureMaker(const Comparison& comparison)
      : findings_(comparison),
        summaries_(Summarise(comparison.rows)),
        names_(Distinct(summaries_, &CompareSummary::name)),
        counts_(Distinct(summaries_, &CompareSummary::pairs)) {
    std::ranges::sort(counts_);
    std::set<std::pair<std::string, size_t>> seen;
    for (const CompareSummary& summary : summaries_) {
      if (seen.emplace(summary.name, summary.pairs).second) models_.push_back(summary);
    }
  }

  std::vector<Report::Block> All(const std::map<std::string, std::string>& captions) && {
    if (counts_.empty()) return {};
    Begin("Guarantees and curves");
    if (counts_.size() == 1) AddGuaranteeBars();
    if (counts_.size() > 1) AddCapacityCurves();
    AddRobustnessCurves();
    Begin("Cues and what is recalled from them");
    const auto scene = [](const Example& e) { return std::tuple(e.pairs, e.attack, e.from); };
    for (const auto& key : Distinct(findings_.examples, scene)) {
      std::vector<const Example*> examples;
      for (const Example& example : findings_.examples) {
        if (scene(example) == key) examples.push_back(&example);
      }
      const auto caption = captions.find(examples.front()->attack);
      AddPictures(examples, caption == captions.end() ? "" : caption->second + " in the paper. ");
    }
    Begin("Training");
    AddHistories(counts_.back());
    DropEmptyHeading();
    return std::move(blocks_);
  }

 private:
  void Begin(std::string heading) {
    DropEmptyHeading();
    blocks_.emplace_back(Report::Heading{std::move(heading)});
  }
  void DropEmptyHeading() {
    if (!blocks_.empty() && std::holds_alternative<Report::Heading>(blocks_.back())) {
      blocks_.pop_back();
    }
  }

  void Add(Report::Figure figure) { blocks_.emplace_back(std::move(figure)); }

  size_t Style(const std::string& name) const {
    return std::ranges::find(names_, name) - names_.begin();
  }

  void Plot(Chart& chart, const std::string& name, const Chart::Point& point) const {
    auto series =
        std::ranges::find(chart.series, std::optional(Style(name)), &Chart::Series::style);
    if (series == chart.series.end()) series = chart.series.insert(series, {name, Style(name)});
    series->points.insert(std::ranges::upper_bound(series->points, point.x, {}, &Chart::Point::x),
                          point);
  }

  void Add(std::string name, const Chart& chart, std::string caption = kBandNote) {
    Add({std::move(name), std::move(caption), ChartSvg(chart)});
  }

  void AddGuaranteeBars() {
    BarChart chart{fmt::format("Guaranteed flips, {}", Counted(counts_.front(), "pair")),
                   fmt::format("{} that every pair survives", DamageUnits(findings_.pairs)),
                   "ceiling", static_cast<double>(models_.front().ceiling)};
    for (const CompareSummary& model : models_) {
      chart.bars.push_back({model.name, Style(model.name), std::max(0.0, model.flips.least),
                            model.flips.least < 0 ? "loses pairs" : FlipsText(model)});
    }
    Add({"flips", "The worst seed. ≥ marks a lower bound.", BarChartSvg(chart)});
  }

  void AddCapacityCurves() {
    Chart stored{"Capacity", "pairs", "pairs stored (%)", Chart::Scale::kPercent};
    Chart flips{"Guaranteed flips", "pairs", "flips that every pair survives"};
    std::map<size_t, double> ceilings;
    for (const CompareSummary& model : models_) {
      Plot(stored, model.name, ChartPoint(model.pairs, model.stored, 100.0 / model.pairs));
      if (model.flips.least >= 0) Plot(flips, model.name, ChartPoint(model.pairs, model.flips));
      ceilings[model.pairs] = model.ceiling;
    }
    Chart::Series& limit = flips.series.emplace_back(Chart::Series{"ceiling"});
    for (const auto& [pairs, most] : ceilings) {
      limit.points.push_back({static_cast<double>(pairs), most, most, most});
    }
    Add("stored", stored);
    Add("flips", flips,
        std::string(kBandNote) +
            " A method has no point where it loses a pair. A deep network's is a lower bound.");

    const auto setting = [](const CompareSummary& s) {
      return std::tuple(s.sweep, s.attack, s.from);
    };
    for (const auto& key : Distinct(summaries_, setting)) {
      const auto& [sweep, attack, from] = key;
      if (!sweep.empty()) continue;
      Chart chart = RecallChart(fmt::format("{} from {}", attack, SideName(from)), "pairs");
      for (const CompareSummary& s : summaries_) {
        if (setting(s) == key) Plot(chart, s.name, ChartPoint(s.pairs, s.recalled, 100));
      }
      Add("capacity " + chart.title, chart);
    }
  }

  static Chart RecallChart(std::string title, std::string x_label) {
    return {std::move(title), std::move(x_label), "recalled exactly (%)", Chart::Scale::kPercent};
  }

  void AddRobustnessCurves() {
    const auto setting = [](const CompareSummary& s) {
      return std::tuple(s.pairs, s.sweep, s.from);
    };
    for (const auto& key : Distinct(summaries_, setting)) {
      const auto& [pairs, sweep, from] = key;
      if (sweep.empty()) continue;
      const size_t option = sweep.find(':') + 1;
      Chart chart =
          RecallChart(fmt::format("{} from {}, {}", sweep, SideName(from), Counted(pairs, "pair")),
                      sweep.substr(option, sweep.find(',') - option));
      for (const CompareSummary& s : summaries_) {
        if (setting(s) == key) Plot(chart, s.name, ChartPoint(s.strength, s.recalled, 100));
      }
      Add("sweep " + chart.title, chart);
    }
  }

  // For each method, one curve from each seed.
  using Curves = std::map<size_t, std::vector<const std::vector<double>*>>;

  void AddHistories(size_t pairs) {
    std::map<std::string, Curves> histories;
    for (const RunRecord& run : findings_.runs) {
      for (const auto& [quantity, curve] : run.provenance.summary.history) {
        if (run.pairs == pairs && curve.size() > 1) {
          histories[quantity][Style(run.name)].push_back(&curve);
        }
      }
    }
    for (const auto& [quantity, curves] : histories) {
      // Shen and Cruz's fitness is negative and spans many decades.
      const bool negate = quantity == "fitness" && AllNegative(curves);
      Chart chart{fmt::format("Training: {}, {}", quantity, Counted(pairs, "pair")),
                  "epoch, generation or step", (negate ? "minus " : "") + quantity,
                  Chart::Scale::kLogIfWide};
      for (const auto& [style, seeds] : curves) {
        chart.series.push_back({names_.at(style), style, HistoryPoints(seeds, negate ? -1 : 1)});
      }
      Add(chart.title, chart);
    }
  }

  static bool AllNegative(const Curves& curves) {
    return std::ranges::all_of(curves, [](const auto& entry) {
      return std::ranges::all_of(entry.second,
                                 [](const auto* curve) { return std::ranges::max(*curve) < 0; });
    });
  }

  // A seed that has finished stays at its last value, so that the mean does not jump.
  static std::vector<Chart::Point> HistoryPoints(
      const std::vector<const std::vector<double>*>& seeds, double sign) {
    size_t steps = 0;
    for (const std::vector<double>* curve : seeds) steps = std::max(steps, curve->size());
    const size_t count = std::min(steps, kMostCurvePoints);
    std::vector<Chart::Point> points;
    for (size_t i = 0; i < count; ++i) {
      const size_t step = i * (steps - 1) / (count - 1);
      std::vector<double> values;
      values.reserve(seeds.size());
      for (const std::vector<double>* curve : seeds) {
        values.push_back((*curve)[std::min(step, curve->size() - 1)]);
      }
      points.push_back(ChartPoint(step + 1, StatisticOf(values), sign));
    }
    return points;
  }

  // Text is drawn as its code, a character a line, above its own words.
  PictureGrid::Row PictureRow(std::string name, Side side, const Matrix<float>& bits,
                              const Matrix<int8_t>& truth = {}) const {
    const Patterns& patterns = findings_.pairs.patterns(side);
    const Cells cells(patterns.coding);
    if (cells.plain()) return {std::move(name), patterns.shape, bits, truth};
    PictureGrid::Row row{std::move(name), patterns.shape, bits};
    if (!cells.ordered()) {
      row.shape.push_back(cells.bits());
      for (size_t k = 0; k < bits.rows(); ++k)
        row.notes.push_back((TextOfState(findings_.pairs, side, Numbers::In(bits.Row(k)))));
      return row;
    }
    row.values = cells.ReadRows<float>(bits);
    row.grey = true;
    for (size_t k = 0; k < truth.rows(); ++k) {
      const size_t wrong = std::inner_product(row.values.Row(k).begin(), row.values.Row(k).end(),
                                              cells.Read(truth.Row(k)).begin(), size_t{0},
                                              std::plus(), std::not_equal_to());
      row.notes.push_back(wrong == 0 ? "exact" : fmt::format("{} wrong", wrong));
    }
    const float ink = HasLightInk(patterns.coding) ? -1 : 1;
    for (float& level : row.values.values()) level = ink * (2 * level / cells.bits() - 1);
    return row;
  }

  void AddPictures(const std::vector<const Example*>& examples, const std::string& caption) {
    const Example& first = *examples.front();
    const Side near = first.from, far = Opposite(near);
    const auto truth = Matrix<int8_t>::From(findings_.pairs.bits(far).Rows(0, first.cues.rows()));
    PictureGrid grid{fmt::format("{} from {}, {}", first.attack, SideName(first.from),
                                 Counted(first.pairs, "pair"))};
    for (size_t pair = 0; pair < truth.rows(); ++pair) {
      grid.labels.push_back(findings_.pairs.Label(pair));
    }
    // Attacks that follow a gradient give each method its own cues.
    const bool shared = std::ranges::all_of(
        examples, [&](const Example* example) { return example->cues == first.cues; });
    if (shared) grid.rows.push_back(PictureRow("cue", near, first.cues));
    for (const Example* example : examples) {
      if (!shared) grid.rows.push_back(PictureRow("cue", near, example->cues));
      grid.rows.push_back(
          PictureRow(example->name, far, Matrix<float>::From(example->recalled), truth));
    }
    grid.rows.push_back(PictureRow("stored", far, Matrix<float>::From(truth)));
    Add({"recall " + grid.title,
         caption + "The first pairs, in the first seed: what each method recalls "
                   "from the cue above it. Values beyond -1 and +1 are drawn as those.",
         PictureGridSvg(grid)});
  }

  const Comparison& findings_;
  std::vector<CompareSummary> summaries_;
  std::vector<CompareSummary> models_;  // One for each name and number of pairs.
  std::vector<std::string> names_;
  std::vector<size_t> counts_;
  std::vector<Report::Block> blocks_;
};

}  // namespace

std::vector<Report::Block> ComparisonFigures(const Comparison& comparison,
                                             const std::map<std::string, std::string>& captions) {
  return FigureMaker(comparison).All(captions);
}

}  // namespace robam::report
