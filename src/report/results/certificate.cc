// What `certify` works out.
#include <algorithm>
#include <tuple>

#include "core/reject.h"
#include "report/results/terminal_pictures.h"
#include "robam/cells.h"
#include "robam/chips.h"
#include "robam/encoder.h"
#include "robam/media/results.h"
#include "robam/objective.h"
#include "robam/witness.h"
#include "train/deep/guard.h"

namespace robam {
namespace {

// The pairs that the option `pair` names, or else all.
std::vector<size_t> NamedPairs(const Pairs& pairs, const Options& given) {
  std::vector<size_t> named;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (!given.Has("pair") || given.Text("pair") == pairs.Label(pair) ||
        given.Text("pair") == fmt::format("#{}", pair)) {
      named.push_back(pair);
    }
  }
  if (named.empty()) {
    Reject("--pair is '{}', but the model's pairs are called {}", given.Text("pair"),
           pairs.labels().empty() ? fmt::format("0 to {}", pairs.size() - 1)
                                  : Abridged(pairs.labels()));
  }
  return named;
}

Record WitnessRecord(const Witness& witness, const Pairs& pairs) {
  Record record{{"index", witness.pair},
                {"label", pairs.Label(witness.pair)},
                {"from", SideKey(witness.from)},
                {"flipped", witness.flipped},
                {"cue", BitString(std::span(witness.cue))},
                {"wrong_bits", witness.wrong_bits},
                {"shift", List{witness.pose.down, witness.pose.right}},
                {"turns", witness.pose.turns}};
  if (!Cells(pairs, witness.from).ordered())
    record.Set("text", TextOfState(pairs, witness.from, Numbers::In(witness.cue)));
  return record;
}

// The witness with the fewest flips, among the pairs and sides that were asked for.
Value WeakestWitness(const Model& model, const Certificate& certificate, const Options& given,
                     const Progress& progress) {
  std::vector<Side> sides = certificate.sides;
  if (given.Has("from")) sides = {SideCalled(given.Text("from"))};
  std::vector<std::tuple<int, size_t, Side>> candidates;
  for (const size_t pair : NamedPairs(model.pairs(), given)) {
    for (const Side side : sides) {
      candidates.emplace_back(certificate.from[side].flips[pair], pair, side);
    }
  }
  std::ranges::sort(candidates);
  for (size_t tried = 0; tried < candidates.size(); ++tried) {
    progress.Step("seeking a witness", tried, candidates.size());
    const auto& [flips, pair, side] = candidates[tried];
    if (!given.Has("tolerance")) {
      if (const auto witness = FindWitness(model, pair, side))
        return WitnessRecord(*witness, model.pairs());
    } else if (const auto found = FindWitnessWithin(model, given.Real("tolerance"), pair, side)) {
      Record record = WitnessRecord(found->witness, model.pairs());
      record.SetAll({{"unit", found->unit}, {"weights", found->weights}});
      return record;
    }
  }
  return {};
}

std::vector<Record> WeakestRecords(const Model& model, const Certificate& certificate,
                                   const Options& given, const Progress& progress) {
  const std::vector<size_t> weakest = WeakestPairs(certificate, given.Integer("weakest"));
  std::vector<Record> records;
  records.reserve(weakest.size());
  for (const size_t pair : weakest)
    records.push_back({{"index", pair}, {"label", model.pairs().Label(pair)}});
  const bool attack = !weakest.empty() && (!certificate.exact || given.Flag("attack"));
  for (const Side side : certificate.sides) {
    const BreakingPoints broken =
        attack ? SmallestBreaks(model, side, weakest, progress) : BreakingPoints();
    for (size_t rank = 0; rank < weakest.size(); ++rank) {
      Record from{{"flips", certificate.from[side].flips[weakest[rank]]}};
      if (attack)
        from.SetAll({{"broken_at_flips", broken.flips[rank]}, {"broken_at_eps", broken.eps[rank]}});
      records[rank].Set("from_" + SideKey(side), std::move(from));
    }
  }
  return records;
}

Record ChipsRecord(const Model& model, const Faults& faults, const Options& given,
                   const Progress& progress) {
  const ChipOptions options{.variation = given.Real("variation"),
                            .chips = static_cast<size_t>(given.Integer("chips")),
                            .seed = static_cast<uint64_t>(given.Integer("seed")),
                            .tolerance = given.Has("tolerance") ? given.Real("tolerance") : 0,
                            .faults = faults};
  const ChipYield result = CertifyChips(model, options, progress);
  List rows;
  for (const auto& [flips, chips, yield, lower_bound] : result.rows) {
    rows.emplace_back(
        Record{{"flips", flips}, {"chips", chips}, {"yield", yield}, {"lower_bound", lower_bound}});
  }
  return {{"variation", options.variation},
          {"chips", options.chips},
          {"seed", options.seed},
          {"chips_exact", result.exact},
          {"chip_flips", result.chip_flips},
          {"yield", std::move(rows)}};
}

}  // namespace

