// What is said of each cue.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/results/figures_text.h"
#include "report/results/terminal_pictures.h"
#include "report/results/trace.h"
#include "robam/cells.h"
#include "robam/classify.h"
#include "robam/encoder.h"
#include "robam/media/pattern_files.h"
#include "robam/media/results.h"

namespace robam {
namespace {

bool IsShownAsHex(const Patterns& side) {
  return side.coding.medium == Coding::Medium::kHex ||
         side.coding.medium == Coding::Medium::kPacked;
}

bool HasStateColumn(const Patterns& side) {
  if (IsShownAsValues(side)) return true;
  return IsShownAsBits(side) && !IsDrawable(side) && (side.bits.cols() <= 64 || IsShownAsHex(side));
}

bool HasPoseColumn(const Pairs& pairs) {
  return HasRowsAndColumns(pairs, Side::kA) || HasRowsAndColumns(pairs, Side::kB);
}

// High bit first, with ? for a digit that has an unknown bit.
std::string HexOfBits(std::string bits) {
  bits.resize((bits.size() + 3) / 4 * 4, '0');
  std::string hex;
  for (size_t first = 0; first < bits.size(); first += 4) {
    const std::string four = bits.substr(first, 4);
    hex += four.find('?') != four.npos ? '?' : "0123456789abcdef"[std::stoi(four, nullptr, 2)];
  }
  return hex;
}

std::vector<std::string> RecallHeadings(const Pairs& pairs, bool with_neighbours) {
  std::vector<std::string> headings = {"cue",       "outcome", "pair",    ">distance",
                                       "runner-up", ">gap",    ">rounds", "within certificate",
                                       ">doubt"};
  if (HasPoseColumn(pairs)) headings.emplace_back("moved");
  for (const Side side : kSides) {
    if (HasStateColumn(pairs.patterns(side))) headings.emplace_back(SideName(side));
  }
  if (with_neighbours) headings.emplace_back("neighbours");
  return headings;
}

// A shift is only that of a picture which was neither scaled nor turned.
std::string MovedText(const Record& cue) {
  const double scale = cue["scale"].number(), degrees = cue["degrees"].number();
  std::vector<std::string> parts;
  if (scale != 1) parts.push_back(fmt::format("x{:g}", scale));
  if (degrees != 0) parts.push_back(fmt::format("{:g} deg", degrees));
  return parts.empty() ? report::PoseText(cue) : Join(parts);
}

std::string DistanceText(const Value& bits) {
  if (bits.null()) return "-";
  const double distance = bits.number();
  return std::abs(distance) < 1 ? fmt::format("{:.2g}", distance + 0.0)
                                : NumberText(std::round(10 * distance) / 10);
}

}  // namespace

RecalledBatch RecallBatch(const Model& model, const Cues& cues, const RecallOptions& options,
                          std::vector<std::string> names, const Progress& progress) {
  return {model.pairs(), RecallCompactly(model, cues, options, progress),
          cues.a.empty() ? Side::kA : Side::kB, options.top || options.within, std::move(names)};
}

size_t CuesAtOnce(const Pairs& pairs, const RecallOptions& options) {
  const size_t values =
      options.trace ? size_t{1} << 16 : (size_t{3} << 19) * std::min(Threads(), 16);
  const size_t listed = std::min(pairs.size(), options.top.value_or(options.within ? SIZE_MAX : 0));
  const size_t per_cue = pairs.width(Side::kA) + pairs.width(Side::kB) + 4 * listed;
  return std::clamp<size_t>(values / per_cue, 1, 8192);
}

Progress ProgressOfBatch(const Progress& whole, size_t done, size_t count) {
  const auto on_step = [&whole, done, count](std::string_view stage, double step, double total) {
    if (stage == "reading cues") return whole.on_step("recalling", done, count);
    const bool of_cues = stage == "recalling";
    whole.on_step(stage, of_cues ? done + step : step, of_cues ? count : total);
  };
  return whole.on_step ? Progress{on_step, whole.stop_requested} : whole;
}

Answers PredictInBatches(const Model& model, CueReader& reader, const RecallOptions& options,
                         const Progress& progress) {
  const size_t count = reader.count(), at_once = CuesAtOnce(model.pairs(), options);
  if (count <= at_once)
    return Predict(model, reader.NextCompactly(count, progress).cues, options, progress);
  Answers all{model.pairs()};
  while (all.size() < count) {
    const Progress of_batch = ProgressOfBatch(progress, all.size(), count);
    Answers some = Predict(model, reader.NextCompactly(at_once, of_batch).cues, options, of_batch);
    std::ranges::move(some.others, std::back_inserter(all.others));
    all.stored.insert(all.stored.end(), some.stored.begin(), some.stored.end());
  }
  return all;
}

List RecalledBatch::NeighboursOf(size_t cue) const {
  List listed;
  for (const auto& [index, distance] : recalled.results.at(cue).neighbours) {
    listed.emplace_back(
        Record{{"index", index}, {"label", pairs.Label(index)}, {"distance", distance}});
  }
  return listed;
}

Record RecalledBatch::RecordOf(size_t cue) const {
  const RecallResult& result = recalled.results.at(cue);
  const auto label = [&](std::optional<size_t> pair) {
    return pair ? pairs.Label(*pair) : Value();
  };
  Record record{{"outcome", OutcomeName(result.outcome)},
                {"index", result.index},
                {"label", label(result.index)},
                {"nearest", result.nearest},
                {"nearest_label", label(result.nearest)},
                {"distance", result.distance},
                {"runner_up", result.runner_up},
                {"runner_up_label", label(result.runner_up)},
                {"gap", result.runner_up ? result.gap : Value()},
                {"rounds", result.rounds},
                {"guaranteed", result.guaranteed},
                {"doubt", result.doubt},
                {"shift", List{result.pose.down, result.pose.right}},
                {"turns", result.pose.turns},
                {"scale", result.scale},
                {"degrees", result.degrees}};
  if (!names.empty() && !names.at(cue).empty()) record.Set("cue", names[cue]);
  if (with_neighbours) record.Set("neighbours", NeighboursOf(cue));
  for (const Side side : kSides) {
    if (IsShownAsBits(pairs.patterns(side)))
      record.Set(SideKey(side),
                 BitString(std::span<const int8_t>(recalled.State(pairs, side, cue))));
    if (!IsShownAsValues(pairs.patterns(side))) continue;
    const Matrix<float> symbols = recalled.On(pairs, side, cue, 1).Symbols();
    Source state = SourceOf(symbols.View());
    state.symbols = true;
    const Source value = Encoder(pairs, side).Decode(state);
    if (value.text) {
      record.Set(SideKey(side), value.text(0));
      continue;
    }
    std::vector<double> numbers(value.width());
    value.numbers(0).CopyAs(ElementType::Of<double>(), numbers.data());
    List levels = report::NumberList(numbers);
    for (size_t k = 0; k < numbers.size(); ++k) {
      if (std::isnan(numbers[k])) levels[k] = {};
    }
    record.Set(SideKey(side), std::move(levels));
  }
  if (result.index && answer == Side::kA && pairs.many_to_one())
    record.Set("members", pairs.Members(*result.index));
  if (result.start) record.SetAll(report::TraceRecord(*result.start, result.trace));
  return record;
}

std::string RecalledBatch::Pictures(const Cues& cues, size_t cue, size_t columns) const {
  std::vector<Panel> panels;
  const auto add = [&](const std::string& title, Side side, auto values) {
    if (!IsDrawable(pairs.patterns(side))) return;
    panels.push_back(PanelOf(title, {values.begin(), values.end()}, pairs, side));
  };
  for (const Side side : kSides) {
    if (cues[side].empty()) continue;
    Matrix<float> room;
    add(fmt::format("cue {}", SideName(side)), side, cues[side].Rows(cue, 1).Floats(room).Row(0));
  }
  // Where the answer is a label, the repaired cue is the picture worth seeing.
  const Side side = IsDrawable(pairs.patterns(answer)) ? answer : Opposite(answer);
  const RecallResult& result = recalled.results.at(cue);
  add(fmt::format("recalled {}", SideName(side)), side, recalled.State(pairs, side, cue));
  add(fmt::format("{}: {}", result.index ? "stored" : "nearest stored",
                  pairs.Label(result.nearest)),
      side, pairs.patterns(side).bits.Signs(result.nearest));
  return DrawPanels(panels, columns);
}

RecallTable::RecallTable(const Pairs& pairs, bool with_neighbours)
    : pairs_(pairs),
      with_neighbours_(with_neighbours),
      table_(RecallHeadings(pairs, with_neighbours)) {}

bool RecallTable::Shows(Side side) const {
  const Patterns& patterns = pairs_.patterns(side);
  return HasStateColumn(patterns) || IsDrawable(patterns) ||
         patterns.coding.medium == Coding::Medium::kLabels;
}

std::string RecallTable::Footnote() const { return report::UnitsText(pairs_); }

void RecallTable::Add(const Record& cue, const std::string& pictures) {
  const Value& label = cue["label"];
  std::vector<std::string> cells = {
      cue.Has("cue") ? cue["cue"].text() : std::to_string(count_),
      cue["outcome"].text(),
      label.null() ? fmt::format("(nearest: {})", cue["nearest_label"].text()) : label.text(),
      DistanceText(cue["distance"]),
      ValueText(cue["runner_up_label"]),
      DistanceText(cue["gap"]),
      ValueText(cue["rounds"]),
      ValueText(cue["guaranteed"]),
      cue["doubt"].null() ? "-" : report::DecimalText(cue["doubt"].number())};
  const auto add_or_dash = [&](const std::string& cell) {
    cells.push_back(cell.empty() ? "-" : cell);
  };
  if (HasPoseColumn(pairs_)) add_or_dash(MovedText(cue));
  for (const Side side : kSides) {
    if (!HasStateColumn(pairs_.patterns(side))) continue;
    if (IsShownAsValues(pairs_.patterns(side))) {
      cells.push_back(ValueText(cue[SideKey(side)], 16));
      continue;
    }
    const std::string& bits = cue[SideKey(side)].text();
    cells.push_back(IsShownAsHex(pairs_.patterns(side)) ? HexOfBits(bits) : bits);
  }
  if (with_neighbours_) {
    std::vector<std::string> listed;
    for (const Value& near : cue["neighbours"].items()) {
      listed.push_back(
          fmt::format("{} ({})", near["label"].text(), DistanceText(near["distance"])));
    }
    add_or_dash(Join(listed));
  }
  table_.Add(cells);
  ++count_;

  std::string details = (cue.Has("start") ? report::TraceText(cue, pairs_) : "") + pictures;
  if (const Value& members = cue["members"]; !members.null()) {
    details += fmt::format("{} has {}: {}\n", Printable(label.text()),
                           Counted(members.items().size(), "member"), ValueText(members));
  }
  if (!details.empty()) details_ += fmt::format("cue {}\n{}\n", Printable(cells.front()), details);
}

std::string OutcomesText(const std::array<size_t, kOutcomeCount>& counts) {
  std::vector<std::string> parts;
  for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
    if (counts[outcome] > 0)
      parts.push_back(fmt::format("{} {}", counts[outcome], OutcomeName(Outcome(outcome))));
  }
  return Join(parts);
}

}  // namespace robam
