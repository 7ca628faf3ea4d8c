#include <algorithm>
#include <unordered_map>

#include "core/reject.h"
#include "io/dataset/coding.h"
#include "io/dataset/labels.h"
#include "io/pictures/picture.h"
#include "io/tables/cells.h"
#include "io/text.h"
#include "robam/limits.h"
#include "robam/media/pattern_files.h"

namespace robam {
namespace formats {
namespace {

Shape WithoutSingleAxes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// A flat side takes any shape of its size, and a flat cue fits any side of its size.
bool FitsSide(const Shape& cue, const Shape& side) {
  const Shape cue_axes = WithoutSingleAxes(cue), side_axes = WithoutSingleAxes(side);
  return CappedSize(cue) == CappedSize(side) &&
         (cue_axes.size() < 2 || side_axes.size() < 2 || cue_axes == side_axes);
}

std::string SizeText(const Shape& shape) {
  if (shape.size() < 2)
    return fmt::format("{} bit{}", CappedSize(shape), CappedSize(shape) == 1 ? "" : "s");
  return fmt::format("{} ({} bits)", ShapeText(shape), CappedSize(shape));
}

Shape SideShape(const Pairs& pairs, Side side) {
  const Shape& shape = pairs.patterns(side).shape;
  return shape.empty() ? Shape{pairs.width(side)} : shape;
}

// 1 if each row is a cue, or all the rows if together they are one.
size_t RowsPerCue(const SourceInfo& info, const Pairs& pairs, Side side) {
  const Shape shape = SideShape(pairs, side);
  if (FitsSide(info.shape, shape)) return 1;
  Shape whole = info.shape;
  whole.insert(whole.begin(), info.rows);
  // Rows make one cue only in the side's own shape: a flat side must not swallow cues too short.
  const bool loose = info.kind != SourceKind::kPictures && !info.folder;
  const bool vector = WithoutSingleAxes(whole).size() < 2 && FitsSide(whole, shape);
  if (loose && (vector || WithoutSingleAxes(whole) == WithoutSingleAxes(shape))) return info.rows;

  const Shape found = info.shape.empty() ? whole : Squeezed(info.shape);
  const std::string has =
      fmt::format("side {} of the model has {}", SideName(side), SizeText(shape));
  if (loose && info.shape.size() == 1 && info.rows == pairs.width(side)) {
    Reject("{} holds {} rows of {} values, but {}. It looks transposed: put one cue in each row",
           info.name, info.rows, info.width(), has);
  }
  const Shape other = SideShape(pairs, Opposite(side));
  std::string remedy = "Give cues of that size";
  if (FitsSide(found, other) || (loose && whole == other)) {
    remedy = fmt::format("That is the size of side {}: give it as --{}", SideName(Opposite(side)),
                         Lower(SideName(Opposite(side))));
  } else if (CappedSize(found) == pairs.width(side)) {
    remedy = "Transpose or reshape the cues";
  } else if (info.kind == SourceKind::kPictures && shape.size() == 2) {
    remedy = "Resize the picture, or give --size " + ShapeText(shape);
  } else if (info.kind == SourceKind::kNumbers && info.width() == pairs.width(side) + 1) {
    remedy += ", or --label-column first or last if one column of a table holds labels";
  }
  Reject("{} holds cues of {}, but {}. {}", info.name, SizeText(found), has, remedy);
}

// In a picture that is otherwise black and white, the middle grey marks unknown bits.
void BlankUnknownGrey(std::span<double> greys) {
  const auto middle = [](double grey) { return grey == kUnknownGrey || grey == kUnknownGrey - 1; };
  if (std::ranges::all_of(greys, [&](double v) { return v == 0 || v == 255 || middle(v); })) {
    std::ranges::replace_if(greys, middle, std::nan(""));
  }
}

}  // namespace
}  // namespace formats

struct CueReader::State {
  State(const PatternSource& given, const Pairs& model_pairs, Side cue_side,
        formats::Reading reading, const Progress& progress)
      : pairs(model_pairs), side(cue_side) {
    reading.progress = &progress;
    const Coding& coding = pairs.patterns(side).coding;
    reading.expected = formats::SideShape(pairs, side);
    if (coding.medium == Coding::Medium::kPicture && !reading.light_ink) {
      reading.light_ink = coding.plus > coding.minus;
    }
    if (coding.medium == Coding::Medium::kLabels) {
      OpenForLabels(given, reading);
      if (labels) return;
    } else {
      reading.labels = false;
      source = formats::OpenSource(given, reading);
    }
    const formats::SourceInfo& info = source->info();
    if (info.kind == formats::SourceKind::kLabels) {
      Reject(
          "{}: {} is text, but side {} of the model holds patterns. Give numbers, bit strings or "
          "rows of # and .",
          source->Place(0), formats::Quoted(source->Name(0)), SideName(side));
    }
    rows_per_cue = formats::RowsPerCue(info, pairs, side);
    count = info.rows / rows_per_cue;
    values.resize(pairs.width(side));
    formats::Survey survey;
    for (size_t cue = 0; info.kind == formats::SourceKind::kNumbers && cue < count; ++cue) {
      if (cue % 256 == 0) progress.Step("checking " + info.name, cue, count);
      ReadValues(cue);
      survey.Add(values);
    }
    scale = formats::CueScale(info, survey, reading, coding);
    for (const double extreme : {survey.least, survey.most}) {
      if (survey.empty() || std::abs(scale.ToUnit(extreme)) <= kMaxCueValue) continue;
      Reject(
          "{} holds the value {:g}, over the limit of {:g} on the scale of -1..+1. Scale it down",
          info.name, extreme, kMaxCueValue);
    }
  }

