// The retrieval test of Millidge, Salvatori, Song, Lukasiewicz and Bogacz, "Universal Hopfield
// Networks" (2022). Their memories are no Models, so this study does its own runs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.h"
#include "kernels/passes/lane_sum.h"
#include "kernels/threads/parallel.h"
#include "robam/classify.h"
#include "robam/encoder.h"
#include "robam/train.h"
#include "study/papers/studies.h"

namespace robam::studies {
namespace {

constexpr double kMostSquaredError = 60, kHopfieldSigma = 0.5;
constexpr const char* kHopfieldCues[] = {"clean", "noise", "mask"};

using Image = std::span<const float>;

template <typename Term>
double OverPixels(Image x, Image y, const Term& term) {
  return kernels::LaneSum(x.size(), [&](size_t k) { return term(x.data()[k], y.data()[k]); });
}

double SquaredError(Image x, Image y) {
  return OverPixels(x, y, [](float p, float q) { return (p - q) * (p - q); });
}

// Each answers with the stored image of the highest score: the paper's max separation.
constexpr struct {
  const char* name;
  double (*score)(Image cue, Image stored);
} kSimilarities[] = {{"manhattan",
                      [](Image x, Image y) {
                        return -OverPixels(x, y, [](float p, float q) { return std::abs(p - q); });
                      }},
                     {"euclidean", [](Image x, Image y) { return -SquaredError(x, y); }},
                     {"dot-product", [](Image x, Image y) {
                        return OverPixels(x, y, std::multiplies()) /
                               OverPixels(x, y, [](float, float q) { return q; });
                      }}};

Matrix<float> HopfieldCues(MatrixView<const float> images, std::string_view kind, uint64_t seed) {
  Matrix<float> cues = Matrix<float>::From(images);
  for (size_t row = 0; row < cues.rows(); ++row) {
    const std::span<float> cue = cues.Row(row);
    if (kind == "mask") std::ranges::fill(cue.subspan(cue.size() / 2), 0);
    if (kind != "noise") continue;
    Random random(seed, {row});
    for (float& pixel : cue)
      pixel = std::min(1.0, std::abs(pixel + kHopfieldSigma * random.Normal()));
  }
  return cues;
}

Matrix<float> MostSimilar(double (*score)(Image, Image), MatrixView<const float> images,
                          const Matrix<float>& cues, const Progress& progress) {
  Matrix<float> answers(cues.rows(), cues.cols());
  kernels::ParallelFor(
      cues.rows(), 8,
      [&](size_t begin, size_t end) {
        std::vector<double> scores(images.rows());
        for (size_t cue = begin; cue < end; ++cue) {
          for (size_t k = 0; k < scores.size(); ++k)
            scores[k] = score(cues.Row(cue), images.Row(k));
          std::ranges::copy(images.Row(std::ranges::max_element(scores) - scores.begin()),
                            &answers(cue, 0));
        }
      },
      [&](size_t done) { progress.Step("comparing images", done, cues.rows()); });
  return answers;
}

Matrix<float> RowsOfSource(const Source& source) {
  Matrix<float> rows(source.rows, source.width());
  for (size_t row = 0; row < source.rows; ++row)
    source.numbers(row).CopyAs(ElementType::Of<float>(), &rows(row, 0));
  return rows;
}

Matrix<float> Predicted(const Model& model, const Matrix<float>& cues, bool plain,
                        const Progress& progress) {
  const Pairs& pairs = model.pairs();
  Source given = SourceOf(cues.View());
  const CueSet levels(Encoder(pairs, Side::kA).CellCues(given), {pairs, Side::kA}, 0, cues.rows());
  const Matrix<float> symbols = Predict(model, levels, {.plain = plain}, progress).Symbols();
  Source answers = SourceOf(symbols.View());
  answers.symbols = true;
  return RowsOfSource(Encoder(pairs, Side::kB).Decode(answers));
}

Comparison RunHopfield(const StudyPairs& data, size_t count, uint64_t seed,
                       const Progress& progress) {
  const MatrixView<const float> images = data.images.Rows(0, count);
  const Model model = Train(FirstPairs(data.pairs, count), {.method = "exponential"}, progress);
  const int ceiling = LeastCeiling(model.pairs(), progress);
  Comparison runs{data.pairs};
  const auto run = [&](CompareRow row, const auto& answer) {
    row.pairs = count, row.seed = seed, row.ceiling = ceiling;
    for (const char* kind : kHopfieldCues) {
      const Matrix<float> cues = HopfieldCues(images, kind, seed), answers = answer(cues);
      size_t successes = 0, unchanged = 0;
      row.attack = kind;
      row.input_mse = row.output_mse = 0;
      for (size_t k = 0; k < count; ++k) {
        // An unknown pixel is as wrong as a pixel can be.
        const double error = OverPixels(answers.Row(k), images.Row(k), [](float p, float q) {
          return std::isnan(p) ? 1 : (p - q) * (p - q);
        });
        successes += error <= kMostSquaredError;
        unchanged += error == 0;
        row.input_mse += SquaredError(cues.Row(k), images.Row(k)) / (count * images.cols());
        row.output_mse += error / (count * images.cols());
      }
      if (row.attack == "clean" && row.method != "exponential") row.stored = unchanged;
      row.recalled = 1.0 * successes / count;
      runs.rows.push_back(row);
    }
    runs.runs.push_back({row.name, count, seed});
  };
  for (const auto& rule : kSimilarities) {
    run({.name = rule.name, .method = rule.name, .weight_bytes = count * images.cols()},
        [&](const Matrix<float>& cues) { return MostSimilar(rule.score, images, cues, progress); });
  }
  for (const bool plain : {true, false}) {
    run({.name = plain ? "robam-plain" : "robam",
         .method = "exponential",
         .stored = model.StoredCount(),
         .flips = model.certificate(progress).LeastFlips(),
         .exact = model.certificate().exact,
         .weight_bytes = WeightBytes(model.memory())},
        [&](const Matrix<float>& cues) { return Predicted(model, cues, plain, progress); });
  }
  return runs;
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
                    "dot-product first divides each by its sum, as the authors' code does. They "
                    "prove nothing. "
                    "robam is lookup with --levels {}, and robam-plain the same without repair.",
                    kStudyGreyLevels)},
      .own_runs = RunHopfield,
      .for_pairs = HopfieldStudy};
  Study::Part part;
  for (const auto& rule : kSimilarities) part.methods.emplace_back(rule.name, "");
  part.methods.insert(part.methods.end(), {{"robam-plain", ""}, {"robam", ""}});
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
