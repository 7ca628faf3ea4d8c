#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include "core/reject.h"
#include "io/arrays/number_files.h"
#include "io/dataset/coding.h"
#include "io/pictures/picture.h"
#include "io/pictures/result_folder.h"
#include "io/staged_folder.h"
#include "io/tables/cells.h"
#include "robam/media/pattern_files.h"

namespace robam {
namespace formats {

enum class OutputFormat { kNpy, kCsv, kTsv, kText, kPng, kPgm, kPbm, kFolder };

namespace {

namespace fs = std::filesystem;

OutputFormat OutputFormatOf(const fs::path& path) {
  constexpr std::string_view kExtensions[] = {".npy", ".csv", ".tsv", ".txt",
                                              ".png", ".pgm", ".pbm"};
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return OutputFormat::kFolder;
  const std::string extension = Lower(path.extension().string());
  if (const auto* found = std::ranges::find(kExtensions, extension);
      found != std::end(kExtensions)) {
    return static_cast<OutputFormat>(found - kExtensions);
  }
  if (fs::is_other(path, ignored)) return OutputFormat::kText;  // A pipe or a terminal.
  if (extension.empty() && !path.empty() && path != "-" && !fs::exists(path, ignored)) {
    return OutputFormat::kFolder;
  }
  Reject(
      "cannot tell what to write to {}. End the name in .npy, .csv, .tsv, .txt, .png, .pgm or "
      ".pbm, or name a folder",
      Quoted(path.string()));
}

// Writes values on the scale of -1..+1, with 0 for unknown, in the coding of one side.
template <typename RowAt>
void PutCoded(BufferedFile& file, OutputFormat format, const Patterns& side, size_t count,
              const RowAt& row_at) {
  const Scale scale = ScaleOf(side.coding);
  const bool bipolar = scale.levels == kBipolar && scale.threshold == 0;
  NumberRows rows{.axes = side.shape.empty() ? Shape{side.bits.cols()} : side.shape};
  rows.axes.insert(rows.axes.begin(), count);
  rows.fill = [&](size_t row, std::span<double> values) {
    std::ranges::transform(row_at(row), values.begin(), [&](double unit) {
      const bool unknown = unit == 0 || std::isnan(unit);
      return !unknown ? scale.FromUnit(unit) : bipolar ? 0 : std::nan("");
    });
  };

  // The type of the training data, or else the narrowest float that holds every value.
  std::vector<ElementType> types = {{'f', 8}, {'f', 4}};
  types.push_back(ElementType::Named(side.coding.dtype == "str" ? "int8" : side.coding.dtype));
  const auto widen_for = [&](double value) {
    while (!types.back().Holds(value)) types.pop_back();
  };
  widen_for(scale.levels.minus);
  widen_for(scale.levels.plus);
  Survey survey;
  std::vector<double> values(side.bits.cols());
  for (size_t row = 0; row < count; ++row) {
    rows.fill(row, values);
    survey.Add(values);
    for (const double value : values) {
      if (value != scale.levels.minus && value != scale.levels.plus) widen_for(value);
    }
  }
  rows.type = types.back();
  const std::string dtype = format == OutputFormat::kNpy ? rows.type.name() : "float64";
  if (InferCueLevels(survey, dtype, side.coding) != scale.levels) rows.levels = scale.levels;
  if (format == OutputFormat::kNpy) return PutNpy(file, rows);
  rows.type = {};
  PutTable(file, rows, format == OutputFormat::kTsv ? '\t' : ',');
}

}  // namespace
}  // namespace formats

using formats::OutputFormat;

// The patterns wait in a Blob, because the file's type depends on whether any bit is unknown.
struct PatternWriter::State {
  State(std::filesystem::path output, const Pairs& model_pairs, Side written_side, size_t total)
      : path(std::move(output)),
        pairs(model_pairs),
        side(pairs.patterns(written_side)),
        count(total),
        format(formats::OutputFormatOf(path)) {
    const std::string name = Printable(path.string());
    if (format >= OutputFormat::kPng && side.coding.medium == Coding::Medium::kLabels) {
      Reject("{} would hold pictures, but the results are labels. Write .txt, .csv or .npy", name);
    }
    if (format == OutputFormat::kFolder) {
      formats::RequireWritableFolder(path);
      return;
    }
    if (format >= OutputFormat::kPng && count != 1) {
      Reject("{} can hold one picture, but there are {} cues. Name a folder or an .npy file", name,
             count);
    }
    file.emplace(path);
  }

