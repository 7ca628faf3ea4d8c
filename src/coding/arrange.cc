// Encoder::Arrange: puts columns in their order, unpacks the coding, and makes each row a pattern.
#include <algorithm>
#include <set>
#include <unordered_map>

#include "coding/codec.h"
#include "coding/framing.h"
#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"

namespace robam {
namespace {

// A vector may have a heading for each value, as the row of a data frame does.
void MakeOneRow(Source& vector) {
  std::vector<std::string> headings = std::move(vector.columns);
  vector = Reshaped(vector, {vector.rows});
  vector.columns = std::move(headings);
}

void TakeGivenColumns(Source& values, const EncoderOptions& options) {
  // A table has taken them already, since the others may hold anything.
  if (options.columns.empty() || values.options_used.contains("columns")) return;
  if (!values.numbers || values.shape.size() != 1) return;
  values = SelectColumns(
      values, ColumnsNamed(options.columns, values.width(), values.columns, values.name));
  values.options_used.emplace("columns");
}

// Headings that count the columns from 0 or 1 are not kept, but they may come back shuffled.
std::vector<std::string> CountingHeadings(const std::vector<std::string>& given) {
  std::vector<std::string> counting;
  const size_t first = std::ranges::count(given, "0") == 0;
  for (size_t k = 0; k < given.size(); ++k) counting.push_back(std::to_string(first + k));
  const std::set<std::string> all(given.begin(), given.end());
  if (all != std::set(counting.begin(), counting.end())) counting.clear();
  return counting;
}

void MatchHeadings(Source& values, const Coding& coding) {
  if (values.columns.empty() || !values.numbers || coding.medium == Coding::Medium::kLabels) return;
  const std::vector<std::string> wanted =
      coding.columns.empty() ? CountingHeadings(values.columns) : coding.columns;
  if (wanted.empty() || values.columns == wanted) return;
  if (values.shape.empty()) MakeOneRow(values);
  std::unordered_multimap<std::string, size_t> left;
  for (size_t k = 0; k < values.columns.size(); ++k) left.emplace(HeadingKey(values.columns[k]), k);
  std::vector<size_t> order;
  std::string faults;
  for (const std::string& heading : wanted) {
    const auto [first, end] = left.equal_range(HeadingKey(heading));
    auto found = std::find_if(first, end,
                              [&](const auto& at) { return values.columns[at.second] == heading; });
    if (found == end) found = first;
    if (found != end) order.push_back(left.extract(found).mapped());
    if (found == end && faults.empty()) faults = "lacks the model's column " + Quoted(heading);
  }
  if (!left.empty()) {
    const size_t foreign =
        std::ranges::min_element(left, {}, [](const auto& at) { return at.second; })->second;
    faults += fmt::format("{}has a column {} that the model does not",
                          faults.empty() ? "" : ", and ", Quoted(values.columns[foreign]));
  }
  if (!faults.empty()) {
    Reject("{} {}. Use the headings of the training data, or none to count by position",
           values.name, faults);
  }
  values = SelectColumns(values, std::move(order));
}

Shape WithoutSingleAxes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// From here on each row is a picture, which FramePictures() will bring to this shape.
void TakeAsPictures(Source& values, Shape shape) {
  if (!values.picture) {
    values.picture = [read = values.numbers, own = Squeezed(values.shape)](size_t row) {
      return Source::Picture{read(row), own};
    };
  }
  values.numbers = [read = values.picture](size_t row) { return read(row).values; };
  values.shape = std::move(shape);
}

// Packed bits and marks are no pictures to resize, however they are laid out.
bool MayBePictures(const Source& values) {
  return values.medium == Coding::Medium::kArray && !values.bits;
}

// Patterns lie one after another within a row, or a row at a time one below another.
void CutToSize(Source& values, const EncoderOptions& options) {
  const Shape& size = options.size;
  if (size.empty()) return;
  const Shape given = Squeezed(values.shape);
  if (values.picture || (MayBePictures(values) && given.size() == 2 && given != size &&
                         WithoutSingleAxes(given) == given && !options.shared.contains("size"))) {
    values.options_used.emplace("size");
    return TakeAsPictures(values, size);
  }
  const Shape shape = size[0] == 1 ? Shape{size[1]} : size;
  const size_t width = values.width(), wanted = CappedSize(size);
  const bool within = width % wanted == 0 && (!values.folder || width == wanted);
  const bool below = !values.folder && (width == size[1] || width == 1) &&
                     (values.rows + values.unread) * width % wanted == 0;
  // The leading zeros of a wide word must not become blank patterns.
  const bool hex = values.medium == Coding::Medium::kHex && width != wanted;
  if (!hex && (WithoutSingleAxes(given).size() < 2 ? within || below : given == shape)) {
    values = Reshaped(values, shape);
    values.options_used.emplace("size");
  } else if (!options.shared.contains("size")) {
    if (hex) {
      Reject(
          "{} has {} bits on a line, but --size {} has {}, and hex is one pattern a line. Write "
          "each as {}",
          values.name, width, ShapeText(size), wanted,
          wanted % 4 == 0 ? fmt::format("{} hex digits", wanted / 4) : "a string of bits");
    }
    Reject("{} holds {} rows of {} values, which --size {} does not divide into patterns. {}",
           values.name, values.rows, ShapeText(given.empty() ? Shape{1} : given), ShapeText(size),
           values.rows == wanted ? "It looks transposed: put one pattern in each row"
           : given.size() > 1    ? "Only pictures are resized"
                                 : "Put whole patterns, or one of their rows, on each line");
  }
}

// A flat side takes any shape of its size, and flat values fit any side of their size.
bool FitsSide(const Shape& given, const Shape& side) {
  const Shape given_axes = WithoutSingleAxes(given), side_axes = WithoutSingleAxes(side);
  return CappedSize(given) == CappedSize(side) &&
         (given_axes.size() < 2 || side_axes.size() < 2 || given_axes == side_axes);
}

std::string SizeText(const Shape& shape, const Encoder& encoder) {
  const size_t size = CappedSize(shape);
  const std::string_view cell = Cells(encoder.stored()->coding).name();
  if (shape.size() < 2) return fmt::format("{} {}{}", size, cell, size == 1 ? "" : "s");
  return fmt::format("{} ({} {}s)", ShapeText(shape), size, cell);
}

// Whether numbers that do not fit the side are pictures of another size, or the lines of one, and
// not a likelier slip: transposed, packed, stacked, flat, or meant for the other side.
bool ArePicturesOfAnotherSize(const Source& values, const Encoder& encoder) {
  if (!MayBePictures(values) || !TakesAnySize(*encoder.pairs(), encoder.side())) return false;
  const Patterns& stored = *encoder.stored();
  const bool sizes_differ = stored.coding.resized || stored.coding.paper != 0;
  if (!encoder.options().size.empty() || !(encoder.options().cues || sizes_differ)) return false;
  const size_t pixels = CappedSize(stored.shape), width = values.width();
  Shape own = Squeezed(values.shape);
  if (own.size() == 1) {
    if (values.place || values.rows == 1 || 2 * width >= pixels) return false;
    own = {values.rows, width};
    if (!sizes_differ && (values.rows == pixels || width == (pixels + 7) / 8 ||
                          (width == stored.shape[1] && values.rows % stored.shape[0] == 0)))
      return false;
  }
  const Shape &other = encoder.pairs()->patterns(Opposite(encoder.side())).shape,
              transposed = {stored.shape[1], stored.shape[0]};
  return own.size() == 2 && (sizes_differ || (own != other && own != transposed));
}

// Each row is one pattern of the stored side, or all the rows together are.
void FitToSide(Source& values, const Encoder& encoder) {
  const Shape& shape = encoder.stored()->shape;
  if (FitsSide(values.shape, shape)) return;
  Shape whole = values.shape;
  whole.insert(whole.begin(), values.rows);
  // Rows join only in the side's own shape: a flat side must not swallow cues that are too short.
  const bool loose = values.medium != Coding::Medium::kPicture && !values.folder && !values.picture;
  const Shape axes = WithoutSingleAxes(whole);
  if (loose && (axes.size() < 2 ? FitsSide(whole, shape) : axes == WithoutSingleAxes(shape))) {
    values = Reshaped(values, shape);
    return;
  }

  if (ArePicturesOfAnotherSize(values, encoder)) {
    if (values.shape.size() == 1) values = Reshaped(values, whole);
    return TakeAsPictures(values, shape);
  }

  const size_t bits = CappedSize(shape);
  const Side far = Opposite(encoder.side());
  const Shape found = values.shape.empty() ? whole : Squeezed(values.shape);
  const Shape& other = encoder.pairs()->patterns(far).shape;
  const std::string_view what = encoder.options().cues ? "cues" : "patterns";
  std::string holds = fmt::format("{} of {}", what, SizeText(found, encoder));
  std::string remedy = fmt::format("Give {} of that size", what);
  if (loose && values.shape.size() == 1 && values.rows == bits) {
    holds = fmt::format("{} rows of {} values", values.rows, values.width());
    remedy = "It looks transposed: put each in a row";
  } else if (encoder.options().cues && (FitsSide(found, other) || (loose && whole == other))) {
    remedy = Message("That is the size of side {}: give it as --{}", SideName(far),
                     Lower(SideName(far)));
  } else if (CappedSize(found) == bits) {
    remedy = "Transpose or reshape them";
  } else if (shape.size() == 2 && (values.medium == Coding::Medium::kPicture ||
                                   found == Shape{shape[1]} || CappedSize(found) % bits == 0)) {
    remedy += Message(", or --size {}", ShapeText(shape));
  } else if (values.dtype.ends_with("int64") ? bits % 64 == 0 && values.width() == bits / 64
                                             : CappedSize(found) == (bits + 7) / 8) {
    remedy += Message(", or --coding packed if they are packed");
  } else if (values.width() == bits + 1) {
    remedy += Message(", or --label-column first or last if one column of a table holds labels");
  } else if (values.shape.size() == 1 && values.rows > 1 && !values.place &&
             TakesAnySize(*encoder.pairs(), encoder.side())) {
    remedy += fmt::format(", or the shape 1x{} if this is one picture", ShapeText(whole));
  }
  Reject("{} holds {}, but side {} of the model has {}. {}", values.name, holds,
         SideName(encoder.side()), SizeText(shape, encoder), remedy);
}

}  // namespace

void Encoder::Arrange(Source& values) const {
  if (values.arranged) return;
  TakeGivenColumns(values, options_);
  if (pairs_) MatchHeadings(values, stored()->coding);
  const Codec& codec = ChooseCodec(values, *this);
  values = codec.unpack(values, *this);
  values.arranged = true;
  if (!values.numbers || values.bits || values.symbols) values.picture = nullptr;
  if (!values.numbers || values.medium == Coding::Medium::kText) return;
  if (values.medium == Coding::Medium::kLabels) values.medium = Coding::Medium::kArray;
  if (values.picture && options_.size.empty()) {
    if (pairs_ ? TakesAnySize(*pairs_, side_) : values.medium != Coding::Medium::kVector)
      return TakeAsPictures(values, pairs_ ? stored()->shape : values.shape);
    values.picture = nullptr;
  }
  CutToSize(values, options_);
  if (pairs_) {
    FitToSide(values, *this);
  } else if (values.shape.empty()) {
    MakeOneRow(values);
  }
}

}  // namespace robam
