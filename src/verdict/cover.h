// Whether a cue lies within the certificate.
#pragma once

#include <optional>

#include "robam/memory.h"
#include "space/space.h"

namespace robam {

struct Cover {
  const Space& space;
  // Without a certificate it is that of plain lookup, proved as far as a cue needs.
  const Radii* proved = nullptr;
  uint32_t hidden = kNoGroup;  // A group that counts as never stored.

  // Proves in one search what the answers of a batch would otherwise prove one by one. Each list
  // has a cue's nearest pair, and then its rivals.
  void Prepare(std::span<const Shortlist> standings) const;
  // The cue's distance from a pair of the answer's group whose radius takes it in. `rival` is the
  // nearest pair of another group.
  std::optional<double> DistanceWithin(const CueSet& cues, size_t row, const Search& search,
                                       Neighbour answer, std::optional<Neighbour> rival) const;
};

}  // namespace robam
