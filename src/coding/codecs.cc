#include <algorithm>
#include <cmath>

#include "coding/codec.h"
#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "robam/limits.h"

namespace robam {

Codec TextCodec();
Codec VectorCodec();
Codec LabelCodec();
Codec PackedCodec();
Codec HexCodec();
Codec BitStringCodec();
Codec LevelCodec(Coding::Medium medium, std::string_view name);

namespace {

// Values that two could take go to the earlier.
const std::vector<Codec>& Codecs() {
  static const std::vector<Codec> all = {TextCodec(),
                                         VectorCodec(),
                                         LabelCodec(),
                                         PackedCodec(),
                                         HexCodec(),
                                         BitStringCodec(),
                                         LevelCodec(Coding::Medium::kArray, "array"),
                                         LevelCodec(Coding::Medium::kPicture, "picture")};
  return all;
}

}  // namespace

const Codec& ChooseCodec(Source& values, const Encoder& encoder) {
  const EncoderOptions& options = encoder.options();
  if (options.medium) {
    const Codec& codec = CodecOf(*options.medium);
    const bool firm = !options.shared.contains("coding");
    if (codec.takes(values, encoder, firm ? Asked::kYes : Asked::kForEitherSide)) {
      values.options_used.emplace("coding");
      return codec;
    }
    if (firm) {
      Reject("--coding {} does not suit {}. Leave it out for this side", codec.name, values.name);
    }
  }
  for (const Codec& codec : Codecs()) {
    if (codec.takes(values, encoder, Asked::kNo)) return codec;
  }
  Reject("{}: {} is text, not a pattern. Give numbers, bit strings, hex or rows of # and .{}",
         values.Place(0), Quoted(values.text(0)),
         encoder.pairs() == nullptr ? ", or --coding text; labels belong on side B" : "");
}

const Codec& CodecOf(Coding::Medium medium) {
  return *std::ranges::find_if(Codecs(), [&](const Codec& codec) {
    return codec.medium == medium && codec.decode != nullptr;
  });
}

const Codec* CodecNamed(std::string_view name) {
  const auto found = std::ranges::find(Codecs(), name, &Codec::name);
  return found == Codecs().end() ? nullptr : &*found;
}

Source BitRows(const Source& values, Coding::Medium medium, Shape shape,
               std::function<void(size_t row, std::span<int8_t> bits)> fill) {
  RequirePatternSize(shape, values.name);
  Source rows = values;
  if (values.place || values.names) {
    rows.place = [values](size_t row, std::optional<size_t> bit) {
      return bit ? fmt::format("{}, bit {}", values.Place(row), *bit) : values.Place(row);
    };
  }
  rows.shape = std::move(shape);
  rows.medium = medium;
  rows.dtype = "int8";
  rows.levels = Levels();
  rows.bits = true;
  rows.text = nullptr;
  rows.numbers = [fill = std::move(fill), width = rows.width(),
                  bits = std::vector<int8_t>()](size_t row) mutable {
    bits.assign(width, 0);
    fill(row, bits);
    return Numbers::In(bits);
  };
  return rows;
}

SymbolTable RoomForCells(size_t rows, size_t count, const Cells& cells, std::string_view name) {
  if (count * cells.bits() > kMaxBits) {
    Reject("{} holds patterns of {} {}s, at {} bits each, over the limit of {} bits. Give fewer{}",
           name, count, cells.name(), cells.bits(), kMaxBits,
           cells.ordered() ? " --levels, or a smaller --size" : "");
  }
  RequireMemory(2.3 * rows * count * cells.symbol_type().bytes,
                fmt::format("coding {} patterns of {} {}s", rows, count, cells.name()));
  return {rows, count, cells.symbol_type()};
}

Source SymbolRows(const Source& values, size_t count,
                  std::function<void(size_t row, std::span<float> symbols)> fill) {
  Source rows = values;
  rows.shape = {count};
  rows.dtype = "float32";
  rows.symbols = true;
  rows.text = nullptr;
  rows.numbers = [fill = std::move(fill), symbols = std::vector<float>(count)](size_t row) mutable {
    std::ranges::fill(symbols, NAN);
    fill(row, symbols);
    return Numbers::In(symbols);
  };
  return rows;
}

std::vector<double> SymbolsAt(const Source& states, size_t row, const Cells& cells) {
  const Numbers bits = states.numbers(row);
  if (states.symbols) {
    std::vector<double> symbols(bits.size);
    bits.CopyAs(ElementType::Of<double>(), symbols.data());
    return symbols;
  }
  if (bits.type == ElementType::Of<int8_t>())
    return cells.Read(std::span(static_cast<const int8_t*>(bits.data), bits.size));
  std::vector<float> reals(bits.size);
  bits.CopyAs(ElementType::Of<float>(), reals.data());
  return cells.Read<float>(reals);
}

std::vector<std::string> FirstTexts(const Source& values) {
  std::vector<std::string> texts;
  for (size_t row = 0, bytes = 0; values.text && row < values.rows && bytes < 1 << 14; ++row) {
    std::string text = values.text(row);
    bytes += text.size() + 1;
    if (!text.empty()) texts.push_back(std::move(text));
  }
  return texts;
}

}  // namespace robam
