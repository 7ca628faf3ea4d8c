#include "coding/vectors.h"

#include <algorithm>
#include <cmath>

#include "coding/codec.h"
#include "coding/framing.h"
#include "coding/levels.h"
#include "coding/sources.h"
#include "core/reject.h"
#include "kernels/products/vector_screen.h"
#include "robam/limits.h"

namespace robam {
namespace {

constexpr Coding::Medium kVector = Coding::Medium::kVector;

// Whether the values have more than two levels, and unless `or_whole` a fraction too.
bool HasRealLevels(const Source& values, bool or_whole) {
  if (!or_whole && ElementType::Named(values.dtype).kind != 'f') return false;
  ValueRange range;
  for (size_t row = 0; row < values.rows; ++row) {
    range.Add(RangeOfRow(values.numbers(row)));
    if (range.greys && (or_whole || !range.whole)) return true;
  }
  return false;
}

bool TakesVectors(const Source& values, const Encoder& encoder, Asked asked) {
  if (const Patterns* stored = encoder.stored()) {
    if (stored->coding.medium != kVector || values.numbers) return stored->coding.medium == kVector;
    Reject("{} holds text, but side {} of the model is vectors. Give numbers", values.name,
           SideName(encoder.side()));
  }
  const EncoderOptions& options = encoder.options();
  if (!values.numbers) return false;
  const bool measured = options.distance == "cosine" || options.distance == "euclidean";
  if (asked == Asked::kYes || (measured && !options.shared.contains("distance"))) return true;
  if (values.width() == 1 && options.partners > 1) return false;  // Labels, or one bit each.
  if (asked == Asked::kForEitherSide) return true;
  if (measured && values.medium != Coding::Medium::kPicture) return HasRealLevels(values, true);
  return !options.needs_bits && AreVectorsByDefault(values, encoder);
}

Source UnpackVectors(const Source& values, const Encoder& encoder) {
  Source vectors = values;
  vectors.medium = kVector;
  if (values.shape.empty() && encoder.options().partners > 1) vectors.shape = {1};
  const Patterns* stored = encoder.stored();
  const std::string& distance = encoder.options().distance;
  if (stored != nullptr ? distance == stored->coding.distance
                        : distance == "cosine" || distance == "euclidean") {
    vectors.options_used.emplace("distance");
  }
  return vectors;
}

// Returns the squared length, which is NaN if a value is unknown.
double ReadVector(const Source& values, size_t row, bool angles, std::span<float> vector) {
  const Numbers numbers = values.numbers(row);
  numbers.CopyAs(ElementType::Of<float>(), vector.data());
  const double square = kernels::SquaredGap({vector}, {vector, 0});
  if (square > 0 && square < kMaxVectorValue) return square;
  for (size_t k = 0; k < vector.size(); ++k) {
    if (!(std::abs(vector[k]) > kMaxVectorValue)) continue;
    Reject("{}: the value is {:g}, but a vector's must lie within +-{:g}. Correct it",
           values.Place(row, k), numbers[k], kMaxVectorValue);
  }
  if (angles && square == 0) {
    Reject(
        "{}: the vector is all zeros, so it has no cosine with any other. Leave it out, or train "
        "with --distance euclidean",
        values.Place(row));
  }
  return square;
}

// Stored vectors come back in their own type. A damaged cue may need more digits than float16 has.
Source DecodeVectors(const Source& states, const Encoder& encoder) {
  const Cells cells(encoder.stored()->coding);
  const ElementType type = states.symbols ? cells.symbol_type() : ElementType::Of<float>();
  const auto read = [=, typed = std::vector<float>(states.width())](size_t row) mutable {
    const std::vector<double> values = SymbolsAt(states, row, cells);
    Numbers::In(values).CopyAs(type, typed.data());
    return Numbers{type, typed.data(), typed.size()};
  };
  return {
      .rows = states.rows, .shape = encoder.stored()->shape, .dtype = type.name(), .numbers = read};
}

}  // namespace

bool AreVectorsByDefault(const Source& values, const Encoder& encoder) {
  const EncoderOptions& options = encoder.options();
  const bool scaled = options.levels || options.threshold || options.grey_levels || values.levels;
  return encoder.stored() == nullptr && !scaled && !values.bits && options.size.empty() &&
         values.medium == Coding::Medium::kArray && Squeezed(values.shape).size() <= 1 &&
         HasRealLevels(values, false);
}

Encoded EncodeVectors(Source& values, const Encoder& encoder, const Progress& progress) {
  constexpr double kUnitSlack = 0.01;  // Of a squared length. It allows for bfloat16.
  Coding coding = FramedPatterns(values, encoder, {}, progress).coding;
  if (coding.dtype != "float16") coding.dtype = "float32";
  if (values.options_used.contains("distance")) coding.distance = encoder.options().distance;
  if (encoder.stored() != nullptr) coding.distance = encoder.stored()->coding.distance;
  const ElementType type = ElementType::Named(coding.dtype);
  RequireMemory(values.rows * (values.width() * (type.bytes + 1.0) + 100),
                fmt::format("keeping {} vectors of {} values", values.rows, values.width()));
  SymbolTable table(values.rows, values.width(), type);
  std::vector<float> vector(values.width());
  const std::string stage = "reading " + values.name;
  bool unit = true;
  for (size_t row = 0; row < values.rows; ++row) {
    if (row % 256 == 0 || values.folder) progress.Step(stage, row, values.rows);
    const double square = ReadVector(values, row, coding.distance == "cosine", vector);
    if (std::isnan(square)) {
      const auto unknown = std::ranges::find_if(vector, [](float x) { return std::isnan(x); });
      Reject("{}: the value is unknown, but a vector to be stored needs every one. Fill it in",
             values.Place(row, unknown - vector.begin()));
    }
    unit = unit && std::abs(square - 1) <= kUnitSlack;
    // Patterns are told apart by their bytes, so -0 becomes 0.
    for (float& value : vector) value += 0.0F;
    table.SetRow(row, Numbers::In(vector));
  }
  if (coding.distance.empty()) coding.distance = unit ? "cosine" : "euclidean";
  return {{{std::move(table), Cells(coding)}, Squeezed(values.shape), coding, values.name}};
}

Source VectorCues(Source& values, const Encoder& encoder) {
  FramePictures(values, encoder, {}, {});
  const Patterns& stored = *encoder.stored();
  return SymbolRows(
      values, stored.bits.cols(),
      [values, angles = Cells(stored.coding).angles()](size_t row, std::span<float> cue) {
        ReadVector(values, row, angles, cue);
      });
}

Patterns WidenedLike(const Patterns& vectors, const Coding& like) {
  Coding coding = like;
  coding.dtype = "float32";
  SymbolTable table(vectors.bits.rows(), vectors.bits.cols(), ElementType::Of<float>());
  for (size_t row = 0; row < table.rows(); ++row)
    table.SetRow(row, vectors.bits.symbols().Row(row));
  return {{std::move(table), Cells(coding)}, vectors.shape, coding, vectors.source};
}

Codec VectorCodec() { return {kVector, "vector", TakesVectors, UnpackVectors, DecodeVectors}; }

}  // namespace robam
