#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "coding/greys.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "io/arrays/array.h"
#include "io/arrays/number_files.h"
#include "io/lines.h"
#include "io/pictures/picture.h"
#include "io/pictures/result_folder.h"
#include "io/staged_folder.h"
#include "robam/cells.h"

namespace robam {
namespace io {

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

void PutDecoded(BufferedFile& file, OutputFormat format, const Encoder& encoder,
                const Source& states) {
  Source values = encoder.Decode(states);
  Source as_read = values;
  if (format != OutputFormat::kNpy) as_read.dtype = "float64";
  if (values.levels && encoder.ReadsBack(as_read)) values.levels.reset();
  if (format == OutputFormat::kNpy) return PutNpy(file, values);
  PutTable(file, values, format == OutputFormat::kTsv ? '\t' : ',');
}

std::span<const int8_t> StateAt(const Source& states, size_t row) {
  const Numbers state = states.numbers(row);
  return {static_cast<const int8_t*>(state.data), state.size};
}

// Labels, text and hex as they are, grey levels as numbers, and bits as bit strings or text art.
void PutText(BufferedFile& file, const Encoder& encoder, const Source& states) {
  if (const Cells cells(encoder.stored()->coding); cells.ordered() && cells.has_symbols())
    return PutDecoded(file, OutputFormat::kTsv, encoder, states);
  const Source values = encoder.Decode(states);
  const size_t width = encoder.stored()->shape.back();
  // One bit a line would read back as a number, in which 0 may mean unknown.
  const bool art = width < states.width() || width == 1;
  for (size_t row = 0; row < states.rows; ++row) {
    std::string& text = file.buffer();
    if (values.text) {
      text += Printable(values.text(row)) + '\n';
      continue;
    }
    if (art && row > 0) text += '\n';
    size_t written = 0;
    for (const int8_t bit : StateAt(states, row)) {
      text += (art ? ".?#" : "0?1")[bit + 1];
      if (++written % width == 0) text += '\n';
    }
  }
}

// An attack that is aimed at the bits can leave cells that no value stands for.
void RequireWholeCells(const fs::path& path, MatrixView<const float> cues, const Cells& cells) {
  std::vector<float> spelled(cells.bits());
  const auto alike = [](float x, float y) { return std::abs(x - y) < 1e-3; };
  for (size_t row = 0; cells.bits() > 1 && row < cues.rows(); ++row) {
    for (size_t k = 0; const double symbol : cells.Read(cues.Row(row))) {
      cells.Spell<float>(symbol, spelled);
      if (std::ranges::equal(cues.Row(row).subspan(k++ * cells.bits(), cells.bits()), spelled,
                             alike))
        continue;
      Reject(
          "{} cannot hold these cues: their bits spell no {}s. Save those of mask, flip or shift",
          Printable(path.string()), cells.name());
    }
  }
}

}  // namespace
}  // namespace io

using io::OutputFormat;

// The results wait in ByteStores, because the file's type depends on whether any bit is unknown.
struct PatternWriter::State {
  State(std::filesystem::path output, const Pairs& pairs, Side side, size_t total)
      : path(std::move(output)),
        encoder(pairs, side),
        count(total),
        stored{pairs, side, {std::nullopt}},
        real(!Cells(pairs, side).has_bits()),
        format(io::OutputFormatOf(path)) {
    const std::string name = Printable(path.string());
    const Cells cells(pairs, side);
    if (format >= OutputFormat::kPng &&
        (encoder.stored()->coding.medium == Coding::Medium::kLabels || !cells.ordered() ||
         !cells.has_bits())) {
      Reject("{} would hold pictures, but the results are {}. Write .txt, .csv or .npy", name,
             !cells.has_bits() ? "vectors"
             : cells.ordered() ? "labels"
                               : "text");
    }
    if (format == OutputFormat::kPbm && cells.grey())
      Reject("{} cannot show grey levels. Write .png or .pgm instead", name);
    if (format == OutputFormat::kFolder) {
      RequireWritableFolder(path);
      return;
    }
    if (format >= OutputFormat::kPng && count != 1) {
      Reject("{} can hold one picture, but there are {} cues. Name a folder or an .npy file", name,
             count);
    }
    file.emplace(path);
  }

