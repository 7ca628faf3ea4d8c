// From the settings of `robam certify` to typed options.
#include "core/reject.h"
#include "robam/certify.h"
#include "robam/support/text.h"

namespace robam {
namespace {

std::vector<size_t> PairsNamedBy(const Pairs& pairs, const std::string& name) {
  std::vector<size_t> named;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (name == pairs.Label(pair) || name == fmt::format("#{}", pair)) named.push_back(pair);
  }
  if (named.empty()) {
    Reject("--pair is '{}', but the model's pairs are called {}", name,
           pairs.labels().empty() ? fmt::format("0 to {}", pairs.size() - 1)
                                  : Abridged(pairs.labels()));
  }
  return named;
}

}  // namespace

const std::vector<OptionSpec>& CertifyOptionSpecs() {
  static const std::vector<OptionSpec> specs = {
      {"weakest", OptionType::kInteger,
       "how many of the weakest pairs to list, and to attack if the certificate is not exact",
       std::to_string(CertifyOptions().weakest), 0},
      {"attack", OptionType::kFlag, "attack them even if it is exact"},
      {"witness", OptionType::kFlag, "show a cue with one more flip that one pass gets wrong"},
      {"pair", OptionType::kText,
       "the witness's pair, by label or as #INDEX; by default the weakest"},
      {.name = "from",
       .type = OptionType::kText,
       .help = "the side of the witness; by default the weaker",
       .choices = {"a", "b"}},
      {"objective", OptionType::kFlag,
       "count Shen and Cruz's objective f, and the violations at each distance"},
      {"count-budget", OptionType::kReal, "the most steps to spend on the objective",
       fmt::format("{:g}", kDefaultCountBudget), 0},
      {"tolerance", OptionType::kReal,
       "hold for all weights that are each off by up to this share of their own size", "", 0, 1},
      {"variation", OptionType::kReal,
       "also draw chips whose cells have Gaussian errors of this share of full scale, certify "
       "each, and give the yield",
       "", 0, 1},
      {"chips", OptionType::kInteger, "how many chips to draw", std::to_string(ChipOptions().chips),
       1, kMaxChips},
      {"seed", OptionType::kInteger, "fixes the chips that are drawn", "0", 0},
      FaultsOption()};
  return specs;
}

CertifyOptions CertifyOptionsOf(const Pairs& pairs, const Settings& settings) {
  const Options given("certify", CertifyOptionSpecs(), settings);
  for (const char* name : {"chips", "seed"}) {
    if (settings.contains(name) && !given.Has("variation"))
      Reject("--{} is for drawing chips. Give their --variation too, such as 0.05", name);
  }
  CertifyOptions options{.weakest = static_cast<size_t>(given.Integer("weakest")),
                         .attack = given.Flag("attack"),
                         .objective = given.Flag("objective"),
                         .count_budget = given.Real("count-budget"),
                         .chips = static_cast<size_t>(given.Integer("chips")),
                         .seed = static_cast<uint64_t>(given.Integer("seed"))};
  if (given.Has("tolerance")) options.tolerance = given.Real("tolerance");
  if (given.Has("faults")) options.faults = given.Table("faults");
  if (given.Has("variation")) options.variation = given.Real("variation");
  if (given.Flag("witness") || given.Has("pair") || given.Has("from")) {
    CertifyOptions::WitnessSearch& search = options.witness.emplace();
    if (given.Has("pair")) search.pairs = PairsNamedBy(pairs, given.Text("pair"));
    if (given.Has("from")) search.from = SideCalled(given.Text("from"));
  }
  return options;
}

}  // namespace robam
