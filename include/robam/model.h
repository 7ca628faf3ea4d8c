// A memory together with its pairs, its certificate and the record of how it was made.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "robam/calibration.h"
#include "robam/certificate.h"
#include "robam/memory.h"
#include "robam/pairs.h"

namespace robam {

// What ended training: the method's own rule, the option time-limit, or a request to stop.
enum class StopCause { kOwnRule, kTimeLimit, kInterrupted };

// What a method found out while training. It holds no timings, so that a seed fixes a model's
// bytes.
struct Summary {
  // Numbers are finite. Integers too large for 64 bits are strings.
  using Fact = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>,
                            std::vector<std::string>>;

  std::string stop_reason;  // Why training ended, as a phrase; empty for a direct formula.
  std::vector<std::pair<std::string, Fact>> facts;     // Named in snake_case, in display order.
  std::vector<std::string> notes;                      // Sentences that the user should read.
  std::vector<double> pair_weights;                    // For the weighted methods.
  std::map<std::string, std::vector<double>> history;  // Curves, one value per step.
  StopCause stop_cause = StopCause::kOwnRule;

  // Stopped on request: this is the best memory so far.
  bool interrupted() const { return stop_cause == StopCause::kInterrupted; }
  bool operator==(const Summary&) const = default;
};

struct Provenance {
  std::string method;
  std::map<std::string, std::string> options;  // With the defaults filled in.
  uint64_t seed = 0;
  Summary summary;

  bool operator==(const Provenance&) const = default;
};

// Proving every pair of a lookup takes time that grows with the square of their number.
inline constexpr size_t kMostPairsCertifiedUnasked = 5000;

// Immutable, cheap to copy, and safe to share between threads.
//
// A pair's proof is made when it is first needed, and is then kept and shared by all copies. No
// result depends on the order in which proofs were asked for.
class Model {
 public:
  // Proves nothing yet. Throws InputError if the memory does not fit the pairs.
  Model(Pairs pairs, std::shared_ptr<const Memory> memory, Provenance provenance = {});
  // Proves every pair at once.
  Model(Pairs pairs, std::shared_ptr<const Memory> memory, Provenance provenance,
        const Progress& progress);
  // Takes a certificate that is already known to be that of `memory` on `pairs`.
  Model(Pairs pairs, std::shared_ptr<const Memory> memory, Provenance provenance,
        Certificate certificate);

  const Pairs& pairs() const { return pairs_; }
  const Memory& memory() const { return *memory_; }
  const std::shared_ptr<const Memory>& shared_memory() const { return memory_; }
  const Provenance& provenance() const { return provenance_; }

  // For each pair, whether it is stored both ways. This costs about one pass from each side.
  const std::vector<bool>& stored(const Progress& progress = {}) const;
  bool Stored(size_t pair) const { return stored()[pair]; }
  size_t StoredCount() const;

  // The certificate's flips for the `chosen` pairs, without proving any others. Asking for many at
  // once is cheaper than asking for each.
  std::vector<int> ProvedFlips(std::span<const size_t> chosen, Side from,
                               const Progress& progress = {}) const;
  // Proves all that is left.
  const Certificate& certificate(const Progress& progress = {}) const;
  // Whether certificate() has nothing left to prove.
  bool certified() const;
  // Whether it is saved and reported without waiting for that: a large lookup, or a model whose
  // training was interrupted.
  bool certified_only_on_request() const;

  // For one of DamagedSides(). The calibration is measured when it is first needed, and then kept.
  const Strangers& strangers(Side side) const;
  const Calibration& calibration(Side side, const Progress& progress = {}) const;
  bool calibrated(Side side) const;
  // The same model with other strangers, and their calibration if that is already known; Calibrate
  // in robam/calibrate.h also checks them. Throws InputError if they cannot show their share.
  Model WithStrangers(Side side, Strangers strangers, std::optional<Calibration> known = {}) const;

  // The same pairs, record and calibration, with other weights.
  Model WithMemory(std::shared_ptr<const Memory> memory) const;
  // The same model, with the same proofs, under another record.
  Model WithProvenance(Provenance provenance) const;
  // The same model, without any proof that rests on a given certificate, such as a file's.
  Model WithOwnProofs() const;

 private:
  struct Proofs;
  struct Refusal;

  void Prove(std::vector<bool> wanted, const Progress& progress) const;

  Pairs pairs_;
  std::shared_ptr<const Memory> memory_;
  Provenance provenance_;
  std::shared_ptr<Proofs> proofs_;
  PerSide<std::shared_ptr<Refusal>> refusals_;
};

// Writes one safetensors file. If that fails or is killed, an existing file stays whole. It takes
// a ModelLock (robam/model_lock.h), so it waits for an edit of that file, and throws InputError
// rather than replace anything but a model or an empty file.
// It first proves what is left of the certificate, unless certified_only_on_request(), and
// calibrates, unless training was interrupted.
void SaveModel(const Model& model, const std::filesystem::path& path,
               const Progress& progress = {});

// Verifies the checksum and every shape. Throws InputError for a missing, cut or altered file, and
// for one from a newer release.
Model LoadModel(const std::filesystem::path& path);

}  // namespace robam