  std::string Drawn(const Source& states, size_t row, OutputFormat kind) const {
    const std::span<const int8_t> state = io::StateAt(states, row);
    const Patterns& side = *encoder.stored();
    const Cells cells(side.coding);
    Matrix<uint8_t> grey(state.size() / cells.bits() / side.shape.back(), side.shape.back());
    if (cells.plain()) {
      std::ranges::transform(state, grey.data(),
                             [light = encoder.light_ink()](int8_t bit) -> uint8_t {
                               return bit == 0 ? io::kUnknownGrey : (bit > 0) == light ? 255 : 0;
                             });
    } else {
      std::ranges::transform(cells.Read(state), grey.data(), [&](double level) -> uint8_t {
        if (level != std::floor(level)) return io::kUnknownGrey;
        return std::clamp(std::round(GreyOfLevel(side.coding, level)), 0.0, 255.0);
      });
    }
    if (kind == OutputFormat::kPng) return EncodePng(grey);
    if (kind == OutputFormat::kPgm) return io::EncodePgm(grey);
    if (std::ranges::count(state, 0) > 0) {
      Reject("{} cannot show the bits that are still unknown. Write .png or .pgm instead",
             Printable(path.string()));
    }
    return io::EncodePbm(grey);
  }

  // A cue's name becomes a file's: it must not leave the folder, hide, or be too long.
  void NameResult(size_t row, std::string_view cue_name) {
    if (row == 0 && cue_name.empty()) io::RequireNoLeftovers(path, count);
    std::string name = Printable(cue_name);
    std::ranges::replace(name, '/', '_');
    if (name.starts_with('.') || name.starts_with("~$") || name.starts_with('`')) name[0] = '_';
    if (name.empty() || name.size() > 200) name = io::NumberedName(row, count);
    io::RequireReplaceable(path / (name + ".png"));
    names.Append(name + '\n');
  }

  void PutFolder(const Source& states) const {
    io::StagedFolder folder(path);
    io::LineReader lines(names);
    std::string name;
    for (size_t row = 0; lines.Next(name); ++row) {
      while (folder.Has(name + ".png")) name += fmt::format("-{}", row);
      io::RequireReplaceable(path / (name + ".png"));
      folder.Add(name + ".png", Drawn(states, row, OutputFormat::kPng));
    }
    folder.Commit();
  }

  // Takes `rows` results. Each is a stored pair, or else what `values_of` gives: its bits, or the
  // values of a vector.
  void Add(size_t rows, std::span<const std::optional<size_t>> pairs,
           const std::function<Numbers(size_t)>& values_of,
           const std::vector<std::string>& cue_names) {
    std::vector<int64_t> new_places;
    std::string bytes;
    for (size_t row = 0; row < rows; ++row, ++added) {
      if (format == OutputFormat::kFolder)
        NameResult(added, cue_names.empty() ? "" : cue_names[row]);
      const bool is_stored = !pairs.empty() && pairs[row];
      new_places.push_back(is_stored ? *pairs[row] : ~other_count++);
      if (!is_stored) bytes += values_of(row).bytes();
    }
    places.Append(Numbers::In(new_places).bytes());
    others.Append(bytes);
  }

