// Attacks that the caller supplies.
#include <cmath>
#include <set>

#include "attack/attack.h"
#include "core/reject.h"
#include "robam/limits.h"

namespace robam {
namespace {

const Attack& StandInAttack() {
  static const Attack attack{
      .name = "own", .damage_cues = [](const AttackJob& job) { return job.clean; }, .random = true};
  return attack;
}

}  // namespace

ChosenAttack::ChosenAttack(const OwnAttack& given)
    : spec(given.name), attack(&StandInAttack()), options(given.name, {}, {}), own(&given) {}

void CheckOwnAttacks(const std::vector<std::string>& specs, const std::vector<OwnAttack>& own) {
  std::set<std::string> names;
  for (const AttackPoint& point : ExpandAttacks(specs)) names.insert(point.spec);
  for (const OwnAttack& attack : own) {
    if (!names.insert(attack.name).second) {
      Reject("two attacks are called {}. Give each a name of its own", attack.name);
    }
  }
}

Matrix<float> OwnCues(const OwnAttack& attack, const Model& model, Side from, uint64_t seed,
                      uint64_t trial) {
  Matrix<float> cues = attack.damage(model, from, seed, trial);
  const Pairs& pairs = model.pairs();
  if (cues.rows() != pairs.size() || cues.cols() != pairs.width(from)) {
    Reject("attack {} gave {} cues of {} values, but side {} has {} patterns of {} bits",
           attack.name, cues.rows(), cues.cols(), SideName(from), pairs.size(), pairs.width(from));
  }
  const float unknown = SpaceOf(pairs, from).Cover(0).front();
  for (float& value : cues.values()) {
    if (std::isnan(value)) value = unknown;
    if (std::abs(value) > kMaxCueValue) {
      Reject("attack {} gave the value {}. Keep cues within +-{}", attack.name, value,
             kMaxCueValue);
    }
  }
  return cues;
}

}  // namespace robam
