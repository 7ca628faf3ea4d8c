// Damage that knows nothing of the memory: noise, masks and random flips.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "attack/perturb.h"

namespace robam {
namespace {

size_t ShareOf(const AttackJob& job, size_t cells) {
  return std::lround(job.options.Real("fraction") * cells);
}

Matrix<float> AddNoise(const AttackJob& job) {
  const double sigma = job.options.Real("sigma");
  return DamagedAtRandom(
      job, [&](Random& random, std::span<float> cue) { job.space().AddNoise(sigma, random, cue); });
}

// The `count` cells nearest one edge, line by line. A flat pattern begins at the top and the left.
std::vector<size_t> CellsAtEdge(const Shape& shape, size_t size, const std::string& edge,
                                size_t count) {
  const size_t rows = std::min(shape.front(), size), columns = size / rows;
  std::vector<size_t> bits(count);
  std::iota(bits.begin(), bits.end(), edge == "top" || edge == "left" ? 0 : size - count);
  if (edge == "left" || edge == "right") {
    for (size_t& bit : bits) bit = bit % rows * columns + bit / rows;
  }
  return bits;
}

Matrix<float> Mask(const AttackJob& job) {
  const std::string& where = job.options.Text("where");
  const auto fill = static_cast<float>(job.options.Real("fill"));
  const Shape& shape = job.pairs().patterns(job.target.from).shape;
  const std::vector<float> cover = job.space().Cover(fill);
  Matrix<float> cues = job.clean;
  for (size_t row = 0; row < cues.rows(); ++row) {
    const size_t size = job.space().CellsIn(cues.Row(row)), count = ShareOf(job, size);
    for (const size_t k : where == "random" ? job.RandomFor(row).Sample(size, count)
                                            : CellsAtEdge(shape, size, where, count)) {
      std::ranges::copy(cover, &cues(row, k * cover.size()));
    }
  }
  return cues;
}

Matrix<float> FlipSome(const AttackJob& job) {
  if (job.options.Has("count")) return FlipAtRandom(job, job.options.Integer("count"));
  return DamagedAtRandom(job, [&](Random& random, std::span<float> cue) {
    job.space().ChangeCells(ShareOf(job, job.space().CellsIn(cue)), random, cue);
  });
}

}  // namespace

Attack CleanAttack() {
  return {"clean", "no damage", {}, [](const AttackJob& job) { return job.clean; }};
}

Attack NoiseAttack() {
  return {"noise",
          "adds Gaussian noise",
          {{"sigma", OptionType::kReal, "the standard deviation of the noise", "1", 0, 1e6}},
          AddNoise,
          true};
}

Attack MaskAttack() {
  return {"mask",
          "covers part of the cue",
          {{"fraction", OptionType::kReal, "the share of the bits to cover", "0.5", 0, 1},
           {.name = "where",
            .type = OptionType::kText,
            .help = "the region",
            .default_value = "bottom",
            .choices = {"bottom", "top", "left", "right", "random"}},
           {"fill", OptionType::kReal, "the covered bits' value; 0 is unknown", "0", -1, 1}},
          Mask,
          true};
}

Attack FlipAttack() {
  return {"flip",
          "flips bits at random",
          {{"count", OptionType::kInteger, "how many bits to flip", "", 0},
           {"fraction", OptionType::kReal, "the share of the bits to flip; in place of count", "",
            0, 1}},
          FlipSome,
          true};
}

}  // namespace robam
