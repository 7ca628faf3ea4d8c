// The table of attacks. Each is defined in the file of its family.
#include "attack/attack.h"

namespace robam {

Attack CleanAttack();
Attack NoiseAttack();
Attack MaskAttack();
Attack FlipAttack();
Attack TypoAttack();
Attack ShiftAttack();
Attack TurnAttack();
Attack ScaleAttack();
Attack ThinAttack();
Attack BoldAttack();
Attack FgsmAttack();
Attack FfgsmAttack();
Attack BimAttack();
Attack PgdAttack();
Attack UnevenAttack();
Attack RivalAttack();
Attack TowardsAttack();
Attack ShrinkAttack();
Attack MarginAttack();
Attack GreedyAttack();
Attack DriftAttack();
Attack StuckAttack();

const std::vector<Attack>& Attacks() {
  static const std::vector<Attack> attacks = {
      CleanAttack(),
      NoiseAttack(),
      MaskAttack(),
      FlipAttack(),
      TypoAttack(),
      ShiftAttack(),
      TurnAttack(),
      ScaleAttack(),
      ThinAttack(),
      BoldAttack(),
      FgsmAttack(),
      FfgsmAttack(),
      BimAttack(),
      PgdAttack(),
      UnevenAttack(),
      RivalAttack(),
      TowardsAttack(),
      ShrinkAttack(),
      MarginAttack(),
      GreedyAttack(),
      {"worst", "every attack that fits the budget; each cue keeps its worst result",
       LimitOptions()},
      DriftAttack(),
      StuckAttack(),
  };
  return attacks;
}

}  // namespace robam