  std::span<const int8_t> Row(size_t row) {
    const size_t width = side.bits.cols();
    if (row < block_first || row - block_first >= block.size() / width) {
      block_first = row;
      block = bits.Slice(row * width, std::max<size_t>(1, (size_t{1} << 20) / width) * width);
    }
    return {reinterpret_cast<const int8_t*>(block.data()) + (row - block_first) * width, width};
  }

  size_t PictureWidth() const {
    return side.shape.size() < 2 ? side.bits.cols() : side.shape.back();
  }

  std::string Drawn(size_t row, OutputFormat kind) {
    const bool light =
        side.coding.medium == Coding::Medium::kPicture && side.coding.plus > side.coding.minus;
    Matrix<uint8_t> grey(side.bits.cols() / PictureWidth(), PictureWidth());
    std::ranges::transform(Row(row), grey.data(), [&](int8_t bit) -> uint8_t {
      return bit == 0 ? formats::kUnknownGrey : (bit > 0) == light ? 255 : 0;
    });
    if (kind == OutputFormat::kPng) return formats::EncodePng(grey);
    if (kind == OutputFormat::kPgm) return formats::EncodePgm(grey);
    if (std::ranges::count(Row(row), 0) > 0) {
      Reject("{} cannot show the bits that are still unknown. Write .png or .pgm instead",
             Printable(path.string()));
    }
    return formats::EncodePbm(grey);
  }

  // A cue's name becomes a file's: it must not leave the folder, hide, or be too long.
  void NameResult(size_t row, std::string_view cue_name) {
    if (row == 0 && cue_name.empty()) formats::RequireNoLeftovers(path, count);
    std::string name = Printable(cue_name);
    std::ranges::replace(name, '/', '_');
    if (name.starts_with('.') || name.starts_with("~$") || name.starts_with('`')) name[0] = '_';
    if (name.empty() || name.size() > 200) name = formats::NumberedName(row, count);
    formats::RequireReplaceable(path / (name + ".png"));
    names.Append(name + '\n');
  }

  void PutFolder() {
    formats::StagedFolder folder(path);
    formats::LineReader lines(names);
    std::string name;
    for (size_t row = 0; lines.Next(name); ++row) {
      while (folder.Has(name + ".png")) name += fmt::format("-{}", row);
      formats::RequireReplaceable(path / (name + ".png"));
      folder.Add(name + ".png", formats::MarkedAsResult(Drawn(row, OutputFormat::kPng)));
    }
    folder.Commit();
  }

  void PutText(formats::BufferedFile& out) {
    const size_t width = PictureWidth();
    // One bit a line would read back as a number, in which 0 may mean unknown.
    const bool art = width < side.bits.cols() || width == 1;
    for (size_t row = 0; row < count; ++row) {
      std::string& text = out.buffer();
      if (art && row > 0) text += '\n';
      size_t written = 0;
      for (const int8_t bit : Row(row)) {
        text += (art ? ".?#" : "0?1")[bit + 1];
        if (++written % width == 0) text += '\n';
      }
    }
  }

