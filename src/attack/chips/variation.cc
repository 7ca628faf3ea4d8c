// Draws chips with programming error, and counts those that keep each guarantee.
#include <algorithm>
#include <atomic>
#include <boost/math/special_functions/beta.hpp>

#include "attack/chips/cells.h"
#include "core/random.h"
#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "kernels/threads/stop_scope.h"
#include "memory/matrix/matrix_layers.h"
#include "robam/limits.h"

namespace robam {
namespace {

// Chips up to this size are certified side by side. Larger ones share the threads, one at a time.
constexpr double kMostCellsOfSmallChip = 1 << 22;

// By default Boost works in long double and tries that out before main(). It then aborts the
// program wherever long double is only emulated, as under Valgrind.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

void CheckChipOptions(const Model& model, const ChipOptions& options) {
  RequireWeights(model, "variation");
  if (!(options.variation >= 0 && options.variation <= 1)) {
    Reject("variation is {}, but must be a share of full scale from 0 to 1, such as 0.05",
           options.variation);
  }
  if (options.chips < 1 || options.chips > kMaxChips) {
    Reject("chips is {}, but must be from 1 to {}", options.chips, kMaxChips);
  }
  if (options.tolerance != 0) RequireTolerance(model, options.tolerance);
}

ProvedFlips CertifyChip(const Memory& chip, const Pairs& pairs, double tolerance) {
  ProvedFlips proved;
  if (tolerance > 0 || IsStepNetwork(chip)) {
    proved = LeastFlipsWithin(chip, pairs, tolerance);
    if (proved.exact || tolerance > 0) return proved;
  }
  const Certificate certificate = Certify(chip, pairs);
  const int flips = std::max(proved.flips, certificate.LeastFlips());
  return {flips, certificate.exact || flips < 0};
}

std::vector<ChipYield::Row> YieldRows(const std::vector<int>& chip_flips) {
  std::vector<ChipYield::Row> rows;
  const double all = chip_flips.size();
  for (int flips = 0, best = std::max(0, std::ranges::max(chip_flips)); flips <= best; ++flips) {
    const size_t good = std::ranges::count_if(chip_flips, [&](int got) { return got >= flips; });
    // The yield at which so many good chips, or more, would be drawn one time in twenty.
    const double bound =
        good == 0 ? 0 : boost::math::ibeta_inv(1.0 * good, all - good + 1, 0.05, InDoubles());
    rows.push_back({flips, good, good / all, bound});
  }
  return rows;
}

}  // namespace

std::shared_ptr<const Memory> DrawChip(const Model& model, const ChipOptions& options,
                                       size_t chip) {
  CheckChipOptions(model, options);
  Random random(options.seed, {chip});
  return Rebuild(model.memory(), [&](const MemoryTensor& tensor, Matrix<double>& values) {
    if (tensor.role != MemoryTensor::Role::kWeights) return;
    const double spread = options.variation * FullScaleOf(model, values);
    for (double& weight : values.values()) weight += spread * random.Normal();
    options.faults.Apply(tensor.layer, values);
  });
}

ChipYield CertifyChips(const Model& model, const ChipOptions& options, const Progress& progress) {
  CheckChipOptions(model, options);
  double cells = 0;
  for (const MemoryTensor& tensor : model.memory().Tensors()) {
    cells += std::visit([](auto view) { return 1.0 * view.rows() * view.cols(); }, tensor.values);
  }
  const bool side_by_side = cells <= kMostCellsOfSmallChip;
  // The weights, and their packed copies.
  RequireMemory(32 * cells * (side_by_side ? Threads() : 1), "certifying chips");

  const kernels::StopScope stoppable(progress.stop_requested);  // One network can take long.
  ChipYield result{.chip_flips = std::vector<int>(options.chips)};
  std::atomic<bool> exact = true;
  const auto certify = [&](size_t chip, size_t /*end*/) {
    const ProvedFlips proved =
        CertifyChip(*DrawChip(model, options, chip), model.pairs(), options.tolerance);
    result.chip_flips[chip] = proved.flips;
    if (!proved.exact) exact = false;
  };
  const auto tick = [&](size_t done) { progress.Step("certifying chips", done, options.chips); };
  if (side_by_side) kernels::ParallelFor(options.chips, 1, certify, tick);
  for (size_t chip = 0; !side_by_side && chip < options.chips; ++chip) {
    tick(chip);
    certify(chip, chip + 1);
  }
  result.exact = exact;
  result.rows = YieldRows(result.chip_flips);
  return result;
}

}  // namespace robam
