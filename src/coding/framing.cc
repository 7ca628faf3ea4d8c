#include "coding/framing.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "coding/sources.h"
#include "patterns/pictures.h"
#include "robam/limits.h"
#include "search/pattern_index.h"
#include "space/space.h"

namespace robam {
namespace {

Matrix<float> PixelsOf(const Source::Picture& picture) {
  Matrix<float> pixels(picture.shape[0], picture.shape[1]);
  picture.values.CopyAs(ElementType::Of<float>(), pixels.data());
  return pixels;
}

// Tells paper from ink in pictures whose sizes differ. Paper is what lies along their borders. But
// a tight crop may be mostly ink even there, and then its paper is what falls into more pieces.
class PaperVote {
 public:
  void Add(const Matrix<float>& pixels, Scale scale) {
    const double cut = scale.FromUnit(0), way = scale.levels.plus - scale.levels.minus;
    const auto sign = [&](size_t y, size_t x) { return (pixels(y, x) - cut) * way > 0 ? 1 : -1; };
    const size_t bottom = pixels.rows() - 1, right = pixels.cols() - 1;
    for (size_t y = 0; y <= bottom; ++y) border_ += sign(y, 0) + sign(y, right);
    for (size_t x = 0; x <= right; ++x) border_ += sign(0, x) + sign(bottom, x);
    length_ += 2 * (pixels.rows() + pixels.cols());
    // Pieces less holes are counted by corners: a lone pixel among four is one.
    pieces_ += sign(0, 0) + sign(0, right) + sign(bottom, 0) + sign(bottom, right);
    for (size_t y = 0; y < bottom; ++y) {
      for (size_t x = 0; x < right; ++x) {
        const int sum = sign(y, x) + sign(y, x + 1) + sign(y + 1, x) + sign(y + 1, x + 1);
        pieces_ -= std::abs(sum) == 2 ? sum : 0;
      }
    }
  }
  int paper() const { return (2 * std::abs(border_) > length_ ? border_ : pieces_) > 0 ? 1 : -1; }

 private:
  int64_t border_ = 0, length_ = 0;  // The sum of the signs along the borders, and their number.
  int64_t pieces_ = 0;               // Four times those of +1, less four times those of -1.
};

// The part of a picture round its stronger ink, with some paper to spare.
Matrix<float> WithoutWideMargins(const Matrix<float>& ink) {
  const auto [faintest, strongest] = std::ranges::minmax(ink.values());
  size_t top = ink.rows(), bottom = 0, left = ink.cols(), right = 0;
  for (size_t y = 0; y < ink.rows(); ++y) {
    for (size_t x = 0; x < ink.cols(); ++x) {
      if (2 * ink(y, x) < faintest + strongest) continue;
      top = std::min(top, y), bottom = y + 1;
      left = std::min(left, x), right = std::max(right, x + 1);
    }
  }
  const size_t spare = 1 + std::max(bottom - top, right - left) / 4;
  top -= std::min(top, spare), left -= std::min(left, spare);
  return Matrix<float>::From(ink.Rows(top, std::min(bottom + spare, ink.rows()) - top)
                                 .Columns(left, std::min(right + spare, ink.cols()) - left));
}

// Brings one picture at a time into the frame.
struct Framer {
  // The size that a picture has there.
  Shape SizeOf(const Shape& own) const {
    if (stretches) return frame;
    const double factor = std::min({1.0, 1.0 * frame[0] / own[0], 1.0 * frame[1] / own[1]});
    return {std::max<size_t>(1, std::lround(own[0] * factor)),
            std::max<size_t>(1, std::lround(own[1] * factor))};
  }

  Numbers operator()(size_t row) {
    const Source::Picture picture = read(row);
    if (picture.shape == frame) return picture.values;
    const Shape size = SizeOf(picture.shape);
    Matrix<float> pixels = PixelsOf(picture);
    if (size != picture.shape) pixels = Resized(pixels, size[0], size[1]);
    framed.resize(frame[0] * frame[1]);
    Centre<float>(pixels.values(), size, frame, scale.FromUnit(paper), framed);
    return Numbers::In(framed);
  }