  Source States() {
    const size_t width = encoder.stored()->bits.cols();
    const ElementType type = real ? ElementType::Of<float>() : ElementType::Of<int8_t>();
    if (added != count || others.size() != other_count * width * type.bytes)
      throw std::logic_error("PatternWriter got the wrong number of patterns, or of values");
    Source states{.rows = count, .shape = {width}, .dtype = type.name(), .symbols = real};
    states.numbers =
        [this, place_at = io::OpenArray(places, 0, ElementType::Of<int64_t>(), {count, 1}),
         rest = other_count > 0 ? io::OpenArray(others, 0, type, {other_count, width}) : Source(),
         bits = std::vector<int8_t>(), values = std::vector<float>()](size_t row) mutable {
          const auto place = static_cast<int64_t>(place_at.numbers(row)[0]);
          if (place < 0) return rest.numbers(~place);
          stored.stored.front() = place;
          return real ? Numbers::In(values = stored.Symbols(0))
                      : Numbers::In(bits = stored.Bits(0));
        };
    return states;
  }

  std::filesystem::path path;
  Encoder encoder;
  size_t count, added = 0, other_count = 0;
  Answers stored;  // One at a time.
  bool real;
  OutputFormat format;
  std::optional<io::BufferedFile> file;
  // A place is a stored pair, or the complement of a row of `others`.
  io::ByteStore places{"the results"}, others{"the results"}, names{"the results' names"};
};

PatternWriter::PatternWriter(const std::filesystem::path& path, const Pairs& pairs, Side side,
                             size_t count)
    : state_(std::make_unique<State>(path, pairs, side, count)) {}

PatternWriter::~PatternWriter() = default;

void PatternWriter::Append(MatrixView<const int8_t> bits, const std::vector<std::string>& names) {
  if (bits.rows() > 0 && bits.cols() != state_->encoder.stored()->bits.cols()) {
    throw std::logic_error("PatternWriter::Append got patterns of the wrong width");
  }
  state_->Add(
      bits.rows(), {}, [&](size_t row) { return Numbers::In(bits.Row(row)); }, names);
}

void PatternWriter::AppendSymbols(MatrixView<const float> symbols,
                                  const std::vector<std::string>& names) {
  if (!state_->real)
    return Append(Cells(state_->encoder.stored()->coding).SpellRows<int8_t>(symbols), names);
  state_->Add(
      symbols.rows(), {}, [&](size_t row) { return Numbers::In(symbols.Row(row)); }, names);
}

void PatternWriter::Append(const Answers& answers, const std::vector<std::string>& names) {
  std::vector<int8_t> bits;
  std::vector<float> values;
  const auto values_of = [&](size_t cue) {
    return state_->real ? Numbers::In(values = answers.Symbols(cue))
                        : Numbers::In(bits = answers.Bits(cue));
  };
  const bool same_pairs = &answers.pairs.patterns(answers.side) == state_->encoder.stored();
  state_->Add(answers.size(), std::span(answers.stored).first(same_pairs ? answers.size() : 0),
              values_of, names);
}

void PatternWriter::Commit() {
  State& state = *state_;
  const Source states = state.States();
  if (!state.file) return state.PutFolder(states);
  if (state.format >= OutputFormat::kPng) {
    state.file->buffer() += state.Drawn(states, 0, state.format);
  } else if (state.format == OutputFormat::kText) {
    io::PutText(*state.file, state.encoder, states);
  } else {
    io::PutDecoded(*state.file, state.format, state.encoder, states);
  }
  state.file->Commit();
}

void WriteCues(const std::filesystem::path& path, MatrixView<const float> cues, const Pairs& pairs,
               Side side) {
  const OutputFormat format = io::OutputFormatOf(path);
  if (format > OutputFormat::kTsv) {
    Reject("{} cannot hold real-valued cues. End the name in .npy, .csv or .tsv",
           Printable(path.string()));
  }
  const Cells cells(pairs, side);
  if (cells.ordered() ? cues.cols() != pairs.width(side) : cues.cols() < pairs.width(side)) {
    Reject("the cues have {} values, but side {} has {} bits", cues.cols(), SideName(side),
           pairs.width(side));
  }
  io::RequireWholeCells(path, cues, cells);
  io::BufferedFile file(path);
  io::PutDecoded(file, format, Encoder(pairs, side), SourceOf(cues));
  file.Commit();
}

}  // namespace robam
