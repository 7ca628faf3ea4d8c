// The attacks and tables of Lin, Yeap, Kiringa and Zhang (2025).
#pragma once

#include "study/papers/claims.h"

namespace robam::studies {

// The text speaks of the noise's "variance", but the tables' input errors show it to be sigma.
inline constexpr const char* kTable2Noise = "noise:sigma=3.5";
inline constexpr const char* kTable3Noise = "noise:sigma=1.2";
inline constexpr const char* kTable4Noise = "noise:sigma=1.5";
inline constexpr const char* kTableFgsm = "fgsm:eps=1.1";
inline constexpr const char* kPaperFfgsm = "ffgsm:eps=1,alpha=2";
inline constexpr const char* kPaperBim = "bim:eps=1,alpha=0.1";
inline constexpr const char* kFigure10Pgd = "pgd:eps=0.8,alpha=2";
inline constexpr const char* kTablePgd = "pgd:eps=1,alpha=2";

PrintedTable LinTable1();
PrintedTable LinTable2();
PrintedTable LinTable3();
PrintedTable LinTable4();

}  // namespace robam::studies