const std::vector<OptionSpec>& CertifyOptionSpecs() {
  static const std::vector<OptionSpec> specs = {
      {"weakest", OptionType::kInteger,
       "how many of the weakest pairs to list, and to attack if the certificate is not exact", "10",
       0},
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

Record CertificateRecord(const Model& model, const Settings& settings, const Progress& progress) {
  const Options given("certify", CertifyOptionSpecs(), settings);
  for (const char* name : {"chips", "seed"}) {
    if (settings.contains(name) && !given.Has("variation"))
      Reject("--{} is for drawing chips. Give their --variation too, such as 0.05", name);
  }
  if (given.Has("tolerance") && given.Flag("objective")) {
    Reject("the objective is counted for exact weights. Leave out --objective or --tolerance");
  }
  const Faults faults = given.Has("faults") ? Faults(model, given.Table("faults")) : Faults();
  const Model proved = faults.AppliedTo(model.WithOwnProofs());
  // First, so that a memory without cells is refused before it is proved.
  const Record chips =
      given.Has("variation") ? ChipsRecord(model, faults, given, progress) : Record();
  const Pairs& pairs = proved.pairs();
  const Certificate certificate = given.Has("tolerance")
                                      ? CertifyWithin(proved, given.Real("tolerance"), progress)
                                      : proved.certificate(progress);
  Record record{
      {"method", proved.provenance().method},         {"pairs", pairs.size()},
      {"stored", certificate.StoredCount()},          {"exact", certificate.exact},
      {"guaranteed_flips", certificate.LeastFlips()}, {"labels", pairs.labels()},
      {"shifts", proved.memory().poses().shifts},     {"turns", proved.memory().poses().turns}};
  if (HasGuard(model) || model.provenance().method == "detector")
    record.Set("lookup_as_weights", true);
  if (given.Has("faults")) record.Set("stuck_cells", faults.count());
  if (given.Has("tolerance")) record.Set("tolerance", given.Real("tolerance"));
  record.SetAll(chips);
  record.Set("duplicates", Duplicates(pairs, Side::kA));
  // F spans both sides' bits.
  const bool bits = Cells(pairs, Side::kA).ordered() && Cells(pairs, Side::kB).ordered();
  if (IsTiedMatrix(proved.memory()) && certificate.sides.size() == 2 && bits) {
    record.Set("well_radius", certificate.LeastFlips() + 1);
  }
  // These two can be refused, so they come before the slow attacks.
  if (given.Flag("witness") || given.Has("pair") || given.Has("from")) {
    record.Set("witness", WeakestWitness(proved, certificate, given, progress));
  }
  if (given.Flag("objective")) {
    const auto [value, violations, penalties] =
        CountObjective(proved.memory(), pairs, given.Real("count-budget"), progress);
    record.SetAll({{"objective", value}, {"violations", violations}, {"penalties", penalties}});
  }
  for (const Side side : certificate.sides) {
    const auto& [flips, eps] = certificate.from[side];
    const Ceiling ceiling = FindCeiling(pairs, side, proved.memory().poses(), progress);
    Record from{{"flips", flips},
                {"lookup_flips", ceiling.lookup_flips},
                {"ceiling", ceiling.flips},
                {"closest_pairs", ceiling.closest},
                {"closest_distance", ceiling.closest.empty() ? Value() : ceiling.distance},
                {"unit", Cells(pairs, side).unit()}};
    if (!eps.empty()) from.Set("eps", eps);
    record.Set("from_" + SideKey(side), std::move(from));
  }
  record.Set("weakest", WeakestRecords(proved, certificate, given, progress));
  return record;
}

}  // namespace robam