  Original OriginalOf(size_t row) const {
    constexpr double kLongestSide = 256;  // Outlines see no finer than a fifth of it.
    const Source::Picture picture = read(row);
    if (picture.shape == frame) return {};
    const Shape size = SizeOf(picture.shape);
    Original original{.scale = std::sqrt(1.0 * picture.values.size / (size[0] * size[1]))};
    Matrix<float> ink = PixelsOf(picture);
    // An unknown pixel is paper.
    const float blank = scale.FromUnit(paper), gain = 255 / (scale.FromUnit(-paper) - blank);
    const float unknown = scale.is_identity() ? 0 : blank;
    for (float& value : ink.values()) {
      const float level = (value - blank) * gain + 0.5F;
      value = level > 0 && value != unknown ? std::min(level, 255.0F) : 0;
    }
    if (std::max(ink.rows(), ink.cols()) > kLongestSide) {
      ink = WithoutWideMargins(ink);
      original.pixel = std::max(1.0, std::max(ink.rows(), ink.cols()) / kLongestSide);
      ink = Resized(ink, std::ceil(ink.rows() / original.pixel),
                    std::ceil(ink.cols() / original.pixel));
    }
    original.ink = Matrix<uint8_t>::From(ink);
    return original;
  }

  std::function<Source::Picture(size_t)> read;
  Shape frame;
  Scale scale;
  bool stretches;
  int paper;
  std::vector<float> framed;
};

}  // namespace

bool TakesAnySize(const Pairs& pairs, Side side) {
  const Patterns& patterns = pairs.patterns(side);
  return SpaceOf(pairs, side).is_picture() ||
         (patterns.shape.size() == 2 && (patterns.coding.resized || patterns.coding.paper != 0));
}

Framed FramePictures(Source& values, const Encoder& encoder, Scale scale,
                     const Progress& progress) {
  if (!values.picture) return {};
  const EncoderOptions& options = encoder.options();
  const Patterns* stored = encoder.stored();
  const bool has_paper = values.medium != Coding::Medium::kVector;
  Framed framed{.resized = !options.size.empty() || (stored != nullptr && stored->coding.resized)};
  if (stored != nullptr && has_paper)
    framed.paper = IndexOf(*encoder.pairs(), encoder.side()).paper();

  // Files that are stretched need no frame, and say which is their ink.
  if (!options.cues && (!framed.resized || values.medium == Coding::Medium::kArray)) {
    Shape largest = values.shape;
    bool differ = false;
    PaperVote vote;
    for (size_t row = 0; row < values.rows; ++row) {
      progress.Step("measuring " + values.name, row, values.rows);
      const Source::Picture picture = values.picture(row);
      differ |= picture.shape != values.shape;
      largest = {std::max(largest[0], picture.shape[0]), std::max(largest[1], picture.shape[1])};
      vote.Add(PixelsOf(picture), scale);
    }
    if (differ && stored == nullptr) framed.paper = options.light_ink ? -1 : vote.paper();
    if (!framed.resized) {
      RequirePatternSize(largest, values.name);
      RequireMemory(values.rows / 4.0 * CappedSize(largest), "a frame for each of " + values.name);
      if (stored != nullptr && largest != values.shape) {
        values.warnings.push_back(
            fmt::format("the model's pictures grow from {} to {} to hold {}. Its certificate "
                        "covers cues of that size",
                        ShapeText(values.shape), ShapeText(largest), values.name));
      }
      values.shape = largest;
    }
  }
  const Framer framer{std::exchange(values.picture, nullptr), values.shape, scale, framed.resized,
                      framed.paper};
  values.numbers = framer;
  if (options.cues) values.original = [framer](size_t row) { return framer.OriginalOf(row); };
  return framed;
}

}  // namespace robam
