#include <algorithm>

#include "core/reject.h"
#include "io/open.h"
#include "patterns/codings/labels.h"
#include "robam/limits.h"

namespace robam {
namespace {

bool IsStoredText(const std::string& text, const io::ReadOptions& options) {
  if (!options.Requires(Coding::Medium::kText)) return false;
  const Source stored = options.encoder().Decode(SourceOf(options.stored()->bits.View()));
  for (size_t pair = 0; pair < stored.rows; ++pair) {
    if (stored.text(pair) == text) return true;
  }
  return false;
}

Source OpenCueValues(const PatternSource& given, const io::ReadOptions& options) {
  // A label or a text may look like a list, or like the name of a file.
  const bool typed = !given.contents && !given.values;
  if (typed && (options.Expects(Coding::Medium::kLabels)
                    ? LabelFinder(*options.model)(given.name).has_value()
                    : IsStoredText(given.name, options))) {
    return SourceOf(std::vector{given.name}, given.name);
  }
  return io::OpenSource(given, options);
}

}  // namespace

PerSide<std::optional<CueReader>> OpenCues(const PerSide<std::optional<PatternSource>>& sources,
                                           const Pairs& pairs, const Settings& settings,
                                           const Progress& progress) {
  const Options given("reading cues", CueReadingOptions(), settings);
  PerSide<io::ReadOptions> options;
  PerSide<std::optional<CueReader>> readers;
  PerSide<const Source*> opened{};
  for (const Side side : kSides) {
    options[side] = io::ReadOptionsOf(given, side);
    if (!sources[side]) continue;
    options[side].model = pairs;
    options[side].values.cues = true;
    options[side].progress = progress;
    if (!sources[Opposite(side)]) options[side].values.shared.erase("size");
    Source values = OpenCueValues(*sources[side], options[side]);
    readers[side] = CueReader(options[side].encoder().Cues(values, progress), {pairs, side});
    opened[side] = &readers[side]->cues_;
  }
  io::RequireOptionsUsed(options, opened);
  if (opened.a != nullptr && opened.b != nullptr && opened.a->rows != opened.b->rows) {
    Reject("{} holds {} cue{} but {} holds {}. Give the same number for each side", opened.a->name,
           opened.a->rows, opened.a->rows == 1 ? "" : "s", opened.b->name, opened.b->rows);
  }
  return readers;
}

CueReader::CueReader(const PatternSource& source, const Pairs& pairs, Side side,
                     const Settings& settings, const Progress& progress) {
  PerSide<std::optional<PatternSource>> sources;
  sources[side] = source;
  *this = OpenCues(sources, pairs, settings, progress)[side].value();
}

CueBatch CueReader::Next(size_t most) {
  const size_t rows = std::min(most, count() - next_), width = cues_.width();
  if (const double bytes = 4.0 * rows * width; bytes > 1e8) {
    RequireMemory(bytes, fmt::format("a batch of {} cues of {} bits", rows, width));
  }
  std::vector<float> values;
  values.reserve(rows * width);
  std::vector<std::string> names;
  for (const size_t end = next_ + rows; next_ < end; ++next_) {
    const auto* cue = static_cast<const float*>(cues_.numbers(next_).data);
    values.insert(values.end(), cue, cue + width);
    if (cues_.names) RequireLabel(names.emplace_back(cues_.names(next_)), cues_, next_);
  }
  return {{rows, width, std::move(values)}, std::move(names)};
}

CueBatch CueReader::Rest(const Progress& progress) {
  if (cells_.plain()) return Next(SIZE_MAX);
  const size_t rows = count() - next_, size = cues_.width() / cells_.bits();
  RequireMemory(4.0 * rows * size, fmt::format("a batch of {} cues", rows));
  CueBatch rest{{rows, size}};
  for (size_t row = 0; row < rows; ++row) {
    if (row % 64 == 0) progress.Step("reading cues", row, rows);
    const CueBatch one = Next(1);
    std::ranges::copy(cells_.Read(one.cues.Row(0)), &rest.cues(row, 0));
    rest.names.insert(rest.names.end(), one.names.begin(), one.names.end());
  }
  return rest;
}

}  // namespace robam
