#include "robam/model.h"

#include "core/reject.h"

namespace robam {

Model::Model(const Pairs& pairs, const std::shared_ptr<const Memory>& memory, Provenance provenance,
             const Progress& progress)
    : Model(pairs, memory, std::move(provenance), Certify(*memory, pairs, progress)) {}

Model::Model(Pairs pairs, std::shared_ptr<const Memory> memory, Provenance provenance,
             Certificate certificate)
    : pairs_(std::move(pairs)),
      memory_(std::move(memory)),
      provenance_(std::move(provenance)),
      certificate_(std::move(certificate)) {
  const auto damaged = DamagedSides(pairs_);
  certificate_.sides.assign(damaged.begin(), damaged.end());
  for (const Side side : kSides) {
    const auto& [flips, eps] = certificate_.from[side];
    if (memory_->width(side) != pairs_.width(side) || flips.size() != pairs_.size() ||
        !(eps.empty() || eps.size() == pairs_.size())) {
      Reject("the sizes of the pairs, the memory and the certificate disagree on side {}",
             SideName(side));
    }
  }
  if (pairs_.many_to_one() && memory_->kind() != MemoryKind::kExponential) {
    Reject("only an exponential memory can hold patterns that share a label");
  }
}

}  // namespace robam
