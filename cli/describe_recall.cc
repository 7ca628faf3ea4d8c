#include "describe_recall.h"

#include "console.h"
#include "core/text.h"
#include "describe_model.h"
#include "report/results/terminal_pictures.h"
#include "report/terminal_text.h"

namespace robam::cli {
namespace {

// Whether a side's final state is short enough to spell out. A label's code means nothing to a
// user.
bool IsSpelledOut(const Pairs& pairs, Side side, size_t most_bits) {
  return pairs.width(side) <= most_bits &&
         pairs.patterns(side).coding.medium != Coding::Medium::kLabels;
}

bool HasStateColumn(const Pairs& pairs, Side side) {
  return IsSpelledOut(pairs, side, 64) && !IsDrawable(pairs.patterns(side).shape);
}

bool HasPoseColumn(const Pairs& pairs) {
  return HasRowsAndColumns(pairs, Side::kA) || HasRowsAndColumns(pairs, Side::kB);
}

std::vector<size_t> MembersAskedFor(const CueReport& report) {
  const Pairs& pairs = report.model.pairs();
  const auto& index = report.result().index;
  return index && pairs.many_to_one() && report.cues.a.empty() ? pairs.Members(*index)
                                                               : std::vector<size_t>();
}

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json TraceJson(const std::vector<HalfStep>& trace) {
  Json steps = Json::array();
  for (const auto& [round, updated, field, state, energy] : trace) {
    steps.push_back({{"round", round},
                     {"updated", SideKey(updated)},
                     {"field", NumbersJson(field)},
                     {"state", NumbersJson(std::vector<double>(state.begin(), state.end()))},
                     {"energy", OrNull(energy)}});
  }
  return steps;
}

}  // namespace

std::string PoseText(Pose pose) {
  std::vector<std::string> parts;
  if (pose.turns != 0) parts.push_back(Counted(pose.turns, "turn"));
  if (pose.down != 0)
    parts.push_back(fmt::format("{} {}", std::abs(pose.down), pose.down > 0 ? "down" : "up"));
  if (pose.right != 0)
    parts.push_back(fmt::format("{} {}", std::abs(pose.right), pose.right > 0 ? "right" : "left"));
  return parts.empty() ? "-" : Join(parts);
}

std::string PosesText(PoseRange poses) {
  std::vector<std::string> parts;
  if (poses.turns) parts.emplace_back("any quarter turn");
  if (poses.shifts > 0) parts.push_back("any shift of up to " + Counted(poses.shifts, "pixel"));
  return parts.empty() ? "" : ", after " + Join(parts, " and ");
}

Json RecallJson(const CueReport& report) {
  const Pairs& pairs = report.model.pairs();
  const RecallResult& result = report.result();
  const auto label = [&](std::optional<size_t> pair) {
    return pair ? Json(pairs.Label(*pair)) : Json();
  };
  Json json;
  if (!report.name.empty()) json["cue"] = report.name;
  json["outcome"] = OutcomeName(result.outcome);
  json["index"] = OrNull(result.index);
  json["label"] = label(result.index);
  json["nearest"] = result.nearest;
  json["nearest_label"] = label(result.nearest);
  json["distance"] = result.distance;
  json["runner_up"] = OrNull(result.runner_up);
  json["runner_up_label"] = label(result.runner_up);
  json["gap"] = result.runner_up ? Json(result.gap) : Json();
  json["rounds"] = result.rounds;
  json["guaranteed"] = result.guaranteed;
  json["shift"] = {result.pose.down, result.pose.right};
  json["turns"] = result.pose.turns;
  if (report.with_neighbours) json["neighbours"] = Json::array();
  for (const auto& [index, distance] : result.neighbours) {
    json["neighbours"].push_back(
        {{"index", index}, {"label", label(index)}, {"distance", distance}});
  }
  for (const Side side : kSides) {
    if (!IsSpelledOut(pairs, side, 256)) continue;
    json[SideKey(side)] = BitString(report.recalled.states[side].Row(report.row));
  }
  if (const auto members = MembersAskedFor(report); !members.empty()) json["members"] = members;
  if (!result.trace.empty()) json["trace"] = TraceJson(result.trace);
  return json;
}

bool CanShowSide(const Pairs& pairs, Side side) {
  const Patterns& patterns = pairs.patterns(side);
  return HasStateColumn(pairs, side) || IsDrawable(patterns.shape) ||
         patterns.coding.medium == Coding::Medium::kLabels;
}

std::vector<std::string> RecallHeadings(const Pairs& pairs, bool with_neighbours) {
  std::vector<std::string> headings = {"cue",       "outcome", "pair",    ">distance",
                                       "runner-up", ">gap",    ">rounds", "within certificate"};
  if (HasPoseColumn(pairs)) headings.emplace_back("moved");
  for (const Side side : kSides) {
    if (HasStateColumn(pairs, side)) headings.emplace_back(SideName(side));
  }
  if (with_neighbours) headings.emplace_back("neighbours");
  return headings;
}

std::vector<std::string> RecallCells(const CueReport& report, size_t number) {
  const Pairs& pairs = report.model.pairs();
  const RecallResult& result = report.result();
  const auto bits = [](double distance) { return NumberText(std::round(10 * distance) / 10); };
  std::vector<std::string> cells = {report.name.empty() ? std::to_string(number) : report.name,
                                    std::string(OutcomeName(result.outcome)),
                                    result.index
                                        ? pairs.Label(*result.index)
                                        : fmt::format("(nearest: {})", pairs.Label(result.nearest)),
                                    bits(result.distance),
                                    result.runner_up ? pairs.Label(*result.runner_up) : "-",
                                    result.runner_up ? bits(result.gap) : "-",
                                    std::to_string(result.rounds),
                                    result.guaranteed ? "yes" : "no"};
  if (HasPoseColumn(pairs)) cells.push_back(PoseText(result.pose));
  for (const Side side : kSides) {
    if (!HasStateColumn(pairs, side)) continue;
    cells.push_back(BitString(report.recalled.states[side].Row(report.row)));
  }
  if (!report.with_neighbours) return cells;
  std::vector<std::string> listed;
  for (const auto& [index, distance] : result.neighbours) {
    listed.push_back(fmt::format("{} ({})", pairs.Label(index), bits(distance)));
  }
  cells.push_back(listed.empty() ? "-" : Join(listed));
  return cells;
}

std::string RecallPictures(const CueReport& report) {
  const Pairs& pairs = report.model.pairs();
  std::vector<Panel> panels;
  const auto add = [&](const std::string& title, Side side, auto values) {
    const Shape& shape = pairs.patterns(side).shape;
    if (IsDrawable(shape)) panels.emplace_back(title, values, shape);
  };
  for (const Side side : kSides) {
    if (report.cues[side].empty()) continue;
    add(fmt::format("cue {}", SideName(side)), side, report.cues[side].Row(report.row));
  }
  // Where the answer is a label, the repaired cue is the picture worth seeing.
  Side side = AnswerSide(report.cues);
  if (!IsDrawable(pairs.patterns(side).shape)) side = Opposite(side);
  const RecallResult& result = report.result();
  add(fmt::format("recalled {}", SideName(side)), side,
      report.recalled.states[side].Row(report.row));
  add(fmt::format("{}: {}", result.index ? "stored" : "nearest stored",
                  pairs.Label(result.nearest)),
      side, pairs.bits(side).Row(result.nearest));
  return DrawPanels(panels, TerminalColumns());
}

std::string MembersText(const CueReport& report) {
  std::vector<std::string> members;
  for (const size_t pair : MembersAskedFor(report)) members.push_back(std::to_string(pair));
  if (members.empty()) return "";
  return fmt::format("{} has {}: {}\n",
                     Printable(report.model.pairs().Label(*report.result().index)),
                     Counted(members.size(), "member"), Abridged(members, 30));
}

std::string TraceText(const RecallResult& result) {
  std::string text;
  for (const auto& [round, updated, field, state, energy] : result.trace) {
    text +=
        fmt::format("round {}, {} from {}{}\n", round, SideName(updated),
                    SideName(Opposite(updated)), energy ? ", energy " + NumberText(*energy) : "");
    constexpr size_t kBitsPerLine = 25;
    std::vector<std::string> headings(2 + std::min(kBitsPerLine, field.size()), ">");
    TextTable table(headings);
    for (size_t first = 0; first < field.size(); first += kBitsPerLine) {
      std::vector<std::string> fields = {"", "field"}, states = {"", "state"};
      for (size_t k = first; k < std::min(field.size(), first + kBitsPerLine); ++k) {
        fields.push_back(NumberText(field[k]));
        states.push_back(state[k] == 0 ? "?" : fmt::format("{:+.3g}", state[k]));
      }
      table.Add(fields);
      table.Add(states);
    }
    text += table.Take();
  }
  return text;
}

}  // namespace robam::cli
