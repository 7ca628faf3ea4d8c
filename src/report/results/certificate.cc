// The record of `certify`.
#include "report/results/figures_text.h"
#include "report/results/terminal_pictures.h"
#include "robam/cells.h"
#include "robam/encoder.h"
#include "robam/media/results.h"

namespace robam {
namespace {

Record WitnessRecord(const ToleranceWitness& found, const Pairs& pairs) {
  const Witness& witness = found.witness;
  Record record{{"index", witness.pair},
                {"label", pairs.Label(witness.pair)},
                {"from", SideKey(witness.from)},
                {"flipped", witness.flipped},
                {"cue", BitString(std::span(witness.cue))},
                {"wrong_bits", witness.wrong_bits},
                {"shift", List{witness.pose.down, witness.pose.right}},
                {"turns", witness.pose.turns}};
  // What no flip spells is given as its values.
  if (witness.distance) {
    const std::vector<double> values(witness.cue.begin(), witness.cue.end());
    record.SetAll({{"cue", values}, {"distance", *witness.distance}});
  }
  if (const auto text = TextOfState(pairs, witness.from, Numbers::In(witness.cue)))
    record.Set("text", *text);
  if (found.chip) record.SetAll({{"unit", found.unit}, {"weights", found.weights}});
  return record;
}

Record YieldRecord(const ChipYield& result, const CertifyOptions& options) {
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

Record GuaranteeRecord(const Certification& result, Side side) {
  const auto& [flips, eps, radii] = result.certificate.from[side];
  const Ceiling& ceiling = result.ceilings[side];
  Record from{{"flips", flips},
              {"radius", radii.empty() ? Value(flips) : Value(radii)},
              {"lookup_flips", ceiling.lookup_flips},
              {"ceiling", report::NumberValue(ceiling.Least())},
              {"closest_pairs", ceiling.closest},
              {"closest_distance",
               ceiling.closest.empty() ? Value() : report::NumberValue(ceiling.distance)},
              {"unit", Cells(result.model.pairs(), side).unit()}};
  if (!radii.empty()) from.Set("lookup_radius", ceiling.radii);
  if (!eps.empty()) from.Set("eps", eps);
  return from;
}

List WeakestRecords(const Certification& result) {
  List records;
  for (size_t rank = 0; rank < result.weakest.size(); ++rank) {
    const size_t pair = result.weakest[rank];
    Record record{{"index", pair}, {"label", result.model.pairs().Label(pair)}};
    for (const Side side : result.certificate.sides) {
      Record from{{"flips", result.certificate.from[side].flips[pair]}};
      if (result.broken) {
        const auto& [flips, eps] = (*result.broken)[side];
        from.SetAll({{"broken_at_flips", flips[rank]}, {"broken_at_eps", eps[rank]}});
      }
      record.Set("from_" + SideKey(side), std::move(from));
    }
    records.emplace_back(std::move(record));
  }
  return records;
}

}  // namespace

Record CertificateRecord(const Model& model, const Settings& settings, const Progress& progress) {
  const CertifyOptions options = CertifyOptionsOf(model.pairs(), settings);
  const Certification result = Certify(model, options, progress);
  const Model& proved = result.model;
  const Certificate& certificate = result.certificate;
  const Pairs& pairs = proved.pairs();
  Record record{
      {"method", proved.provenance().method},         {"pairs", pairs.size()},
      {"stored", certificate.StoredCount()},          {"exact", certificate.exact},
      {"guaranteed_flips", certificate.LeastFlips()}, {"labels", pairs.labels()},
      {"shifts", proved.memory().poses().shifts},     {"turns", proved.memory().poses().turns}};
  record.Set("guaranteed_radius", report::NumberValue(certificate.LeastRadius()));
  if (result.lookup_as_weights) record.Set("lookup_as_weights", true);
  if (options.faults) record.Set("stuck_cells", result.stuck_cells);
  if (options.tolerance) record.Set("tolerance", *options.tolerance);
  if (result.yield) record.SetAll(YieldRecord(*result.yield, options));
  record.Set("duplicates", result.duplicates);
  if (result.well_radius) record.Set("well_radius", *result.well_radius);
  if (options.witness)
    record.Set("witness", result.witness ? WitnessRecord(*result.witness, pairs) : Value());
  if (result.objective) {
    const auto& [value, violations, penalties] = *result.objective;
    record.SetAll({{"objective", value}, {"violations", violations}, {"penalties", penalties}});
  }
  for (const Side side : certificate.sides)
    record.Set("from_" + SideKey(side), GuaranteeRecord(result, side));
  record.Set("weakest", WeakestRecords(result));
  return record;
}

}  // namespace robam
