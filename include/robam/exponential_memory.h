#pragma once

#include <optional>

#include "robam/memory.h"

namespace robam {

// Wang and Don's exponential BAM: the field is softmax(beta * cue A^T) B.
//
// Without `beta` it takes the limit of large beta, which is nearest-neighbour lookup. Where several
// patterns are equally near, the field is zero on each bit that their partners disagree about: a
// majority of three would name a pair that the cue gives no reason to prefer.
//
// On a side of vectors, cue . pattern is their cosine, or else minus half their squared distance.
// Where either side is vectors, a cue recalls the partner that gets over half of the softmax.
class ExponentialMemory final : public Memory {
 public:
  // Throws InputError unless `beta` is absent, or positive and finite.
  explicit ExponentialMemory(Pairs pairs, std::optional<double> beta = std::nullopt);
  // Lookup of the nearest pattern in any of the poses. Throws InputError if no side has the shape
  // for them.
  ExponentialMemory(Pairs pairs, PoseRange poses);

  const Pairs& pairs() const { return pairs_; }
  std::optional<double> beta() const override { return beta_; }

  MemoryKind kind() const override { return MemoryKind::kExponential; }
  size_t width(Side side) const override { return pairs_.width(side); }
  Matrix<double> Field(Side from, MatrixView<const float> cues) const override;
  // Follows a softmax scaled for each cue so that the best pair leads its best rival by 1, or among
  // many pairs by log(pairs / 100). The true gradient underflows even at small beta. It knows
  // nothing of poses.
  Matrix<float> Gradient(Side from, MatrixView<const float> cues,
                         const LossSlope& slope) const override;
  // Exact for lookup, unless patterns share a label; a lower bound for a finite beta. A label that
  // several patterns share has no one partner, so from B lookup's guarantee is of the label.
  Guarantee Prove(const Pairs& pairs, const std::vector<bool>& stored, Side from,
                  const Progress& progress) const override;
  std::vector<bool> Stores(const Pairs& pairs, const Progress& progress) const override;
  // With a beta, the sum over the sides that are given of
  //
  //   -log(mean of exp(-beta |state - pattern|^2 / 2)) / beta.
  //
  // For patterns of one length that is the energy of Ramsauer and others (2021, equation 2).
  std::optional<double> Energy(std::span<const float> a, std::span<const float> b) const override;
  std::map<std::string, std::string> Attributes() const override;
  const Pairs* kept_pairs() const override { return &pairs_; }
  bool is_lookup() const override { return !beta_; }
  PoseRange poses() const override { return poses_; }

 private:
  Pairs pairs_;
  std::optional<double> beta_;
  PoseRange poses_;
};

}  // namespace robam
