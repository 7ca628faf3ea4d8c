#pragma once

#include <memory>
#include <vector>

#include "robam/memory.h"

namespace robam {

// Kosko's BAM. The field on B is a M - threshold_b, and on A it is b M^T - threshold_a.
//
// With whole-number weights the field of a -1/0/+1 cue is exact, so a tie is a true tie. Any other
// field is summed in double precision, in the order of the cue's bits.
class MatrixMemory final : public Memory {
 public:
  struct Parts {
    Matrix<double> weights;   // width(A) x width(B)
    Matrix<double> backward;  // Laid out alike and used from B; empty if `weights` serves both.
    PerSide<std::vector<double>> thresholds;  // Each empty, or as long as its side.
  };

  // The sizes of the weights that feed each bit on the far side.
  struct FanIn {
    std::vector<double> total, largest;
  };

  // Throws InputError if the sizes disagree, a value is not finite, or whole-number weights are so
  // large that a field could pass 2^53 and stop being exact.
  explicit MatrixMemory(Parts parts);
  ~MatrixMemory() override;

  const Parts& parts() const { return parts_; }
  bool tied() const { return parts_.backward.empty(); }
  // The matrix used from side `from`; its rows are on the A side either way.
  const Matrix<double>& weights(Side from) const {
    return from == Side::kA || tied() ? parts_.weights : parts_.backward;
  }
  bool whole_weights() const { return whole_weights_; }
  // The largest magnitude that a cue within -1..+1 can give a field, before its threshold.
  double largest_field(Side from) const { return largest_field_[from]; }
  const FanIn& fan_in(Side from) const { return fan_in_[from]; }

  MemoryKind kind() const override { return MemoryKind::kMatrix; }
  size_t width(Side side) const override;
  Matrix<double> Field(Side from, MatrixView<const float> cues) const override;
  Matrix<float> Gradient(Side from, MatrixView<const float> cues,
                         const LossSlope& slope) const override;
  // Exact, except that a margin within rounding error of zero is counted as lost. Costs about one
  // pass over the stored patterns.
  Guarantee Prove(const Pairs& pairs, const std::vector<bool>& stored, Side from,
                  const Progress& progress) const override;
  // -a M b^T + a . threshold_a + b . threshold_b. An untied memory has none.
  std::optional<double> Energy(std::span<const float> a, std::span<const float> b) const override;
  // Aimed at the output bit that gives way first.
  std::vector<size_t> BreakingFlips(const Pairs& pairs, Side from, size_t pair) const override;
  std::vector<MemoryTensor> Tensors() const override;
  std::map<std::string, std::string> Attributes() const override { return {}; }

 private:
  struct Packed;

  Parts parts_;
  bool whole_weights_ = true;
  PerSide<FanIn> fan_in_;
  PerSide<double> largest_field_{};
  std::unique_ptr<Packed> packed_;
};

}  // namespace robam