  // A label side takes labels, typed or listed, and also cues as wide as its codes.
  void OpenForLabels(const PatternSource& given, formats::Reading reading) {
    const std::string& text = given.name;
    std::unordered_map<std::string, size_t> printed_labels;  // With control characters escaped.
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      if (pairs.group(pair) != pair) continue;
      pairs_by_label.emplace(pairs.Label(pair), pair);
      printed_labels.emplace(Printable(pairs.Label(pair)), pair);
      // A first line that is one of the labels is no heading.
      if (!reading.header && formats::HeadingOf(pairs.Label(pair)) != formats::Heading::kOther) {
        reading.header = false;
      }
    }
    pairs_by_label.merge(printed_labels);
    if (given.contents) {
      source = formats::OpenSource(given, reading);
    } else if (pairs_by_label.contains(text)) {
      source = formats::HoldRows({.kind = formats::SourceKind::kLabels, .rows = 1}, {}, {text});
    } else {
      const std::string_view first = SplitTrimmed(text, ',').front();
      reading.labels = !formats::IsBitString(first) || first.size() != pairs.width(side);
      source = formats::OpenSource(text, reading);
    }
    const formats::SourceInfo& info = source->info();
    labels = info.kind == formats::SourceKind::kLabels ||
             (info.kind == formats::SourceKind::kNumbers && info.width() == 1 &&
              (info.rows != pairs.width(side) || !HoldsSigns()));
    count = info.rows;
  }

  // Whether a vector as long as a code is one, and not so many labels.
  bool HoldsSigns() {
    for (size_t row = 0; row < source->info().rows; ++row) {
      double value = 0;
      source->Read(row, {&value, 1});
      if (value < 0 && !pairs_by_label.contains(fmt::format("{}", value))) return true;
    }
    return false;
  }

  void ReadValues(size_t cue) {
    const size_t width = values.size() / rows_per_cue;
    for (size_t k = 0; k < rows_per_cue; ++k) {
      formats::ReadFinite(*source, cue * rows_per_cue + k,
                          std::span(values).subspan(k * width, width));
    }
  }

  void ReadCue(size_t cue, std::span<float> out) {
    ReadValues(cue);
    if (source->info().kind == formats::SourceKind::kPictures) formats::BlankUnknownGrey(values);
    std::ranges::transform(values, out.begin(), [&](double value) {
      return std::isnan(value) ? 0.0F : static_cast<float>(scale.ToUnit(value));
    });
  }

  std::string ReadLabel(size_t cue, std::span<float> out) {
    std::string label = formats::LabelOfRow(*source, cue);
    if (const auto found = pairs_by_label.find(label); found != pairs_by_label.end()) {
      std::ranges::copy(pairs.bits(side).Row(found->second), out.begin());
    } else if (label != "?") {
      Reject("{}: the model has no label {}. Give one such as {}", source->Place(cue),
             formats::Quoted(label), formats::Quoted(pairs.Label(0)));
    }
    return label;
  }

  Pairs pairs;
  Side side;
  formats::SourcePointer source;
  formats::Scale scale;
  bool labels = false;
  std::unordered_map<std::string, size_t> pairs_by_label;
  size_t rows_per_cue = 1, count = 0, next = 0;
  std::vector<double> values;
};

CueReader::CueReader(const PatternSource& source, const Pairs& pairs, Side side,
                     const Settings& settings, const Progress& progress)
    : state_(std::make_unique<State>(
          source, pairs, side,
          formats::ReadingOf(Options("reading cues", CueReadingOptions(), settings), side),
          progress)) {}

CueReader::~CueReader() = default;

size_t CueReader::count() const { return state_->count; }

CueBatch CueReader::Next(size_t most) {
  State& state = *state_;
  const size_t rows = std::min(most, state.count - state.next),
               width = state.pairs.width(state.side);
  if (const double bytes = 4.0 * rows * width; bytes > 1e8) {
    RequireMemory(bytes, fmt::format("a batch of {} cues of {} bits", rows, width));
  }
  CueBatch batch{.cues = {rows, width}};
  for (size_t row = 0; row < rows; ++row, ++state.next) {
    if (state.labels) {
      batch.names.push_back(state.ReadLabel(state.next, batch.cues.Row(row)));
      continue;
    }
    state.ReadCue(state.next, batch.cues.Row(row));
    if (!state.source->info().named || state.rows_per_cue > 1) continue;
    formats::RequireLabel(batch.names.emplace_back(state.source->Name(state.next)), *state.source,
                          state.next);
  }
  return batch;
}

}  // namespace robam
