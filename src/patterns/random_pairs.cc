#include "robam/random_pairs.h"

#include <string_view>
#include <unordered_set>

#include "core/random.h"
#include "core/reject.h"
#include "core/spec.h"
#include "core/text.h"
#include "robam/limits.h"
#include "robam/options.h"

namespace robam {
namespace {

Patterns DrawSide(size_t count, size_t bits, double density, Random random) {
  // Where most patterns are taken, a free one takes many draws. This bounds the time to give up.
  const double most_repeats = 1e4 + 20.0 * count;
  Matrix<int8_t> side(count, bits);
  std::unordered_set<std::string_view> seen;
  for (size_t row = 0, repeats = 0; row < count;) {
    for (int8_t& bit : side.Row(row)) bit = random.Uniform() < density ? 1 : -1;
    if (seen.emplace(reinterpret_cast<const char*>(&side(row, 0)), bits).second) {
      ++row;
    } else if (++repeats > most_repeats) {
      Reject(
          "random: found only {} different patterns of {} bits at density {}, and not {}. Take "
          "fewer pairs, more bits or a density nearer 0.5",
          row, bits, density, count);
    }
  }
  return {.bits = std::move(side), .source = "random"};
}

}  // namespace

Pairs DrawPairs(const RandomPatterns& patterns, size_t count, uint64_t seed) {
  RequireMemory(count * (100 + 1.3 * (patterns.bits.a + patterns.bits.b)), "the random pairs");
  // Training and attacks number their streams from 0, and must not echo the patterns.
  constexpr uint64_t kStream = uint64_t{1} << 62;
  return {DrawSide(count, patterns.bits.a, patterns.density, Random(seed, {kStream})),
          DrawSide(count, patterns.bits.b, patterns.density, Random(seed, {kStream + 1}))};
}

std::optional<RandomSource> ParseRandomSource(std::string_view source) {
  if (!source.starts_with("random:")) return std::nullopt;
  const std::vector<OptionSpec> specs = {{"pairs", OptionType::kInteger, "", "", 1, kMaxPairs},
                                         {"bits", OptionType::kText, "", "64"},
                                         {"density", OptionType::kReal, "", "0.5", 0, 1},
                                         {"seed", OptionType::kInteger, "", "", 0}};
  const Options given("random", specs, SettingsInSpec(source, specs));
  const std::vector<std::string_view> widths = SplitTrimmed(given.Text("bits"), 'x');
  RandomSource parsed{{{ParseNumber<size_t>(widths.front()).value_or(0),
                        ParseNumber<size_t>(widths.back()).value_or(0)},
                       given.Real("density")}};
  for (const Side side : kSides) {
    const size_t bits = parsed.patterns.bits[side];
    if (widths.size() > 2 || bits < 1 || bits > kMaxBits) {
      Reject("random: bits is '{}', but must be one number or A's and B's, as in 64x48, up to {}",
             given.Text("bits"), kMaxBits);
    }
  }
  if (given.Has("pairs")) parsed.pairs = given.Integer("pairs");
  if (given.Has("seed")) parsed.seed = given.Integer("seed");
  return parsed;
}

}  // namespace robam
