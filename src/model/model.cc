#include "robam/model.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/reject.h"
#include "memory/lookup/lookup.h"
#include "model/proofs.h"
#include "verdict/verdict.h"

namespace robam {

struct PartialCertificate {
  std::vector<bool> proved;  // For each pair. The certificate's other entries mean nothing.
  Certificate certificate;
};

namespace {

// Whether the proof itself finds which pairs are stored. A matrix's costs little more than finding
// them, and a pattern with poses is stored only if no pose of it is a rival's.
bool IsProvedWhole(const Memory& memory) {
  return memory.traits().linear || memory.poses().moves();
}

}  // namespace

// The lock is never held while proving: a callback may wait for a thread that wants it. Threads
// that need the same proof at once may each make it, and get the same result.
struct Model::Proofs {
  // Takes the entries that `fresh` has and this lacks.
  void Add(const PartialCertificate& fresh) {
    const std::lock_guard lock(mutex);
    if (whole) return;
    const size_t count = fresh.proved.size();
    known.proved.resize(count);
    known.certificate.exact &= fresh.certificate.exact;
    for (const Side side : kSides) {
      const Certificate::Direction& given = fresh.certificate.from[side];
      auto& [flips, eps, radii] = known.certificate.from[side];
      flips.resize(count);
      eps.resize(std::max(eps.size(), given.eps.size()));
      radii.resize(given.radii.size());
      for (size_t pair = 0; pair < count; ++pair) {
        if (!fresh.proved[pair]) continue;
        flips[pair] = given.flips[pair];
        if (!given.eps.empty()) eps[pair] = given.eps[pair];
        if (!radii.empty()) radii[pair] = given.radii[pair];
      }
    }
    for (size_t pair = 0; pair < count; ++pair) {
      if (fresh.proved[pair]) known.proved[pair] = true;
    }
    whole = std::ranges::count(known.proved, false) == 0;
  }

