// The means printed by Lin, Yeap, Kiringa and Zhang (2025). None of these figures is ours.
#include "study/papers/studies_lin.h"

namespace robam::studies {
namespace {

constexpr const char* kUnstatedSettings =
    "The paper gives no settings for this table. Its inputs fix those of the noise and FGSM. The "
    "other attacks have eps 1, and the input columns show how near that comes.";

std::vector<PrintedTable::Column> AttackColumns() {
  return {{"input A", "input_mse", Side::kA},
          {"output B", "output_mse", Side::kA},
          {"input B", "input_mse", Side::kB},
          {"output A", "output_mse", Side::kB}};
}

}  // namespace

PrintedTable LinTable1() {
  return {
      .title = "Table 1: alignment (GPA) and orthogonality (OWM)",
      .note = "OWM grows with the hidden width, which the paper does not give.",
      .columns = {{"GPA A", "gpa_a"}, {"GPA B", "gpa_b"}, {"OWM A", "owm_a"}, {"OWM B", "owm_b"}},
      .lines = {
          {"", "sra", 50, {-0.96, 0.561, 0, 0}},
          {"", "orth", 50, {-0.31, 0.989, 18.796, 11.159}},
          {"", "same", 50, {0.99, 0.99, 37.442, 16.872}},
          {"", "diff", 50, {-0.979, 0.969, 10.89, 7.268}},
          {"", "align", 50, {0.99, 0.999, 695.247, 524.527}},
          {"", "bp", 50, {-0.09, 0.999, 684.59, 526.135}},
      }};
}

PrintedTable LinTable2() {
  return {.title = "Table 2: mean squared error under attack",
          .note =
              "The paper gives no settings for this table. Its inputs fix those of the noise and "
              "FGSM. For FFGSM and PGD we use the weaker ones of its figures 9 and 10.",
          .columns = AttackColumns(),
          .lines = {
              {kTable2Noise, "sra", 50, {12.27, 0.674, 12.243, 0.196}},
              {kTable2Noise, "orth", 50, {12.26, 0.06, 12.255, 0.038}},
              {kTable2Noise, "same", 50, {12.217, 0.42, 12.25, 0.066}},
              {kTable2Noise, "diff", 50, {12.279, 1.336, 12.231, 1.311}},
              {kTable2Noise, "align", 50, {12.268, 1.95, 12.251, 1.943}},
              {kTable2Noise, "bp", 50, {12.239, 1.964, 12.252, 1.958}},
              {kTableFgsm, "sra", 50, {1.21, 0.0, 1.21, 0.004}},
              {kTableFgsm, "orth", 50, {1.21, 0.006, 1.21, 0.037}},
              {kTableFgsm, "same", 50, {1.21, 0.005, 1.21, 0.04}},
              {kTableFgsm, "diff", 50, {1.21, 0.167, 1.21, 0.0}},
              {kTableFgsm, "align", 50, {1.21, 1.867, 1.21, 1.882}},
              {kTableFgsm, "bp", 50, {1.21, 1.903, 1.21, 1.899}},
              {kPaperFfgsm, "sra", 50, {1.387, 0.0, 2.184, 0.004}},
              {kPaperFfgsm, "orth", 50, {1.388, 0.004, 2.187, 0.037}},
              {kPaperFfgsm, "same", 50, {1.388, 0.005, 2.18, 0.041}},
              {kPaperFfgsm, "diff", 50, {1.387, 0.672, 2.182, 0.985}},
              {kPaperFfgsm, "align", 50, {1.386, 1.894, 2.183, 1.921}},
              {kPaperFfgsm, "bp", 50, {1.388, 1.924, 2.184, 1.935}},
              {kFigure10Pgd, "sra", 50, {1.648, 0.387, 2.042, 0.004}},
              {kFigure10Pgd, "orth", 50, {1.645, 0.011, 2.042, 0.038}},
              {kFigure10Pgd, "same", 50, {1.645, 0.168, 2.041, 0.04}},
              {kFigure10Pgd, "diff", 50, {1.649, 1.398, 2.042, 0.581}},
              {kFigure10Pgd, "align", 50, {1.649, 1.951, 2.041, 1.908}},
              {kFigure10Pgd, "bp", 50, {1.646, 1.964, 2.04, 1.925}},
          }};
}

PrintedTable LinTable3() {
  return {.title = "Table 3: mean squared error under attack",
          .note = kUnstatedSettings,
          .columns = AttackColumns(),
          .lines = {
              {kTable3Noise, "sra", 100, {1.44, 0.407, 1.44, 0.097}},
              {kTable3Noise, "orth", 100, {1.442, 0.557, 1.44, 0.574}},
              {kTable3Noise, "same", 100, {1.441, 0.023, 1.44, 0.019}},
              {kTable3Noise, "diff", 100, {1.444, 0.354, 1.44, 0.319}},
              {kTableFgsm, "sra", 100, {1.21, 2.057, 1.21, 0.564}},
              {kTableFgsm, "orth", 100, {1.21, 1.468, 1.21, 0.101}},
              {kTableFgsm, "same", 100, {1.21, 0.0, 1.21, 0.0}},
              {kTableFgsm, "diff", 100, {1.21, 1.663, 1.21, 0.0}},
              {kPaperFfgsm, "sra", 100, {0.575, 0.05, 0.95, 1.81}},
              {kPaperFfgsm, "orth", 100, {0.591, 0.669, 0.93, 1.373}},
              {kPaperFfgsm, "same", 100, {0.58, 0.075, 0.899, 0.115}},
              {kPaperFfgsm, "diff", 100, {0.57, 0.414, 0.893, 1.774}},
              {kPaperBim, "sra", 100, {0.94, 1.842, 0.998, 0.371}},
              {kPaperBim, "orth", 100, {0.804, 1.937, 0.976, 0.187}},
              {kPaperBim, "same", 100, {0.755, 0.062, 0.975, 0.0}},
              {kPaperBim, "diff", 100, {0.845, 1.534, 0.947, 0.231}},
              {kTablePgd, "sra", 100, {0.885, 1.647, 0.984, 0.113}},
              {kTablePgd, "orth", 100, {0.822, 2.304, 0.937, 1.055}},
              {kTablePgd, "same", 100, {0.782, 1.258, 0.921, 0.125}},
              {kTablePgd, "diff", 100, {0.823, 1.383, 0.897, 0.773}},
          }};
}

PrintedTable LinTable4() {
  return {.title = "Table 4: mean squared error under attack",
          .note = kUnstatedSettings,
          .columns = AttackColumns(),
          .lines = {
              {kTable4Noise, "sra", 50, {2.25, 0.46, 2.251, 0.192}},
              {kTable4Noise, "same", 50, {2.253, 0.057, 2.247, 0.08}},
              {kTable4Noise, "sra", 100, {2.247, 0.455, 2.252, 0.195}},
              {kTable4Noise, "same", 100, {2.253, 0.073, 2.251, 0.083}},
              {kTable4Noise, "sra", 200, {2.252, 0.493, 2.251, 0.205}},
              {kTable4Noise, "same", 200, {2.253, 0.061, 2.246, 0.082}},
              {kTableFgsm, "sra", 50, {1.21, 1.227, 1.21, 0.743}},
              {kTableFgsm, "same", 50, {1.21, 0.002, 1.21, 0.013}},
              {kTableFgsm, "sra", 100, {1.21, 1.219, 1.21, 0.739}},
              {kTableFgsm, "same", 100, {1.21, 0.001, 1.21, 0.013}},
              {kTableFgsm, "sra", 200, {1.21, 1.293, 1.21, 0.796}},
              {kTableFgsm, "same", 200, {1.21, 0.002, 1.21, 0.011}},
              {kPaperFfgsm, "sra", 50, {0.565, 0.02, 0.962, 1.913}},
              {kPaperFfgsm, "same", 50, {0.528, 0.023, 0.916, 0.038}},
              {kPaperFfgsm, "sra", 100, {0.565, 0.021, 0.962, 1.91}},
              {kPaperFfgsm, "same", 100, {0.528, 0.034, 0.916, 0.056}},
              {kPaperFfgsm, "sra", 200, {0.568, 0.021, 0.961, 1.907}},
              {kPaperFfgsm, "same", 200, {0.53, 0.025, 0.915, 0.037}},
              {kPaperBim, "sra", 50, {0.856, 1.668, 0.957, 0.777}},
              {kPaperBim, "same", 50, {0.652, 0.694, 0.875, 0.255}},
              {kPaperBim, "sra", 100, {0.856, 1.666, 0.957, 0.777}},
              {kPaperBim, "same", 100, {0.653, 0.68, 0.875, 0.253}},
              {kPaperBim, "sra", 200, {0.864, 1.688, 0.954, 0.833}},
              {kPaperBim, "same", 200, {0.657, 0.679, 0.866, 0.27}},
              {kTablePgd, "sra", 50, {0.843, 1.58, 0.936, 0.609}},
              {kTablePgd, "same", 50, {0.711, 1.205, 0.859, 0.29}},
              {kTablePgd, "sra", 100, {0.843, 1.583, 0.936, 0.608}},
              {kTablePgd, "same", 100, {0.71, 1.228, 0.859, 0.297}},
              {kTablePgd, "sra", 200, {0.848, 1.592, 0.933, 0.653}},
              {kTablePgd, "same", 200, {0.714, 1.211, 0.849, 0.307}},
          }};
}

}  // namespace robam::studies
