// The retrieval test of Millidge, Salvatori, Song, Lukasiewicz and Bogacz, "Universal Hopfield
// Networks" (2022).
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.h"
#include "robam/classify.h"
#include "robam/encoder.h"
#include "robam/train.h"
#include "study/papers/studies.h"

namespace robam::studies {
namespace {

constexpr double kMostSquaredError = 60, kHopfieldSigma = 0.5;

Matrix<float> ImagesOf(const Pairs& pairs) {
  return Matrix<float>::From(pairs.symbols(Side::kA).As<float>());
}

Matrix<float> ClampedNoise(const Model& model, Side /*from*/, uint64_t seed, uint64_t /*trial*/) {
  Matrix<float> cues = ImagesOf(model.pairs());
  for (size_t row = 0; row < cues.rows(); ++row) {
    Random random(seed, {row});
    for (float& pixel : cues.Row(row))
      pixel = std::min(1.0, std::abs(pixel + kHopfieldSigma * random.Normal()));
  }
  return cues;
}

Matrix<float> UpperHalves(const Model& model, Side /*from*/, uint64_t /*seed*/,
                          uint64_t /*trial*/) {
  Matrix<float> cues = ImagesOf(model.pairs());
  for (size_t row = 0; row < cues.rows(); ++row)
    std::ranges::fill(cues.Row(row).subspan(cues.cols() / 2), 0);
  return cues;
}

Matrix<float> WithZeroAppended(MatrixView<const float> rows) {
  Matrix<float> longer(rows.rows(), rows.cols() + 1);
  for (size_t row = 0; row < rows.rows(); ++row) std::ranges::copy(rows.Row(row), &longer(row, 0));
  return longer;
}

// Each image over its sum, and one more value that gives them all unit length. The nearest to a cue
// that has 0 there is then the one of the largest dot product.
Matrix<float> KeysOfDotProduct(const Matrix<float>& images) {
  Matrix<float> keys = WithZeroAppended(images);
  for (size_t row = 0; row < keys.rows(); ++row) {
    const std::span<float> key = keys.Row(row);
    const double sum = std::accumulate(key.begin(), key.end(), 1e-30);
    for (float& value : key) value /= sum;
    key.back() =
        std::sqrt(std::max(1 - std::inner_product(key.begin(), key.end(), key.begin(), 0.0), 0.0));
  }
  return keys;
}

// Lookup among the images as `reading` has them, which is the paper's max separation.
OwnMemory LookupAs(const EncoderOptions& reading, bool plain, bool by_dot_product = false) {
  const auto answer = [=, kept = std::make_shared<std::optional<Model>>()](
                          const Pairs& pairs, Side /*from*/, MatrixView<const float> cues) {
    std::optional<Model>& model = *kept;
    if (!model || model->pairs().size() != pairs.size()) {
      const Matrix<float> keys =
          by_dot_product ? KeysOfDotProduct(ImagesOf(pairs)) : ImagesOf(pairs);
      Source source = SourceOf(keys.View());
      if (!by_dot_product) source.shape = pairs.patterns(Side::kA).shape;
      model = Train({Encoder(reading).Encode(source).patterns, pairs.patterns(Side::kB)});
    }
    const Matrix<float> longer = by_dot_product ? WithZeroAppended(cues) : Matrix<float>();
    Source given = SourceOf(by_dot_product ? longer.View() : cues);
    const CueSet read(Encoder(model->pairs(), Side::kA).CellCues(given), {model->pairs(), Side::kA},
                      0, cues.rows());
    return Predict(*model, read, {.plain = plain}).Symbols();
  };
  return {answer, false, kMostSquaredError};
}

}  // namespace

Study HopfieldStudy(size_t images) {
  Study study{
      .info = {"hopfield", "Millidge and others' retrieval of grey images", "grey", images, 30},
      .notes = {"Images lie on 0..1, and so do the mean squared errors here. Unlike in the other "
                "studies, a cue counts as recalled if its answer's summed squared error is at most "
                "60, which another image of the same digit often meets.",
                "noise is clamp(|x + N(0, 0.5^2)|, 0, 1). mask sets the lower half to 0, and no "
                "memory is told.",
                fmt::format(
                    "manhattan, euclidean and dot-product keep the exact greys and answer with the "
                    "most similar image; "
                    "dot-product first divides each by its sum, as the authors' code does. "
                    "robam is lookup with --levels {}, and robam-plain the same without repair. "
                    "Only their answers are scored, so none shows a guarantee.",
                    kStudyGreyLevels)},
      .own_attacks = {{"noise", ClampedNoise}, {"mask", UpperHalves}},
      .for_pairs = HopfieldStudy};
  const EncoderOptions vectors{.medium = Coding::Medium::kVector, .distance = "euclidean"};
  const auto greys = [](int levels) {
    return EncoderOptions{.levels = Levels{0, 1}, .grey_levels = levels};
  };
  Study::Part part{.attacks = {"clean"}};
  for (const auto& [name, memory] : {std::pair("manhattan", LookupAs(greys(kMaxGreyLevels), true)),
                                     {"euclidean", LookupAs(vectors, true)},
                                     {"dot-product", LookupAs(vectors, true, true)},
                                     {"robam-plain", LookupAs(greys(kStudyGreyLevels), true)},
                                     {"robam", LookupAs(greys(kStudyGreyLevels), false)}}) {
    part.methods.emplace_back(name, "exponential");
    study.own_memories[name] = memory;
  }
  for (const size_t count : {size_t{10}, size_t{50}, size_t{200}, size_t{500}, images}) {
    if (count > images || count == part.pairs) continue;
    part.pairs = count;
    study.parts.push_back(part);
  }
  const auto recalled = [&](const char* name, const char* cues) {
    return Figure{name, images, "recalled", {cues}, Side::kA};
  };
  std::vector<Check> checks;
  for (const char* name : {"manhattan", "euclidean"}) {
    for (const char* cues : {"noise", "mask"})
      checks.push_back({recalled(name, cues), Relation::kAbove, 0, recalled("dot-product", cues)});
  }
  study.claims = {{"abstract",
                   "Manhattan or Euclidean distance recalls more than the dot product.",
                   {{"", checks},
                    {"under noise", {checks[0], checks[2]}},
                    {"under the mask", {checks[1], checks[3]}}}}};
  return study;
}

}  // namespace robam::studies
