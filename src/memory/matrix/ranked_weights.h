// The weights that feed one output bit, and the flips that harm it most.
//
// Input j votes pattern_j * weight_j * target for the bit's right sign, `target`. Flipping it takes
// twice that vote from the margin, so the worst t flips are the t largest positive votes. A vote's
// size is that of its weight whatever the pattern, so one ranking serves every pair.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "robam/matrix.h"

namespace robam {

// Ranks only as deep as its questions need, which is seldom more than a few times the flips.
class RankedWeights {
 public:
  struct Damage {
    int flips = 0;
    double margin = 0;  // What is left after them.
  };

  // Starts over with a copy of `weights`.
  void Load(std::span<const double> weights);
  // Likewise with one column, which must stay valid, and the largest size in it. Trained weights
  // are mostly at full scale, so it is read only until enough of those are found.
  void LoadColumn(MatrixView<const double> column, double largest);

  // False unless `flips` flips certainly take less than `margin` from this pattern. Where it can,
  // it answers without ranking.
  bool SurelyOutlasts(std::span<const int8_t> pattern, int target, double margin, int flips);

  // Flips the most harmful bits one by one, until `most` are flipped, the margin is no longer above
  // `floor`, or no harmful bit is left.
  Damage Harm(std::span<const int8_t> pattern, int target, double margin, int most, double floor);

  // The bits that Harm flips, worst first; fewer than `count` if no more do harm.
  std::vector<size_t> WorstBits(std::span<const int8_t> pattern, int target, int count);

 private:
  struct Entry {
    double size;
    uint32_t input;
    int32_t sign;
  };

  // The most that `flips` flips can take from the margin of any pattern.
  double LossBound(int flips);
  void Restart();
  // Reads on until some more weights of the largest size are ranked. False if there are none.
  bool ReadColumn();
  // Ranks the next band of sizes. False if only zeros are left.
  bool Deepen();

  MatrixView<const double> column_;  // `weights_` holds as much of it as has been read.
  std::vector<double> weights_;
  std::vector<Entry> ranked_;
  std::vector<double> totals_;  // totals_[n] is the sum of the n largest sizes.
  double ranked_down_to_ = 0;   // Every larger or equal size in `weights_` is in `ranked_`.
  double band_ratio_ = 0;

  double last_flipped_ = 0;  // The size of the weight that Harm flipped last, whichever bit it fed.
  double largest_ = 0;
  // Each weight moved `cut_` towards zero, and the sum of the sizes that are left.
  std::vector<float> excess_;
  double cut_ = 0, total_excess_ = 0;
  int overlaps_left_ = 0;
};

}  // namespace robam
