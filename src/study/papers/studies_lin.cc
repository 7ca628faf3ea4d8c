// The experiments and claims of Lin, Yeap, Kiringa and Zhang (2025).
#include "study/papers/studies_lin.h"

#include <algorithm>

#include "robam/support/lists.h"
#include "study/papers/studies.h"

namespace robam::studies {
namespace {

using Texts = std::vector<std::string>;
using Checks = std::vector<Check>;

// The paper's words as mean squared errors. They follow its own usage: in Table 2 the strategies
// that it calls robust to an adversarial attack stay under 0.2, and the others lie far above.
constexpr double kAlmostNoError = 0.05;  // 1 bit in 80
constexpr double kResisted = 0.2;        // 1 bit in 20
constexpr double kTiedWithin = 0.02;

constexpr const char* kHalfMask = "mask:fraction=0.5";
constexpr const char* kUnitNoise = "noise:sigma=1";
constexpr const char* kMildFgsm = "fgsm:eps=0.2";
constexpr const char* kFigure8Fgsm = "fgsm:eps=0.9";

// The paper's claims about B-SRA are judged on the algorithm as printed, which is the row "sra".
constexpr const char* kLeaningSra = "sra, leaning";
constexpr const char* kLargeSuffix = ", large start";
constexpr const char* kIfLargeStart = "if training starts from large random weights";

// The settings under which the paper's ordering appears (docs/deep-networks.md).
std::string LargeStartSpec(const std::string& method, size_t divisor) {
  std::string spec =
      method + ":start=normal,hidden=256,rate=0.001,epochs=" + std::to_string(1500 / divisor);
  if (method != "bp" && method != "align") spec += ",lambda-orth=0.0001";
  if (method != "bp" && method != "orth") spec += ",lambda-align=0.1";
  return spec;
}

// Names and specs. The paper speaks of one start, the orthogonal one.
std::vector<std::pair<std::string, std::string>> Strategies(Texts names, size_t divisor,
                                                            const std::string& shape = "") {
  std::vector<std::pair<std::string, std::string>> methods;
  if (const auto sra = std::ranges::find(names, "sra"); sra != names.end()) {
    names.insert(sra + 1, kLeaningSra);
  }
  for (const std::string& name : names) {
    std::string spec = name;
    if (name.ends_with(kLargeSuffix)) {
      spec = LargeStartSpec(name.substr(0, name.find(',')), divisor);
    } else if (name == "sra" || name == kLeaningSra) {
      spec = name == "sra" ? "sra:lean=0" : "sra:lean=1";
    } else if (name == "bp" || name == "orth" || name == "align" || name == "same" ||
               name == "diff") {
      spec += ":start=orthogonal";
    }
    if (!shape.empty()) spec += (spec == name ? ":" : ",") + shape;
    methods.emplace_back(name, spec);
  }
  return methods;
}

// B-SRA has only the orthogonal start.
std::string FromLargeStart(const std::string& name) {
  return name == "sra" ? name : name + kLargeSuffix;
}

PrintedTable FromLargeStart(PrintedTable table) {
  table.title += ", from the large start";
  std::erase_if(table.lines, [](const PrintedTable::Line& line) { return line.name == "sra"; });
  for (PrintedTable::Line& line : table.lines) line.name = FromLargeStart(line.name);
  return table;
}

// The checks as they stand, and failing that from the large start.
std::vector<Claim::Case> FromEitherStart(const Checks& checks) {
  Checks large = checks;
  for (Check& check : large) {
    check.figure.name = FromLargeStart(check.figure.name);
    if (check.other) check.other->name = FromLargeStart(check.other->name);
  }
  return {{"", checks}, {kIfLargeStart, large}};
}

Checks operator+(Checks first, const Checks& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The paper's phrases as checks on so many pairs.
struct Phrases {
  size_t pairs;

  Figure Error(const std::string& name, const Texts& attacks) const {
    return {name, pairs, "output_mse", attacks};
  }
  Checks Each(const Texts& names, const Texts& attacks, Relation relation, double bound) const {
    Checks checks;
    for (const std::string& name : names) {
      for (const std::string& attack : attacks) {
        checks.push_back({Error(name, {attack}), relation, bound});
      }
    }
    return checks;
  }
  Checks Restore(const Texts& names, const Texts& attacks) const {
    return Each(names, attacks, Relation::kAtMost, kAlmostNoError);
  }
  Checks Resist(const Texts& names, const Texts& attacks) const {
    return Each(names, attacks, Relation::kAtMost, kResisted);
  }
  // A network that never learnt its pairs would fail for another reason.
  Checks Fail(const Texts& names, const Texts& attacks) const {
    return Restore(names, {"clean"}) + Each(names, attacks, Relation::kAbove, kResisted);
  }

  // These two compare the mean error over `attacks`.
  Checks Beats(const std::string& name, const Texts& rivals, const Texts& attacks) const {
    return Against(name, rivals, attacks, Relation::kBelow, -kTiedWithin);
  }
  Checks Matches(const std::string& name, const Texts& rivals, const Texts& attacks) const {
    return Against(name, rivals, attacks, Relation::kAtMost, kTiedWithin);
  }
  Checks Against(const std::string& name, const Texts& rivals, const Texts& attacks,
                 Relation relation, double margin) const {
    return Mapped(rivals, [&](const std::string& rival) {
      return Check{Error(name, attacks), relation, margin, Error(rival, attacks)};
    });
  }

  Checks Facts(const Texts& names, const Texts& facts, Relation relation, double bound) const {
    Checks checks;
    for (const std::string& name : names) {
      for (const std::string& fact : facts)
        checks.push_back({{name, pairs, fact}, relation, bound});
    }
    return checks;
  }
};

PrintedTable Scaled(PrintedTable table, size_t divisor) {
  for (PrintedTable::Line& line : table.lines) line.pairs /= divisor;
  return table;
}

constexpr const char* kSettingsNote =
    "The paper gives no widths, lambdas or epochs, so they are robam's defaults, and so is the "
    "learning rate, which is higher than the paper's 0.0001. Backpropagation starts from "
    "orthogonal weights, the only start that the paper mentions. The row \"sra\" is B-SRA as "
    "printed "
    "(lean 0), on which the claims are judged. The leaning one beside it is robam's own.";
constexpr const char* kLargeStartNote =
    "A \"large start\" draws 256 hidden units' weights from N(0, 0.1^2), and trains for 1500 "
    "epochs "
    "(300 if quick) at rate 0.001, with lambda-orth 0.0001 and lambda-align 0.1. These settings "
    "were chosen because they give the paper's ordering.";

// The paper shows FGSM for the digits alone, but speaks of both methods in general.
Study FirstExperiment(StudyInfo info, const std::string& figure, size_t divisor) {
  const Phrases is{info.pairs};
  const std::string fgsm_source =
      info.name == "mnist" ? "section 4.3" : "section 4.3, of the digits";
  return {.info = std::move(info),
          .notes = {kSettingsNote, kLargeStartNote,
                    "The paper reports this experiment in pictures and words."},
          .parts = {{Strategies({"sra", "bp", FromLargeStart("bp")}, divisor),
                     is.pairs,
                     {"clean", kHalfMask, kUnitNoise, kMildFgsm, kFigure8Fgsm}}},
          .captions = {{kHalfMask, figure + "a"},
                       {kUnitNoise, figure + "b"},
                       {kMildFgsm, "The attack of figure 1c"},
                       {kFigure8Fgsm, "The attack of figure 1d"}},
          .claims = {{"appendix D.1",
                      "B-SRA recalls clean patterns from half-masked and from noisy cues.",
                      {{"", is.Restore({"sra"}, {kHalfMask, kUnitNoise})}}},
                     {"appendix D.1", "B-BP fails on half-masked and on noisy cues.",
                      FromEitherStart(is.Fail({"bp"}, {kHalfMask, kUnitNoise}))},
                     {fgsm_source,
                      "B-SRA recalls accurately under FGSM at eps 0.9.",
                      {{"", is.Restore({"sra"}, {kFigure8Fgsm})}}},
                     {fgsm_source, "B-BP fails under FGSM at eps 0.2.",
                      FromEitherStart(is.Fail({"bp"}, {kMildFgsm}))}}};
}

Study DigitsExperiment(size_t divisor) {
  const Phrases is{20};
  Study study =
      FirstExperiment({"mnist", "B-BP against B-SRA, 20 digits to 20 others (figures 1 and 6)",
                       "mnist", is.pairs, 10},
                      "Figure 6", divisor);
  study.captions = {{kHalfMask, "Figures 1a and 6a"},
                    {kUnitNoise, "Figures 1b and 6b"},
                    {kMildFgsm, "Figure 1c"},
                    {kFigure8Fgsm, "Figure 1d"}};
  study.tables = {
      {.title = "Section 4.3: no wrong bit from a half-masked cue",
       .columns = {{"output B", "output_mse", Side::kA}, {"output A", "output_mse", Side::kB}},
       .lines = {{kHalfMask, "sra", is.pairs, {0, 0}}}}};
  study.claims.push_back({"section 4.3",
                          "B-SRA recalls half-masked digits without any wrong bit.",
                          {{"", is.Each({"sra"}, {kHalfMask}, Relation::kAlways, 0)}}});
  return study;
}

Study ScriptExperiment(size_t divisor) {
  const size_t pairs = 50 / divisor;
  Study study =
      FirstExperiment({"script", "B-BP against B-SRA, regular script to seal script (figure 7)",
                       "script", pairs, 50},
                      "Figure 7", divisor);
  study.probe = ProbeConvergence;
  study.claims.push_back({"section 1",
                          "B-SRA converges in fewer epochs than B-BP.",
                          {{"",
                            {{{"sra", pairs, "epochs_to_store"},
                              Relation::kBelow,
                              0,
                              Figure{"bp", pairs, "epochs_to_store"}}}}}});
  return study;
}

Study Ablation(size_t divisor) {
  const Phrases is{50 / divisor};
  const Texts table = {kTable2Noise, kTableFgsm, kPaperFfgsm, kFigure10Pgd};
  const Texts figures = {kFigure8Fgsm, kPaperFfgsm, kFigure10Pgd};
  Texts names = {"sra", "orth", "same", "diff", "align", "bp"};
  for (size_t i = 1; i < 6; ++i) names.push_back(FromLargeStart(names[i]));
  const auto nearer_orthogonal = [&](const char* owm) {
    return Check{{"diff", is.pairs, owm}, Relation::kBelow, 0, Figure{"same", is.pairs, owm}};
  };
  const PrintedTable one = Scaled(LinTable1(), divisor), two = Scaled(LinTable2(), divisor);
  return {
      .info = {"ablation", "six strategies from two starts (Tables 1 and 2, figures 2 and 8-10)",
               "script", is.pairs, 400},
      .notes = {kSettingsNote, kLargeStartNote},
      .parts = {{Strategies(names, divisor),
                 is.pairs,
                 {"clean", kHalfMask, "noise:sigma=2", kTable2Noise, kFigure8Fgsm, kTableFgsm,
                  kPaperFfgsm, kFigure10Pgd}}},
      .captions = {{kHalfMask, "Figure 2a"},
                   {"noise:sigma=2", "Figure 2b"},
                   {kFigure8Fgsm, "Figure 8"},
                   {kPaperFfgsm, "Figure 9"},
                   {kFigure10Pgd, "Figure 10"}},
      .tables = {one, FromLargeStart(one), two, FromLargeStart(two)},
      .claims = {
          {"Table 1",
           "B-SRA's matrices are orthogonal.",
           {{"", is.Facts({"sra"}, {"owm_a", "owm_b"}, Relation::kAtMost, 0.05)}}},
          {"Table 1",
           "B-SRA's gradient lies largely along the pattern: against it at A, with it at B.",
           {{"", is.Facts({"sra"}, {"gpa_a"}, Relation::kAtMost, -0.5) +
                     is.Facts({"sra"}, {"gpa_b"}, Relation::kAtLeast, 0.5)}}},
          {"Table 1", "Plain B-BP is almost perfectly aligned at B.",
           FromEitherStart(is.Restore({"bp"}, {"clean"}) +
                           is.Facts({"bp"}, {"gpa_b"}, Relation::kAtLeast, 0.9))},
          {"Table 1", "ALIGN and SAME are almost perfectly aligned at both ends.",
           FromEitherStart(
               is.Restore({"align", "same"}, {"clean"}) +
               is.Facts({"align", "same"}, {"gpa_a", "gpa_b"}, Relation::kAtLeast, 0.9))},
          {"appendix D.2", "SRA, ORTH, SAME and DIFF resist strong FGSM.",
           FromEitherStart(is.Resist({"sra", "orth", "same", "diff"}, {kFigure8Fgsm}))},
          {"appendix D.2", "SRA, ORTH and SAME resist FFGSM and PGD.",
           FromEitherStart(is.Resist({"sra", "orth", "same"}, {kPaperFfgsm, kFigure10Pgd}))},
          {"appendix D.2", "DIFF does not resist FFGSM and PGD.",
           FromEitherStart(is.Fail({"diff"}, {kPaperFfgsm, kFigure10Pgd}))},
          {"section 4.3.2", "DIFF is nearer to orthogonal than SAME.",
           FromEitherStart({nearer_orthogonal("owm_a"), nearer_orthogonal("owm_b")})},
          {"section 4.3.2", "Under FGSM and FFGSM, neither ORTH nor SAME beats SRA.",
           FromEitherStart(is.Matches("sra", {"orth", "same"}, {kTableFgsm}) +
                           is.Matches("sra", {"orth", "same"}, {kPaperFfgsm}))},
          {"Table 2", "Without the orthogonality term, BP and ALIGN fail under every attack.",
           FromEitherStart(is.Fail({"bp", "align"}, table))},
          {"section 4.3.2", "SAME and ORTH are more robust than DIFF.",
           FromEitherStart(is.Beats("same", {"diff"}, table) + is.Beats("orth", {"diff"}, table))},
          {"section 4.3.2", "Under strong noise ORTH is best, then SAME, then SRA.",
           FromEitherStart(is.Beats("orth", {"same"}, {kTable2Noise}) +
                           is.Beats("same", {"sra"}, {kTable2Noise}))},
          {"appendix D.2", "Over FGSM, FFGSM and PGD together, no strategy beats SAME.",
           FromEitherStart(is.Matches("same", {"sra", "orth", "diff", "align", "bp"}, figures))},
      }};
}

Study HundredPairs(size_t divisor) {
  const Phrases is{100 / divisor};
  const Texts names = {"sra", "orth", "same", "diff"}, rivals = {"sra", "orth", "diff"};
  const Texts table = {kTable3Noise, kTableFgsm, kPaperFfgsm, kPaperBim, kTablePgd};
  return {
      .info = {"script-100", "four strategies on 100 script pairs (Table 3, figures 3, 11 and 12)",
               "script", is.pairs, 170},
      .notes = {kSettingsNote},
      .parts = {{Strategies(names, divisor),
                 is.pairs,
                 {"clean", kHalfMask, kTable3Noise, kTableFgsm, kPaperFfgsm, kPaperBim,
                  kTablePgd}}},
      .captions = {{kHalfMask, "Figures 3a and 11"}, {kTable3Noise, "Figures 3b and 12"}},
      .tables = {Scaled(LinTable3(), divisor)},
      .claims = {
          {"section 4.4",
           "SRA and SAME recall half-masked cues with almost no error.",
           {{"", is.Restore({"sra", "same"}, {kHalfMask})}}},
          {"appendix D.3",
           "All four strategies recall half-masked cues reliably.",
           {{"", is.Resist(names, {kHalfMask})}}},
          {"section 4.4",
           "SAME has a clear lead under each of noise, FGSM and BIM.",
           {{"", is.Beats("same", rivals, {kTable3Noise}) + is.Beats("same", rivals, {kTableFgsm}) +
                     is.Beats("same", rivals, {kPaperBim})}}},
          {"appendix D.3",
           "Under noise, SRA and ORTH do better than DIFF.",
           {{"", is.Beats("sra", {"diff"}, {kTable3Noise}) +
                     is.Beats("orth", {"diff"}, {kTable3Noise})}}},
          {"section 4.4",
           "Over the five attacks together, SAME is the most robust.",
           {{"", is.Beats("same", rivals, table)}}}}};
}

Study Capacity(size_t divisor) {
  const Phrases few{50 / divisor}, more{100 / divisor}, most{200 / divisor};
  const Texts names = {"sra", "same"};
  const Texts table = {kTable4Noise, kTableFgsm, kPaperFfgsm, kPaperBim, kTablePgd};
  Texts attacks = {"clean", kHalfMask};
  attacks.insert(attacks.end(), table.begin(), table.end());
  Checks masked, ahead;
  for (const Phrases& is : {few, more, most}) {
    masked = masked + is.Resist(names, {kHalfMask});
    ahead = ahead + is.Beats("same", {"sra"}, table);
  }
  const auto same_holds_up = [&](const Texts& under) -> Checks {
    return {{most.Error("same", under), Relation::kAtMost, kTiedWithin, few.Error("same", under)},
            {most.Error("same", under), Relation::kAtMost, kTiedWithin, more.Error("same", under)}};
  };
  return {
      .info = {"capacity", "SRA and SAME on 50, 100 and 200 script pairs (Table 4, figure 4)",
               "script", most.pairs, 700},
      .notes = {kSettingsNote,
                "As in the paper, the networks for the most pairs have five layers, and the "
                "others three."},
      .parts = {{Strategies(names, divisor), few.pairs, attacks},
                {Strategies(names, divisor), more.pairs, attacks},
                {Strategies(names, divisor, "layers=5"), most.pairs, attacks}},
      .captions = {{kHalfMask, "Figure 4a"}, {kTable4Noise, "Figure 4b"}},
      .tables = {Scaled(LinTable4(), divisor)},
      .claims = {{"section 4.5",
                  "At every size, half-masked cues are recalled with few wrong bits.",
                  {{"", masked}}},
                 {"Table 4", "At every size, SAME is more robust than SRA.", {{"", ahead}}},
                 {"section 4.5",
                  "SRA grows less robust as it holds more pairs.",
                  {{"",
                    {{most.Error("sra", table), Relation::kAbove, kTiedWithin,
                      few.Error("sra", table)}}}}},
                 {"section 4.5",
                  "With five layers, SAME is as robust at 200 pairs as at 50 or 100.",
                  {{"", same_holds_up(table)}, {"under noise", same_holds_up({kTable4Noise})}}}}};
}

Study Honest(size_t divisor) {
  const Phrases is{50 / divisor};
  const Texts robust = {"sra", "orth", "same"};
  const auto energy_falls = [&](const Texts& names) {
    return is.Facts(names, {"energy_rises"}, Relation::kAlways, 0);
  };
  PrintedTable fgsm = Scaled(LinTable2(), divisor);
  fgsm.title = "Table 2's FGSM, set against the worst attack of the same budget";
  fgsm.note = "The paper's figures are for fgsm:eps=1.1, and ours for the attack named.";
  std::erase_if(fgsm.lines, [&](const PrintedTable::Line& line) {
    return line.attack != kTableFgsm || std::ranges::count(robust, line.name) == 0;
  });
  for (PrintedTable::Line line : std::vector(fgsm.lines)) {
    line.attack = "worst:eps=1.1";
    fgsm.lines.push_back(line);
  }
  return {
      .info = {"honest", "the same networks under the worst attack, beside robam's own methods",
               "script", is.pairs, 320},
      .notes = {kSettingsNote,
                "At eps 1 a cue can be moved to the midpoint of two stored patterns, so no memory "
                "is safe there, and past it the cue can simply be inverted. energy_rises is the "
                "share of cues, with noise of sigma 3.5, during "
                "whose recall the energy rises.",
                "The guard and detector are lookup written as weights, so their guarantees are "
                "lookup's, and owe nothing to training."},
      .parts = {{Strategies({"sra", "orth", "same", "bp", "hebbian", "max-margin", "noise-trained",
                             "noise-trained:guard", "detector", "lookup"},
                            divisor),
                 is.pairs,
                 {"clean", kHalfMask, kTable2Noise, kTableFgsm, kFigure10Pgd,
                  "worst:eps=0.2,0.5,0.8,1.1", "worst:flips=20,40,80,160"}}},
      .captions = {{"worst:eps=0.8", "Figure 10's budget"}},
      .probe = ProbeEnergy,
      .tables = {fgsm},
      .claims = {{"section 4.3.2",
                  "SRA, ORTH and SAME resist adversarial attack (at Table 2's eps of 1.1).",
                  {{"", is.Resist(robust, {"worst:eps=1.1"})},
                   {"if the attack is FGSM", is.Resist(robust, {kTableFgsm})}}},
                 {"appendix D.2",
                  "SRA, ORTH and SAME resist adversarial attack (at figure 10's eps of 0.8).",
                  {{"", is.Resist(robust, {"worst:eps=0.8"})},
                   {"if the attack is the paper's PGD", is.Resist(robust, {kFigure10Pgd})}}},
                 {"appendix D.2",
                  "Imperceptible changes (eps 0.2) do not deceive SRA, ORTH or SAME.",
                  {{"", is.Restore(robust, {"worst:eps=0.2"})}}},
                 {"section 2.1",
                  "The energy never rises during recall.",
                  {{"", energy_falls({"sra", "orth", "same", "bp"})},
                   {"if there is one matrix and no hidden layer", energy_falls({"max-margin"})}}}}};
}

}  // namespace

std::vector<Study> LinStudies(bool quick) {
  const size_t divisor = quick ? 5 : 1;
  return {FirstExperiment({"letters", "B-BP against B-SRA, capitals to small letters (figure 5)",
                           "letters", 26, 10},
                          "Figure 5", divisor),
          DigitsExperiment(divisor),
          ScriptExperiment(divisor),
          Ablation(divisor),
          HundredPairs(divisor),
          Capacity(divisor),
          Honest(divisor)};
}

}  // namespace robam::studies
