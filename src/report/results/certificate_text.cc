#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/results/figures_text.h"
#include "robam/cells.h"
#include "robam/media/results.h"

namespace robam {
namespace {

// A label that several patterns share does not say which is meant.
std::string PairName(const Pairs& pairs, const Value& index) {
  const size_t pair = index.integer();
  return pairs.many_to_one() ? fmt::format("{} (#{})", pairs.Label(pair), pair) : pairs.Label(pair);
}

std::string GuaranteesText(const Record& certificate, const Pairs& pairs) {
  const bool exact = certificate["exact"].flag();
  const PoseRange poses{static_cast<int>(certificate["shifts"].integer()),
                        certificate["turns"].flag()};
  TextTable table({"", ""});
  if (certificate.Has("stuck_cells"))
    table.Add({"stuck cells", ValueText(certificate["stuck_cells"])});
  if (certificate.Has("tolerance")) {
    table.Add({"tolerance", fmt::format("every weight may be off by {} of its size",
                                        ValueText(certificate["tolerance"]))});
  }
  table.Add({"stored", fmt::format("{} of {}", certificate["stored"].integer(),
                                   Counted(pairs.size(), "pair"))});
  table.Add({"certificate", exact ? "exact" : "a lower bound"});
  if (certificate.Has("well_radius")) {
    table.Add({"well radius",
               fmt::format("F {} {}", exact ? "=" : ">=", certificate["well_radius"].integer())});
  }
  for (const Side side : DamagedSides(pairs)) {
    const Value& from = certificate["from_" + SideKey(side)];
    const double flips =
        std::ranges::min_element(from["radius"].items(), {}, &Value::number)->number();
    std::string text = flips < 0 ? "no guarantee for the whole set"
                                 : report::DamageText(pairs, side, flips) + " repaired in any cue" +
                                       report::PosesText(RangeOnSide(pairs, side, poses));
    if (const List& closest = from["closest_pairs"].items(); !closest.empty()) {
      text += fmt::format("; the ceiling is {}, set by pairs {} and {}, which lie {} apart",
                          report::RadiusText(from["ceiling"].number()), PairName(pairs, closest[0]),
                          PairName(pairs, closest[1]),
                          report::RadiusText(from["closest_distance"].number()));
    }
    table.Add({fmt::format("from {}", SideName(side)), text});
  }
  if (!certificate["duplicates"].items().empty())
    table.Add({"duplicates", report::DuplicatesText(pairs)});
  return table.Take() + report::UnitsText(pairs);
}

// A guarantee is rounded down and an attack's budget up, so that neither claims too much.
std::string ProvedEpsText(double eps) { return fmt::format("{:.3f}", std::floor(eps * 1e3) / 1e3); }
std::string BrokenEpsText(double eps) { return fmt::format("{:.3f}", std::ceil(eps * 1e3) / 1e3); }

std::string YieldText(const Record& certificate) {
  if (!certificate.Has("yield")) return "";
  const auto percent = [](const Value& share) {  // Rounded down, past any error in the last digit.
    return fmt::format("{:.1f}%", std::floor(share.number() * 1e3 + 1e-9) / 10);
  };
  const List& rows = certificate["yield"].items();
  const int64_t chips = certificate["chips"].integer();
  TextTable table({">flips", ">chips", ">yield", ">at least"});
  for (size_t at = 0; at < rows.size(); ++at) {
    if (at + 1 < rows.size() && rows[at + 1]["chips"].integer() == chips) continue;
    table.Add({ValueText(rows[at]["flips"]), ValueText(rows[at]["chips"]),
               percent(rows[at]["yield"]), percent(rows[at]["lower_bound"])});
  }
  return fmt::format(
      "\n{} with variation {}, {}:\n{}\n"
      "chips: those that repair this many flips for every pair. at least: the yield's lower "
      "bound,\n"
      "at 95% confidence. The other figures are for weights without variation.\n",
      Counted(chips, "chip"), ValueText(certificate["variation"]),
      certificate["chips_exact"].flag() ? "each certified exactly" : "some with only a lower bound",
      table.Take());
}

std::string WeakestPairsText(const Record& certificate, const Pairs& pairs) {
  const List& weakest = certificate["weakest"].items();
  if (weakest.empty()) return "";
  const bool attacked = !weakest.front()["from_a"]["broken_at_flips"].null();
  const auto is_real = [&](Side side) {
    return !certificate["from_" + SideKey(side)]["lookup_radius"].null();
  };
  const bool real = std::ranges::any_of(DamagedSides(pairs), is_real);
  std::vector<std::string> headings = {"pair", "from", real ? ">radius" : ">flips", ">lookup",
                                       ">eps"};
  if (attacked) headings.insert(headings.end(), {">broken at flips", ">at eps"});
  TextTable table(headings);
  for (const Value& entry : weakest) {
    const size_t pair = entry["index"].integer();
    for (const Side side : DamagedSides(pairs)) {
      const Value &all = certificate["from_" + SideKey(side)],
                  &own = entry["from_" + SideKey(side)];
      const bool stored = own["flips"].integer() >= 0;
      const auto radius = [&](const char* key) {
        return report::RadiusText(all[key].items()[pair].number());
      };
      std::vector<std::string> cells = {
          side == Side::kA ? PairName(pairs, entry["index"]) : "", std::string(SideName(side)),
          stored ? radius("radius") : "not stored",
          radius(is_real(side) ? "lookup_radius" : "lookup_flips"),
          stored && !all["eps"].null() ? ProvedEpsText(all["eps"].items()[pair].number()) : "-"};
      if (attacked) {
        const double flips = own["broken_at_flips"].number(), eps = own["broken_at_eps"].number();
        cells.insert(cells.end(),
                     {flips < 0 ? "-" : NumberText(flips), eps < 0 ? "-" : BrokenEpsText(eps)});
      }
      table.Add(cells);
    }
  }
  return fmt::format(
      "\n{}, weakest first:\n{}\n"
      "{}. lookup: the same for nearest-neighbour\n"
      "lookup. eps: one pass is also proved right if every value moves by less than this.\n{}",
      weakest.size() == pairs.size() ? "Every pair"
                                     : fmt::format("{} of {} pairs", weakest.size(), pairs.size()),
      table.Take(),
      real ? "radius: any cue this near is proved to be recalled"
           : "flips: one pass is proved to repair any this many",
      attacked ? "broken at: the smallest attack seen to make recall fail.\n" : "");
}

std::string ObjectiveText(const Record& certificate) {
  if (!certificate.Has("objective")) return "";
  const List &violations = certificate["violations"].items(),
             &penalties = certificate["penalties"].items();
  TextTable table({">distance", ">violations", ">penalty H"});
  for (size_t at = 0; at < violations.size(); ++at) {
    table.Add({std::to_string(at + 1), violations[at].text(), penalties[at].text()});
  }
  return fmt::format("\nobjective f = {}\n{}", certificate["objective"].text(), table.Take());
}

std::string WitnessText(const Record& certificate, const Pairs& pairs, const std::string& advice) {
  if (!certificate.Has("witness")) return "";
  const Value& witness = certificate["witness"];
  if (witness.null()) return fmt::format("\nNo witness: {}.\n", WhyNoWitness(certificate));
  const Side from = SideCalled(witness["from"].text());
  const Cells cells(pairs, from);
  const size_t flips = witness["flipped"].items().size();
  const std::string moved =
      witness["distance"].null()
          ? Counted(flips, cells.unit())
          : fmt::format("a move of {:.9g} {}s", witness["distance"].number(), cells.unit());
  TextTable table({"", ""});
  const auto add = [&](const std::string& name, const std::string& text) {
    if (!text.empty()) table.Add({name, text});
  };
  add("witness", fmt::format("pair {} from {}, with {}", PairName(pairs, witness["index"]),
                             SideName(from), moved));
  if (!witness["text"].null()) add("cue", witness["text"].text());
  add("first moved", report::PoseText(witness.record()));
  add(std::string(cells.words().places), ValueText(witness["flipped"], 12));
  if (!witness["unit"].null()) {
    add(fmt::format("weights into unit {}", witness["unit"].integer()),
        ValueText(witness["weights"], 8));
  }
  add(fmt::format("wrong or tied on {}", SideName(Opposite(from))),
      ValueText(witness["wrong_bits"], 12));
  add("to see it", advice);
  return '\n' + table.Take();
}

}  // namespace

std::string WhyNoWitness(const Record& certificate) {
  return certificate["exact"].flag()
             ? "no cue with one more flip fails from there"
             : "this certificate is a lower bound, and no cue with just one more flip was found to "
               "fail. robam evaluate --save-cues writes the cues of attacks";
}

std::string CertificateText(const Record& certificate, const Pairs& pairs,
                            const std::string& witness_advice) {
  const char* credit =
      certificate.Has("lookup_as_weights")
          ? "The guarantee is that of lookup written as weights, and not of training.\n"
          : "";
  return GuaranteesText(certificate, pairs) + credit + YieldText(certificate) +
         WeakestPairsText(certificate, pairs) + ObjectiveText(certificate) +
         WitnessText(certificate, pairs, witness_advice);
}

}  // namespace robam
