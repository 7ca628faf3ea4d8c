// Damage that knows nothing of the memory: noise, masks and random flips.
#include <cmath>
#include <numeric>

#include "attack/perturb.h"

namespace robam {
namespace {

size_t BitsIn(const AttackJob& job) {
  return std::lround(job.options.Real("fraction") * job.clean.cols());
}

Matrix<float> AddNoise(const AttackJob& job) {
  const double sigma = job.options.Real("sigma");
  Matrix<float> cues = job.clean;
  for (size_t row = 0; row < cues.rows(); ++row) {
    Random random = job.RandomFor(row);
    for (float& value : cues.Row(row)) value += sigma * random.Normal();
  }
  return cues;
}

// The `count` bits nearest one edge, line by line. A flat pattern begins at the top and the left.
std::vector<size_t> BitsAtEdge(const Shape& shape, size_t size, const std::string& edge,
                               size_t count) {
  const size_t rows = shape.front(), columns = size / rows;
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
  const size_t size = job.clean.cols(), count = BitsIn(job);
  Matrix<float> cues = job.clean;
  for (size_t row = 0; row < cues.rows(); ++row) {
    for (const size_t k : where == "random" ? job.RandomFor(row).Sample(size, count)
                                            : BitsAtEdge(shape, size, where, count)) {
      cues(row, k) = fill;
    }
  }
  return cues;
}

Matrix<float> FlipSome(const AttackJob& job) {
  return FlipAtRandom(job, job.options.Has("count") ? job.options.Integer("count") : BitsIn(job));
}

}  // namespace

Attack CleanAttack() {
  return {"clean", "no damage", {}, [](const AttackJob& job) { return job.clean; }};
}

Attack NoiseAttack() {
  return {"noise",
          "adds Gaussian noise",
          {{"sigma", OptionType::kReal, "its standard deviation", "1", 0, 1e6}},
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
          {{"count", OptionType::kInteger, "how many", "", 0},
           {"fraction", OptionType::kReal, "or what share of them", "", 0, 1}},
          FlipSome,
          true};
}

}  // namespace robam