  std::mutex mutex;
  PartialCertificate known{.certificate = {.exact = true}};
  std::vector<bool> stored;
  // Once these are set, `known` and `stored` no longer change, and are read without the lock.
  std::atomic<bool> whole = false, has_stored = false;
  bool taken_on_trust = false;  // Set before it is shared.
};

// As with proofs, threads that need the calibration at once may each measure it.
struct Model::Refusal {
  Strangers strangers;
  std::optional<Calibration> calibration;
  std::atomic<bool> ready = calibration.has_value();
  std::mutex mutex;
};

Model::Model(Pairs pairs, std::shared_ptr<const Memory> memory, Provenance provenance)
    : pairs_(std::move(pairs)),
      memory_(std::move(memory)),
      provenance_(std::move(provenance)),
      proofs_(std::make_shared<Proofs>()),
      refusals_{std::make_shared<Refusal>(), std::make_shared<Refusal>()} {
  RequireSameWidths(*memory_, pairs_);
  const auto damaged = DamagedSides(pairs_);
  proofs_->known.certificate.sides.assign(damaged.begin(), damaged.end());
  RequireSuits(pairs_, memory_->kind(), "a memory of weights");
  if (const Pairs* kept = memory_->kept_pairs(); kept != nullptr && !SamePatterns(*kept, pairs_)) {
    Reject("the memory keeps other pairs than the model's. Make both of the same pairs");
  }
}

Model::Model(Pairs pairs, std::shared_ptr<const Memory> memory, Provenance provenance,
             const Progress& progress)
    : Model(std::move(pairs), std::move(memory), std::move(provenance)) {
  certificate(progress);
}

Model::Model(Pairs pairs, std::shared_ptr<const Memory> memory, Provenance provenance,
             Certificate certificate)
    : Model(std::move(pairs), std::move(memory), std::move(provenance)) {
  for (const Side side : kSides) {
    const auto& [flips, eps, radii] = certificate.from[side];
    const auto fits = [&](const auto& list) {
      return list.empty() || list.size() == pairs_.size();
    };
    if (flips.size() != pairs_.size() || !fits(eps) || !fits(radii)) {
      Reject("the sizes of the pairs and the certificate disagree on side {}", SideName(side));
    }
  }
  proofs_->Add({std::vector<bool>(pairs_.size(), true), std::move(certificate)});
  proofs_->taken_on_trust = true;
}

const std::vector<bool>& Model::stored(const Progress& progress) const {
  if (proofs_->has_stored) return proofs_->stored;
  std::vector<bool> found;
  if (certified() || IsProvedWhole(*memory_)) {
    for (const int flips : certificate(progress).from.a.flips) found.push_back(flips >= 0);
  } else {
    found = StoredPairs(*memory_, pairs_, progress);
  }
  const std::lock_guard lock(proofs_->mutex);
  if (!proofs_->has_stored) proofs_->stored = std::move(found);
  proofs_->has_stored = true;
  return proofs_->stored;
}

size_t Model::StoredCount() const { return std::ranges::count(stored(), true); }

bool Model::certified() const { return proofs_->whole; }

bool Model::certified_only_on_request() const {
  return provenance_.summary.interrupted() ||
         (IsPlainLookup(*memory_) && pairs_.size() > kMostPairsCertifiedUnasked);
}

void Model::Prove(std::vector<bool> wanted, const Progress& progress) const {
  const auto add = [&](Certificate fresh) {
    LowerForMovedRivals(fresh, pairs_, memory_->poses(), progress);
    proofs_->Add({std::move(wanted), std::move(fresh)});
  };
  if (IsProvedWhole(*memory_)) {
    wanted.assign(pairs_.size(), true);
    return add(Certify(*memory_, pairs_, progress));
  }
  std::vector<bool> chosen = stored(progress);
  bool any = false;
  {
    const std::lock_guard lock(proofs_->mutex);
    const std::vector<bool>& proved = proofs_->known.proved;
    for (size_t pair = 0; pair < wanted.size(); ++pair) {
      wanted[pair] = wanted[pair] && (proved.empty() || !proved[pair]);
      chosen[pair] = chosen[pair] && wanted[pair];
      any = any || wanted[pair];
    }
  }
  if (any) add(CertifyChosen(*memory_, pairs_, chosen, progress));
}

std::vector<int> Model::ProvedFlips(std::span<const size_t> chosen, Side from,
                                    const Progress& progress) const {
  std::vector<bool> wanted(certified() ? 0 : pairs_.size());
  for (const size_t pair : chosen) {
    if (pair >= pairs_.size()) {
      Reject("there is no pair {}: the model's pairs are numbered 0 to {}", pair,
             pairs_.size() - 1);
    }
    if (!wanted.empty()) wanted[pair] = true;
  }
  if (!wanted.empty()) Prove(std::move(wanted), progress);
  std::vector<int> flips;
  flips.reserve(chosen.size());
  const std::lock_guard lock(proofs_->mutex);
  for (const size_t pair : chosen)
    flips.push_back(proofs_->known.certificate.from[from].flips[pair]);
  return flips;
}

const Certificate& Model::certificate(const Progress& progress) const {
  if (!certified()) Prove(std::vector<bool>(pairs_.size(), true), progress);
  return proofs_->known.certificate;
}

const Strangers& Model::strangers(Side side) const { return refusals_[side]->strangers; }
bool Model::calibrated(Side side) const { return refusals_[side]->ready; }

const Calibration& Model::calibration(Side side, const Progress& progress) const {
  Refusal& refusal = *refusals_[side];
  if (refusal.ready) return *refusal.calibration;
  Calibration fresh =
      Calibrated(SpaceOf(pairs_, side), memory_->poses(), refusal.strangers, progress);
  const std::lock_guard lock(refusal.mutex);
  if (!refusal.ready) refusal.calibration = std::move(fresh);
  refusal.ready = true;
  return *refusal.calibration;
}

Model Model::WithStrangers(Side side, Strangers strangers, std::optional<Calibration> known) const {
  const Space& space = SpaceOf(pairs_, side);
  if (strangers.share) RequireShowable(*strangers.share, StrangersTried(space, strangers), side);
  if (known && known->limits.size() != BudgetsOf(space).size())
    Reject("the calibration of side {} is not one of these pairs", SideName(side));
  Model model = *this;
  model.refusals_[side].reset(new Refusal{std::move(strangers), std::move(known)});
  return model;
}

Model Model::WithMemory(std::shared_ptr<const Memory> memory) const {
  Model model(pairs_, std::move(memory), provenance_);
  model.refusals_ = refusals_;
  return model;
}

Model Model::WithProvenance(Provenance provenance) const {
  Model model = *this;
  model.provenance_ = std::move(provenance);
  return model;
}

Model Model::WithOwnProofs() const { return proofs_->taken_on_trust ? WithMemory(memory_) : *this; }

}  // namespace robam
