// A memory together with its pairs, its certificate and the record of how it was made.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "robam/certificate.h"
#include "robam/memory.h"
#include "robam/pairs.h"

namespace robam {

// What a method found out while training. It holds no timings, so that a seed fixes a model's
// bytes.
struct Summary {
  // Numbers are finite. Integers too large for 64 bits are strings.
  using Fact = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>,
                            std::vector<std::string>>;

  std::string stop_reason;   // Why training ended, as a phrase; empty for a direct formula.
  bool interrupted = false;  // Stopped on request: this is the best memory so far.
  std::vector<std::pair<std::string, Fact>> facts;     // Named in snake_case, in display order.
  std::vector<std::string> notes;                      // Sentences that the user should read.
  std::vector<double> pair_weights;                    // For the weighted methods.
  std::map<std::string, std::vector<double>> history;  // Curves, one value per step.

  bool operator==(const Summary&) const = default;
};

struct Provenance {
  std::string method;
  std::map<std::string, std::string> options;  // With the defaults filled in.
  uint64_t seed = 0;
  Summary summary;

  bool operator==(const Provenance&) const = default;
};

// Immutable, and safe to share between threads.
class Model {
 public:
  // Certifies `memory` on `pairs`. Throws InputError if their widths differ.
  Model(const Pairs& pairs, const std::shared_ptr<const Memory>& memory, Provenance provenance,
        const Progress& progress = {});
  // Takes a certificate that is already known to be that of `memory` on `pairs`.
  Model(Pairs pairs, std::shared_ptr<const Memory> memory, Provenance provenance,
        Certificate certificate);

  const Pairs& pairs() const { return pairs_; }
  const Memory& memory() const { return *memory_; }
  const std::shared_ptr<const Memory>& shared_memory() const { return memory_; }
  const Provenance& provenance() const { return provenance_; }
  const Certificate& certificate() const { return certificate_; }

 private:
  Pairs pairs_;
  std::shared_ptr<const Memory> memory_;
  Provenance provenance_;
  Certificate certificate_;
};

// Writes one safetensors file. If that fails or is killed, an existing file stays whole.
void SaveModel(const Model& model, const std::filesystem::path& path);

// Verifies the checksum and every shape. Throws InputError for a missing, cut or altered file, and
// for one from a newer release.
Model LoadModel(const std::filesystem::path& path);

}  // namespace robam
