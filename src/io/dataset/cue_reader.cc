#include <algorithm>

#include "coding/labels.h"
#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "io/dataset/pairing.h"
#include "io/open.h"
#include "robam/limits.h"

namespace robam {
namespace {

bool IsStoredText(const std::string& text, const io::ReadOptions& options) {
  if (!options.Requires(Coding::Medium::kText)) return false;
  const Source stored = options.encoder().Decode(StoredStates(*options.stored()));
  for (size_t pair = 0; pair < stored.rows; ++pair) {
    if (stored.text(pair) == text) return true;
  }
  return false;
}

Source OpenCueValues(const PatternSource& given, const io::ReadOptions& options) {
  // A label or a text may look like a list, or like the name of a file.
  const bool typed = given.is_only_a_name();
  if (typed && (options.Expects(Coding::Medium::kLabels)
                    ? LabelFinder(*options.model)(given.name).has_value()
                    : IsStoredText(given.name, options))) {
    return SourceOf(std::vector{given.name}, given.name);
  }
  return io::OpenSource(given, options);
}

// The same rows in the order of `rows`. They are held, since a file is quick only in its own order.
Source InOrder(Source cues, std::vector<size_t> rows) {
  if (std::ranges::is_sorted(rows)) return cues;
  RequireMemory(4.0 * cues.rows * cues.width(), "pairing " + cues.name + " by name");
  const auto held = std::make_shared<std::vector<std::vector<float>>>();
  for (size_t row = 0; row < cues.rows; ++row) {
    const Numbers cue = cues.numbers(row);
    cue.CopyAs(ElementType::Of<float>(), held->emplace_back(cue.size).data());
  }
  Source all = cues;
  all.numbers = [held](size_t row) { return Numbers::In((*held)[row]); };
  all.names = nullptr;  // They are those of side A.
  return SelectRows(all, std::move(rows));
}

// An answer that the model lacks marks a cue that was never stored.
void BlankForeignLabels(Source& labels, const Pairs& pairs) {
  const LabelFinder find(pairs);
  std::vector<std::string> texts(labels.rows);
  size_t foreign = 0;
  for (size_t row = 0; row < labels.rows; ++row) {
    texts[row] = labels.text(row);
    if (texts[row].empty() || texts[row] == "?" || find(texts[row])) continue;
    if (foreign++ == 0) {
      labels.warnings.push_back(
          fmt::format("{}: the model has no label {}, so such cues count as never stored",
                      labels.Place(row), Quoted(texts[row])));
    }
    texts[row] = "?";
  }
  labels.text = SourceOf(std::move(texts), "").text;
}

// Opens side B to go with the cues `a`, as training would. Sets `rows` if names decide the pairs.
Source OpenPartners(const Source& a, const PatternSource& given, io::ReadOptions options,
                    std::optional<bool> by_name, bool answers, std::vector<size_t>& rows) {
  if (a.names) options.is_partner = io::NameTest(a);
  const bool label_side = options.stored()->coding.medium == Coding::Medium::kLabels;
  const bool own_names =
      label_side && !given.values && given.name == "names" && a.names && !io::IsPath(given.name);
  Source b = own_names ? SourceOf(io::LabelsFromNames(a), a.name) : OpenCueValues(given, options);
  if (label_side) {
    options.values.cues = false;
    options.values.partners = a.rows;
  }
  // One code of a label may come as a vector.
  if (label_side && !b.text && b.rows != a.rows) return b;
  options.encoder().Arrange(b);
  if (by_name || (a.names && b.names)) rows = io::PartnerRows(a, b, std::nullopt, by_name);
  if (label_side && !b.numbers) {
    if (answers) BlankForeignLabels(b, *options.model);
    b.arranged = false;
  }
  return b;
}

}  // namespace

PerSide<std::optional<CueReader>> OpenCues(const PerSide<std::optional<PatternSource>>& sources,
                                           const Pairs& pairs, const Settings& settings,
                                           const Progress& progress, std::optional<Side> answers) {
  const Options given("reading cues", CueReadingOptions(), settings);
  std::optional<bool> by_name;
  if (given.Has("pair-by")) by_name = given.Text("pair-by") == "name";
  if (by_name && !(sources.a && sources.b))
    Reject("--pair-by needs cues for both sides. Leave it out");
  PerSide<io::ReadOptions> options;
  PerSide<std::optional<CueReader>> readers;
  PerSide<const Source*> opened{};
  for (const Side side : kSides) {
    options[side] = io::ReadOptionsOf(given, side);
    if (!sources[side]) continue;
    options[side].model = pairs;
    options[side].values.cues = true;
    options[side].progress = progress;
    options[side].alone = !sources[Opposite(side)];
    if (options[side].alone) options[side].values.shared.erase("size");
    std::vector<size_t> rows;
    Source values = opened.a != nullptr ? OpenPartners(*opened.a, *sources.b, options.b, by_name,
                                                       answers == Side::kB, rows)
                                        : OpenCueValues(*sources[side], options[side]);
    readers[side] =
        CueReader(InOrder(options[side].encoder().CellCues(values, progress), rows), {pairs, side});
    opened[side] = &readers[side]->cues_;
  }
  io::RequireOptionsUsed(options, opened);
  if (opened.a != nullptr && opened.b != nullptr && opened.a->rows != opened.b->rows) {
    Reject("{} holds {} cue{} but {} holds {}. Give the same number for each side", opened.a->name,
           opened.a->rows, opened.a->rows == 1 ? "" : "s", opened.b->name, opened.b->rows);
  }
  return readers;
}

CueReader::CueReader(PatternSource source, const Pairs& pairs, Side side, const Settings& settings,
                     const Progress& progress) {
  PerSide<std::optional<PatternSource>> sources;
  sources[side] = std::move(source);
  *this = std::move(OpenCues(sources, pairs, settings, progress, std::nullopt)[side]).value();
}

std::vector<std::string> CueReader::PassOver(size_t rows) {
  std::vector<std::string> names;
  for (size_t row = next_; cues_.names && row < next_ + rows; ++row)
    RequireLabel(names.emplace_back(cues_.names(row)), cues_, row);
  next_ += rows;
  return names;
}

CueBatch CueReader::Next(size_t most) {
  auto [cues, names] = NextCompactly(most);
  Matrix<float> room;
  const MatrixView<const float> bits = cues.Floats(room);
  return {room.empty() ? Matrix<float>::From(bits) : std::move(room), std::move(names)};
}

CompactCueBatch CueReader::NextCompactly(size_t most, const Progress& progress) {
  const size_t rows = std::min(most, count() - next_);
  return {CueSet(cues_, cells_, next_, rows, progress), PassOver(rows)};
}

}  // namespace robam
