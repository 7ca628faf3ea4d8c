#include <algorithm>

#include "core/reject.h"
#include "io/dataset/coding.h"
#include "io/dataset/labels.h"
#include "io/dataset/pairing.h"
#include "io/dataset/side_reader.h"
#include "io/text.h"
#include "patterns/label_codes.h"
#include "robam/media/builtin.h"
#include "robam/media/pattern_files.h"

namespace robam {
namespace formats {
namespace {

// A vector of numbers, taken as one pattern.
SourcePointer AsOnePattern(SourcePointer source) {
  SourceInfo info = source->info();
  if (!info.shape.empty() || info.kind != SourceKind::kNumbers) return source;
  info.shape = {info.rows};
  info.rows = 1;
  RequirePatternSize(info.shape, info.name);
  std::vector<double> values(info.width());
  for (size_t k = 0; k < values.size(); ++k) source->Read(k, {&values[k], 1});
  return HoldRows(std::move(info), std::move(values));
}

class NumberLabels : public Source {
 public:
  explicit NumberLabels(SourcePointer numbers) : numbers_(std::move(numbers)) {
    info_ = numbers_->info();
    info_.kind = SourceKind::kLabels;
    info_.named = true;
  }
  void Read(size_t /*row*/, std::span<double> /*values*/) override {}
  std::string Name(size_t row) override { return LabelOfRow(*numbers_, row); }
  std::string Place(size_t row) override { return numbers_->Place(row); }

 private:
  SourcePointer numbers_;
};

// Whether the one number in each row is a label. Patterns of one bit make at most two pairs.
bool HoldsNumberLabels(Source& b, size_t a_rows, const Reading& reading) {
  const SourceInfo& info = b.info();
  if (info.kind != SourceKind::kNumbers || info.width() != 1 || info.folder) return false;
  if (reading.labels) return true;

  if (info.shape.empty()) return a_rows > 1;
  if (std::min(info.rows, reading.most_rows) > 2) return true;
  Survey survey;
  for (size_t row = 0; row < std::min(info.rows, reading.most_rows); ++row) {
    double value = 0;
    b.Read(row, {&value, 1});
    survey.Add({&value, 1});
  }
  return !reading.levels && survey.integers && !survey.trits() && survey.most != 255;
}

Patterns LabelPatterns(const std::vector<std::string>& labels, const SourceInfo& info) {
  const bool numbers = info.kind == SourceKind::kLabels;
  return {.bits = LabelCodes(labels),
          .coding = {.medium = Coding::Medium::kLabels, .dtype = numbers ? info.dtype : "str"},
          .source = info.name};
}

class PairsReader {
 public:
  PairsReader(const PatternSource& a, const Pairs* known, const Settings& settings,
              const Progress& progress)
      : progress_(progress) {
    const Options options("reading pairs", PairReadingOptions(), settings);
    readings_ = {ReadingOf(options, Side::kA), ReadingOf(options, Side::kB)};
    readings_.a.progress = readings_.b.progress = &progress;
    if (known != nullptr) {
      for (const Side side : kSides) readings_[side].known = known->patterns(side).coding;
      readings_.b.labels = readings_.b.known->medium == Coding::Medium::kLabels;
    }
    if (options.Has("pairs")) wanted_ = readings_.a.most_rows;
    a_ = AsOnePattern(OpenSource(a, readings_.a));
  }

  PairsRead WithItself() {
    Pairing pairing = PairWithItself(*a_, wanted_);
    SideReader a(*a_, pairing.rows.a, readings_.a, progress_);
    a.Report(nullptr, warnings_);
    return {Pairs(a.patterns(), a.patterns(), std::move(pairing.names)), warnings_};
  }

  PairsRead WithOwnNames() {
    Pairing pairing = PairWithItself(*a_, wanted_);
    if (pairing.names.empty()) {
      Reject(
          "{} gives its patterns no names. Use a folder, a table with a label column, or a file "
          "of labels as side B",
          a_->info().name);
    }
    if (a_->info().folder) {  // In a folder of subfolders, the subfolder is the label.
      for (std::string& name : pairing.names) name.resize(std::min(name.find('/'), name.size()));
    }
    return WithLabels(pairing.rows.a, std::move(pairing.names), a_->info());
  }

