#include "report/results/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/results/figures_text.h"
#include "report/results/terminal_pictures.h"
#include "robam/support/lists.h"
#include "robam/support/text.h"

namespace robam::report {
namespace {

// Beyond this, a picture's numbers would bury it.
constexpr size_t kMostPictureNumbers = 64;

List StateList(const std::vector<float>& state) {
  return NumberList(std::vector<double>(state.begin(), state.end()));
}

std::vector<float> StateValues(const Value& state) {
  return Mapped<float>(state.items(), &Value::number);
}

std::string TraceHeading(const std::string& what, const Value& energy) {
  return what + (energy.null() ? "" : ", energy " + ValueText(energy)) + '\n';
}

// Each state under its field, if there is one.
std::string StateNumbers(const std::string& name, const std::vector<float>& state,
                         const List& field) {
  constexpr size_t kBitsPerLine = 25;
  TextTable table(std::vector<std::string>(2 + std::min(kBitsPerLine, state.size()), ">"));
  for (size_t first = 0; first < state.size(); first += kBitsPerLine) {
    std::vector<std::string> fields = {"", "field"}, states = {"", name};
    for (size_t k = first; k < std::min(state.size(), first + kBitsPerLine); ++k) {
      if (!field.empty()) fields.push_back(ValueText(field[k]));
      states.push_back(state[k] == 0 ? " ?" : fmt::format("{:+.3g}", state[k]));
    }
    if (!field.empty()) table.Add(fields);
    table.Add(states);
  }
  return table.Take();
}

std::string StepInBrief(const std::vector<float>& before, const std::vector<float>& after,
                        const List& field) {
  size_t changed = 0, ties = 0;
  for (size_t k = 0; k < after.size(); ++k) {
    changed += (before[k] > 0) != (after[k] > 0) || (before[k] < 0) != (after[k] < 0);
    ties += field[k].number() == 0;
  }
  const auto [least, most] = std::ranges::minmax_element(field, {}, &Value::number);
  return fmt::format("  {} changed; fields from {} to {}, {} of them zero\n",
                     Counted(changed, "bit"), ValueText(*least), ValueText(*most), ties);
}

}  // namespace

Record TraceRecord(const StartState& start, const std::vector<HalfStep>& trace) {
  List steps;
  for (const auto& [round, updated, field, state, energy] : trace) {
    steps.emplace_back(Record{{"round", round},
                              {"updated", SideKey(updated)},
                              {"field", NumberList(field)},
                              {"state", StateList(state)},
                              {"energy", energy}});
  }
  return {{"start", Record{{"a", StateList(start.states.a)},
                           {"b", StateList(start.states.b)},
                           {"energy", start.energy}}},
          {"trace", steps}};
}

std::string TraceText(const Record& cue, const Pairs& pairs) {
  const Value& start = cue["start"];
  PerSide<std::vector<float>> states{StateValues(start["a"]), StateValues(start["b"])};
  const auto drawn = [&](Side side) { return IsDrawable(pairs.patterns(side)); };
  const auto pictures = [&](std::initializer_list<Side> sides) {
    constexpr size_t kColumns = 100;
    std::vector<Panel> panels;
    for (const Side side : sides) {
      if (drawn(side)) panels.push_back(PanelOf(SideName(side), states[side], pairs, side));
    }
    return DrawPanels(panels, kColumns);
  };

  std::string text = TraceHeading("start", start["energy"]);
  for (const Side side : kSides) {
    if (!drawn(side)) text += StateNumbers(fmt::format("{:>5}", SideName(side)), states[side], {});
  }
  text += pictures({Side::kA, Side::kB});
  for (const Value& step : cue["trace"].items()) {
    const Side side = SideCalled(step["updated"].text());
    const std::vector<float> before = std::exchange(states[side], StateValues(step["state"]));
    const List& field = step["field"].items();
    text += TraceHeading(fmt::format("round {}, {} from {}", step["round"].integer(),
                                     SideName(side), SideName(Opposite(side))),
                         step["energy"]);
    text += drawn(side) && field.size() > kMostPictureNumbers
                ? StepInBrief(before, states[side], field)
                : StateNumbers("state", states[side], field);
    text += pictures({side});
  }
  return text;
}

}  // namespace robam::report
