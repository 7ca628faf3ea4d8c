// The attacks of Lin and others (2025, appendix C): steps along the sign of the gradient of one
// pass's mean squared error. Cues are not clamped to -1..+1.
#include <algorithm>
#include <cmath>

#include "attack/perturb.h"
#include "kernels/passes/lane_sum.h"

namespace robam {
namespace {

// A matrix's fields have no natural scale, and against targets of +-1 the error of a large one
// would be raised by making it larger still. So each clean field is scaled to a mean size of 1.
Memory::LossSlope ScaledErrorSlope(const AttackJob& job) {
  const Matrix<double> clean = job.memory().Field(job.target.from, job.clean);
  std::vector<double> scales(clean.rows(), 1);
  for (size_t row = 0; row < clean.rows(); ++row) {
    const double norm =
        kernels::LaneSum(clean.cols(), [&](size_t k) { return std::abs(clean(row, k)); });
    if (norm > 0) scales[row] = clean.cols() / norm;
  }
  return [&job, scales](MatrixView<float> fields) {
    for (size_t row = 0; row < fields.rows(); ++row) {
      const auto partner = job.Partner(row);
      for (size_t k = 0; k < fields.cols(); ++k) {
        fields(row, k) = scales[row] * fields(row, k) - partner[k];
      }
    }
  };
}

Memory::CueGradient GradientOfError(const AttackJob& job) {
  const Side from = job.target.from;
  if (job.memory().traits().linear) {
    return [&job, from, slope = ScaledErrorSlope(job)](MatrixView<const float> cues) {
      return job.memory().Gradient(from, cues, slope);
    };
  }
  return job.memory().ErrorGradient(
      from, Matrix<float>::FromRows(job.pairs().bits(Opposite(from)), job.chosen));
}

Matrix<float> SignSteps(const AttackJob& job, bool random_start, double alpha, int64_t steps) {
  Matrix<float> cues = job.clean;
  for (size_t row = 0; random_start && row < cues.rows(); ++row) {
    Random random = job.RandomFor(row);
    for (float& value : cues.Row(row)) value += job.limit.sizes[row] * (2 * random.Uniform() - 1);
  }
  const std::vector<double> step(cues.rows(), alpha);
  const Memory::CueGradient gradient = GradientOfError(job);
  const Matrix<float> rivals = RivalPatterns(job);
  for (int64_t i = 0; i < steps; ++i) {
    StepWithinEps(job, AscentDirections(gradient(cues), rivals), step, cues);
  }
  return cues;
}

OptionSpec AlphaOption(std::string default_value) {
  return {"alpha", OptionType::kReal, "the size of a step", std::move(default_value), 0, 1e6};
}

OptionSpec StepsOption() { return {"steps", OptionType::kInteger, "how many steps", "20", 1, 1e4}; }

}  // namespace

Attack FgsmAttack() {
  return {"fgsm",
          "one step of eps along the sign of the error's gradient",
          {EpsOption("1.1")},
          [](const AttackJob& job) { return SignSteps(job, false, job.options.Real("eps"), 1); }};
}

// The start is uniform in +-eps, as Wong, Rice and Kolter have it; the paper's appendix says
// +-alpha.
Attack FfgsmAttack() {
  return {"ffgsm",
          "a random start, then one step",
          {EpsOption("1"), AlphaOption("2")},
          [](const AttackJob& job) { return SignSteps(job, true, job.options.Real("alpha"), 1); },
          true};
}

Attack BimAttack() {
  return {"bim",
          "many small steps",
          {EpsOption("1"), AlphaOption("0.1"), StepsOption()},
          [](const AttackJob& job) {
            return SignSteps(job, false, job.options.Real("alpha"), job.options.Integer("steps"));
          }};
}

Attack PgdAttack() {
  return {"pgd",
          "a random start, then many steps",
          {EpsOption("0.8"), AlphaOption("2"), StepsOption()},
          [](const AttackJob& job) {
            return SignSteps(job, true, job.options.Real("alpha"), job.options.Integer("steps"));
          },
          true};
}

}  // namespace robam