  PairsRead With(const PatternSource& source) {
    Reading reading = readings_.b;
    reading.partner_rows = a_->info().rows + a_->info().unread;
    // Partners by name may lie anywhere in the file.
    if (a_->info().named) reading.most_rows = Reading().most_rows;
    SourcePointer b = OpenSource(source, reading);
    if (a_->info().named && b->info().named && !b->info().folder && reading.by_name != false) {
      if (SourcePointer labels = KeyedLabels(*b, reading)) {
        const Pairing pairing = PairWithItself(*labels, wanted_);
        return WithLabels(pairing.rows.a, pairing.names, labels->info());
      }
    }
    if (b->info().kind == SourceKind::kLabels) b = WithoutKeys(std::move(b));
    b = HoldsNumberLabels(*b, a_->info().rows, reading)
            ? std::make_unique<NumberLabels>(std::move(b))
            : AsOnePattern(std::move(b));
    Pairing pairing = PairRows(*a_, *b, wanted_, reading);
    if (b->info().kind == SourceKind::kLabels) {
      const std::vector<std::string> all = ReadNames(*b, std::ranges::max(pairing.rows.b) + 1);
      std::vector<std::string> labels;
      labels.reserve(pairing.rows.b.size());
      for (const size_t row : pairing.rows.b) {
        if (all[row] == "?" && b->info().dtype != "str") {
          Reject("{}: the label is missing. Fill it in", b->Place(row));
        }
        labels.push_back(all[row]);
      }
      return WithLabels(pairing.rows.a, std::move(labels), b->info());
    }
    SideReader a_side(*a_, pairing.rows.a, readings_.a, progress_);
    SideReader b_side(*b, pairing.rows.b, readings_.b, progress_);
    a_side.Report(&b_side.patterns().bits, warnings_);
    b_side.Report(&a_side.patterns().bits, warnings_);
    return {
        Pairs(std::move(a_side.patterns()), std::move(b_side.patterns()), std::move(pairing.names)),
        warnings_};
  }

 private:
  // Lines of "file,label" read as a list of labels, or as a table if the labels are numbers.
  SourcePointer KeyedLabels(Source& b, const Reading& reading) {
    if (b.info().kind == SourceKind::kLabels) return LabelsByKey(*a_, b, wanted_);
    if (b.info().width() != 1 || b.info().kind != SourceKind::kNumbers) return nullptr;
    if (!a_->info().folder && !HoldsNumberLabels(b, a_->info().rows, reading)) return nullptr;
    std::vector<std::string> lines;
    for (size_t row = 0; row < b.info().rows; ++row) {
      lines.push_back(b.Name(row) + '\t' + LabelOfRow(b, row));
    }
    SourceInfo info = b.info();
    info.kind = SourceKind::kLabels;
    return LabelsByKey(*a_, *HoldRows(std::move(info), {}, std::move(lines)), wanted_);
  }

  PairsRead WithLabels(const std::vector<size_t>& rows, std::vector<std::string> labels,
                       const SourceInfo& label_source) {
    SideReader a(*a_, rows, readings_.a, progress_);
    Patterns b = LabelPatterns(labels, label_source);
    a.Report(&b.bits, warnings_);
    return {Pairs(std::move(a.patterns()), std::move(b), std::move(labels)), warnings_};
  }

  const Progress& progress_;
  PerSide<Reading> readings_;
  std::optional<size_t> wanted_;
  SourcePointer a_;
  std::vector<std::string> warnings_;
};

PairsRead ReadPairsFor(const Pairs* known, const PatternSource& a,
                       const std::optional<PatternSource>& b, const Settings& settings,
                       const Progress& progress) {
  const auto is_word = [](const PatternSource& source, std::string_view word) {
    return !source.contents && source.name == word && (word == "-" || !IsPath(source.name));
  };
  if (is_word(a, "-") && b && is_word(*b, "-")) {
    Reject("standard input can feed only one side. Give a file for the other");
  }
  PairsReader reader(a, known, settings, progress);
  if (b) return is_word(*b, "names") ? reader.WithOwnNames() : reader.With(*b);
  const bool builtin = std::ranges::any_of(
      ListBuiltinPairs(), [&](const BuiltinPairs& pairs) { return is_word(a, pairs.name); });
  return builtin ? reader.With(a) : reader.WithItself();
}

}  // namespace
}  // namespace formats

PairsRead ReadPairs(const PatternSource& a, const std::optional<PatternSource>& b,
                    const Settings& settings, const Progress& progress) {
  return formats::ReadPairsFor(nullptr, a, b, settings, progress);
}

PairsRead ReadMorePairs(const Pairs& known, const PatternSource& a,
                        const std::optional<PatternSource>& b, const Settings& settings,
                        const Progress& progress) {
  return formats::ReadPairsFor(&known, a, b, settings, progress);
}

}  // namespace robam
