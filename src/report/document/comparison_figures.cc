// What each method recalls from the first few cues.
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

// Text is drawn as its code, a character a line, above its own words.
PictureGrid::Row PictureRow(const Pairs& pairs, std::string name, Side side,
                            const Matrix<float>& bits, const Matrix<int8_t>& truth = {}) {
  const Patterns& patterns = pairs.patterns(side);
  const Cells cells(patterns.coding);
  const bool colour = ColourChannels(patterns.shape) > 0;  // Which leaves no colour for marks.
  if (cells.plain() && !colour) return {std::move(name), patterns.shape, bits, truth};
  PictureGrid::Row row{std::move(name), patterns.shape, bits};
  for (size_t k = 0; k < bits.rows(); ++k) {
    if (const auto text = TextOfState(pairs, side, Numbers::In(bits.Row(k))))
      row.notes.push_back(*text);
  }
  if (!row.notes.empty()) {
    row.shape.push_back(cells.bits());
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
  const float ink = patterns.coding.plus > patterns.coding.minus ? -1 : 1;
  for (float& level : row.values.values()) level = ink * (2 * level / cells.bits() - 1);
  return row;
}

Report::Figure ScenePictures(const Pairs& pairs, const std::vector<Example>& examples,
                             const std::string& caption) {
  const Example& first = examples.front();
  const Side near = first.from, far = Opposite(near);
  const auto truth = Matrix<int8_t>::From(pairs.bits(far).Rows(0, first.cues.rows()));
  PictureGrid grid{fmt::format("{} from {}, {}", first.attack, SideName(first.from),
                               Counted(first.pairs, "pair"))};
  for (size_t pair = 0; pair < truth.rows(); ++pair) grid.labels.push_back(pairs.Label(pair));
  // Attacks that follow a gradient give each method its own cues.
  const bool shared = std::ranges::all_of(
      examples, [&](const Example& example) { return example.cues == first.cues; });
  if (shared) grid.rows.push_back(PictureRow(pairs, "cue", near, first.cues));
  for (const Example& example : examples) {
    if (!shared) grid.rows.push_back(PictureRow(pairs, "cue", near, example.cues));
    grid.rows.push_back(
        PictureRow(pairs, example.name, far, Matrix<float>::From(example.recalled), truth));
  }
  grid.rows.push_back(PictureRow(pairs, "stored", far, Matrix<float>::From(truth)));
  return {"recall " + grid.title,
          caption +
              "The first pairs, in the first seed: what each method recalls "
              "from the cue above it. Values beyond -1 and +1 are drawn as those.",
          PictureGridSvg(grid)};
}

}  // namespace

std::vector<Report::Block> ExamplePictures(const Comparison& comparison,
                                           const std::map<std::string, std::string>& captions) {
  const auto scene = [](const Example& e) { return std::tuple(e.pairs, e.attack, e.from); };
  return Mapped<Report::Block>(Grouped(comparison.examples, scene), [&](const auto& examples) {
    const auto caption = captions.find(examples.front().attack);
    return ScenePictures(comparison.pairs, examples,
                         caption == captions.end() ? "" : caption->second + " in the paper. ");
  });
}

}  // namespace robam::report
