// The example in section IV of Shen and Cruz (2003).
#include "study/papers/dummy_bits.h"
#include "study/papers/studies.h"

namespace robam::studies {

Study ShenCruzStudy() {
  constexpr size_t kPairs = 3;
  const auto always = [](const char* name, const char* quantity, double value) {
    return Check{{name, kPairs, quantity}, Relation::kAlways, value};
  };
  return {
      .info = {"shen-cruz", "the genetic algorithm on Shen and Cruz's three pairs", "shen-cruz",
               kPairs, 2},
      .notes = {"The patterns are not the paper's own, but have its six Hamming distances, which "
                "fix every result.",
                "The well radius F is one more than the guaranteed flips. lost_at_1 and lost_at_2 "
                "count the failures among all states one and two flips from a pair, each tried "
                "with either side updated first."},
      .parts = {{{{"genetic", "genetic"},
                  {"hebbian", "hebbian"},
                  {"max-tolerance", "max-tolerance"},
                  {"max-margin", "max-margin"}},
                 kPairs,
                 {"clean", "flip:count=1", "worst:flips=1,2,3,4,5"}}},
      .captions = {{"flip:count=1", "The pairs of figure 2"}},
      .probe =
          [](const Model& model, RunRecord& record, const Progress& progress) {
            ProbeWells(model, record, progress);
            ProbeDummyBits(model, record, progress);
          },
      .tables = {{.title = "Section IV: the best weights and their radius",
                  .columns = {{"w1", "weight_1"},
                              {"w2", "weight_2"},
                              {"w3", "weight_3"},
                              {"F*", "well_radius"},
                              {"lost_at_1", "lost_at_1"}},
                  .lines = {{"", "genetic", kPairs, {14, 14, 15, 2, 0}}}},
                 DummyBitsTable(kPairs)},
      .claims = {
          {"section IV",
           "The genetic algorithm finds the weights (14, 14, 15).",
           {{"",
             {always("genetic", "weight_1", 14), always("genetic", "weight_2", 14),
              always("genetic", "weight_3", 15)}}}},
          {"section IV",
           "The largest radius that any pair weights reach is F* = 2.",
           {{"",
             {always("genetic", "well_radius", 2), always("max-tolerance", "well_radius", 2),
              always("max-tolerance", "proved", 1)}}}},
          {"section IV",
           "Every pair is recalled, and so is every input one flip from a pair.",
           {{"", {always("genetic", "stored", kPairs), always("genetic", "lost_at_1", 0)}}}},
          {"section V",
           "Some input one flip beyond the tolerance set fails to reach its pair.",
           {{"", {{{"genetic", kPairs, "lost_at_2"}, Relation::kAbove, 0}}}}},
          DummyBitsClaim(kPairs),
      }};
}

}  // namespace robam::studies