  // A result that is no label's code is unknown: ? in text, NaN among numbers.
  void PutLabels(formats::BufferedFile& out) {
    const auto key = [](std::span<const int8_t> code) {
      return std::string_view(reinterpret_cast<const char*>(code.data()), code.size());
    };
    std::unordered_map<std::string_view, std::string> labels;
    size_t longest = 1;
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      longest = std::max(longest, pairs.Label(pair).size());
      labels.try_emplace(key(side.bits.Row(pair)), pairs.Label(pair));
    }
    const auto label_at = [&](size_t row) -> std::string_view {
      const auto found = labels.find(key(Row(row)));
      return found == labels.end() ? std::string_view("?") : found->second;
    };
    if (format != OutputFormat::kNpy) {
      for (size_t row = 0; row < count; ++row) {
        const std::string_view label = label_at(row);
        const bool plain = format == OutputFormat::kText || side.coding.dtype != "str";
        out.buffer() += (plain ? Printable(label) : formats::TextCell(label)) + '\n';
      }
    } else if (side.coding.dtype == "str") {
      out.buffer() += formats::NpyHeader({'U', 4 * longest}, {count});
      for (size_t row = 0; row < count; ++row) {
        std::string wide = formats::Recoded(label_at(row), "UTF-8", "UTF-32LE").value_or("");
        wide.resize(4 * longest);
        out.buffer() += wide;
      }
    } else {
      formats::NumberRows rows{.axes = {count},
                               .type = formats::ElementType::Named(side.coding.dtype)};
      const auto number_at = [&](size_t row) { return formats::ParseCell(label_at(row)).value; };
      for (size_t row = 0; row < count; ++row) {
        if (!rows.type.Holds(number_at(row))) rows.type = {};
      }
      rows.fill = [&](size_t row, std::span<double> value) { value[0] = number_at(row); };
      formats::PutNpy(out, rows);
    }
  }

  std::filesystem::path path;
  Pairs pairs;
  const Patterns& side;
  size_t count;
  OutputFormat format;
  std::optional<formats::BufferedFile> file;
  formats::Blob bits{"the results"}, names{"the results' names"};
  std::string block;
  size_t block_first = 0;
};

PatternWriter::PatternWriter(const std::filesystem::path& path, const Pairs& pairs, Side side,
                             size_t count)
    : state_(std::make_unique<State>(path, pairs, side, count)) {}

PatternWriter::~PatternWriter() = default;

void PatternWriter::Append(MatrixView<const int8_t> bits, const std::vector<std::string>& names) {
  if (bits.rows() > 0 && bits.cols() != state_->side.bits.cols()) {
    throw std::logic_error("PatternWriter::Append got patterns of the wrong width");
  }
  std::string bytes;
  for (size_t row = 0; row < bits.rows(); ++row) {
    bytes.append(reinterpret_cast<const char*>(bits.Row(row).data()), bits.cols());
    if (state_->format != OutputFormat::kFolder) continue;
    state_->NameResult(state_->bits.size() / bits.cols() + row, names.empty() ? "" : names[row]);
  }
  state_->bits.Append(bytes);
}

void PatternWriter::Commit() {
  State& state = *state_;
  if (state.bits.size() != state.count * state.side.bits.cols()) {
    throw std::logic_error("PatternWriter::Commit came before the promised number of patterns");
  }
  if (!state.file) return state.PutFolder();
  formats::BufferedFile& file = *state.file;
  if (state.side.coding.medium == Coding::Medium::kLabels) {
    state.PutLabels(file);
  } else if (state.format >= OutputFormat::kPng) {
    file.buffer() += state.Drawn(0, state.format);
  } else if (state.format == OutputFormat::kText) {
    state.PutText(file);
  } else {
    formats::PutCoded(file, state.format, state.side, state.count,
                      [&](size_t row) { return state.Row(row); });
  }
  file.Commit();
}

void WriteCues(const std::filesystem::path& path, MatrixView<const float> cues, const Pairs& pairs,
               Side side) {
  const OutputFormat format = formats::OutputFormatOf(path);
  if (format > OutputFormat::kTsv) {
    Reject("{} cannot hold real-valued cues. End the name in .npy, .csv or .tsv",
           Printable(path.string()));
  }
  if (cues.cols() != pairs.width(side)) {
    Reject("the cues have {} values, but side {} has {} bits", cues.cols(), SideName(side),
           pairs.width(side));
  }
  formats::BufferedFile file(path);
  formats::PutCoded(file, format, pairs.patterns(side), cues.rows(),
                    [&](size_t row) { return cues.Row(row); });
  file.Commit();
}

}  // namespace robam
