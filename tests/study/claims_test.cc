#include "study/papers/claims.h"

#include <algorithm>
#include <atomic>

#include "robam/media/report.h"
#include "robam/media/study_data.h"
#include "study/papers/studies.h"
#include "support/pairs.h"

namespace robam::studies {
namespace {

// Two seeds of methods x and y, whose errors have means 0.25 and 0.5.
Comparison TwoMethods() {
  Comparison comparison{test::WangPairs()};
  for (const uint64_t seed : {0, 1}) {
    for (const Side from : kSides) {
      const double error = (seed == 1 && from == Side::kB) ? 1 : 0;
      for (const auto& [name, factor] : {std::pair("x", 1), std::pair("y", 2)}) {
        comparison.rows.push_back({.name = name,
                                   .pairs = 3,
                                   .seed = seed,
                                   .attack = "noise",
                                   .from = from,
                                   .output_mse = factor * error});
      }
    }
    comparison.runs.push_back({"x", 3, seed, {}, {{"steady", 2}, {"varying", 1 + 2.0 * seed}}});
  }
  comparison.runs.back().measures["rare"] = 2;
  return comparison;
}

TEST(Claims, AVerdictFollowsFromItsChecks) {
  const Figure x{"x", 3, "output_mse", {"noise"}}, y{"y", 3, "output_mse", {"noise"}};
  const auto holds = [](const Check& check) {
    return JudgeClaim({"", "", {{"", {check}}}}, TwoMethods()).verdict == Verdict::kHolds;
  };
  EXPECT_TRUE(holds({x, Relation::kAtMost, 0.25}));
  EXPECT_FALSE(holds({x, Relation::kAtMost, 0.24}));
  EXPECT_FALSE(holds({x, Relation::kBelow, 0.25}));
  EXPECT_TRUE(holds({x, Relation::kAtLeast, 0.25}));
  EXPECT_FALSE(holds({x, Relation::kAbove, 0.25}));
  EXPECT_TRUE(holds({x, Relation::kBelow, -0.2, y}));
  EXPECT_FALSE(holds({x, Relation::kBelow, -0.3, y}));
  EXPECT_TRUE(holds({{"x", 3, "steady"}, Relation::kAlways, 2}));
  EXPECT_FALSE(holds({{"x", 3, "varying"}, Relation::kAlways, 2}));
  // What was not measured in full passes nothing.
  EXPECT_FALSE(holds({{"x", 3, "rare"}, Relation::kAtMost, 9}));
  EXPECT_FALSE(holds({{"x", 3, "output_mse", {"noise", "mask"}}, Relation::kAtMost, 9}));

  const Check yes{x, Relation::kAtMost, 1}, no{x, Relation::kAtMost, 0};
  const JudgedClaim partly = JudgeClaim(
      {"", "", {{"", {yes, no}}, {"if a", {no}}, {"if b", {yes}}, {"if c", {yes}}}}, TwoMethods());
  EXPECT_EQ(partly.verdict, Verdict::kHoldsOnlyIf);
  EXPECT_EQ(partly.condition, "if b");
  EXPECT_EQ(JudgeClaim({"", "", {{"", {no}}, {"if a", {no}}}}, TwoMethods()).verdict,
            Verdict::kDoesNotHold);
}

// Comparison that hold the figures of a paper's own tables, with every clean cue recalled.
Comparison AsPrinted(const Study& study) {
  Comparison comparison{test::WangPairs()};
  for (const PrintedTable& table : study.tables) {
    for (const PrintedTable::Line& line : table.lines) {
      if (line.values.empty()) continue;
      RunRecord record{line.name, line.pairs};
      for (size_t i = 0; i < table.columns.size(); ++i) {
        const PrintedTable::Column& column = table.columns[i];
        record.measures[column.quantity] = line.values[i];
        if (column.quantity != "output_mse") continue;
        CompareRow row{.name = line.name,
                       .pairs = line.pairs,
                       .attack = "clean",
                       .from = column.from.value_or(Side::kA)};
        comparison.rows.push_back(row);
        row.attack = line.attack;
        row.output_mse = line.values[i];
        comparison.rows.push_back(row);
      }
      if (line.attack.empty()) comparison.runs.push_back(record);
    }
  }
  return comparison;
}

// The rules are fair to the paper if its own numbers pass them.
TEST(Claims, ThePapersOwnTablesPassTheRules) {
  std::vector<std::string> failed;
  size_t judged = 0;
  for (const Study& study : AllStudies(false)) {
    if (study.info.name == "honest") continue;  // Its table sets other attacks beside the paper's.
    for (const Claim& claim : study.claims) {
      const JudgedClaim result = JudgeClaim(claim, AsPrinted(study));
      if (!std::ranges::all_of(result.cases.front().checks,
                               [](const auto& check) { return check.value.has_value(); })) {
        continue;
      }
      ++judged;
      if (result.verdict != Verdict::kHolds) failed.push_back(claim.statement);
    }
  }
  EXPECT_GE(judged, 14);
  // Here Table 3 contradicts the appendix: it has ORTH at 0.57 and DIFF at 0.34.
  EXPECT_EQ(failed, std::vector<std::string>{"Under noise, SRA and ORTH do better than DIFF."});
}

TEST(Claims, AStoppedStudyJudgesNothingAndStandInsAreNamed) {
  size_t finished = 0;
  const ReproduceOptions options{.seeds = {0}, .on_rows = [&](auto&&...) { ++finished; }};
  const std::vector<StudyResult> results = Reproduce(ReadStudyData(ListStudies(), std::nullopt),
                                                     options, {{}, [&] { return finished == 2; }});
  ASSERT_EQ(results.size(), 9);
  EXPECT_EQ(results.front().comparison.runs.size(), 2);
  for (const StudyResult& result : results) {
    EXPECT_FALSE(result.complete);
    EXPECT_TRUE(result.claims.empty());
    EXPECT_TRUE(result.data.starts_with("the built-in "));
    EXPECT_EQ(result.notes.front().find("stand in") != std::string::npos,
              result.study.data != "letters" && result.study.data != "shen-cruz");
    EXPECT_NE(ReportHtml(StudiesReport({result}, "")).find("not judged"), std::string::npos);
  }
}

TEST(Claims, ARunThatFailsIsNamedAndTheOthersGoOn) {
  const ReproduceOptions options{.study = "shen-cruz", .seeds = {0}};
  const StudyData data = ReadStudyData(FindStudies("shen-cruz"), std::nullopt);
  size_t calls = 0;
  const Progress progress{{}, [&] {
                            if (++calls == 2) throw InputError("out of memory");
                            return false;
                          }};
  const StudyResult result = Reproduce(data, options, progress).front();
  EXPECT_EQ(result.failure, "genetic on 3 pairs with seed 0: out of memory");
  EXPECT_EQ(result.comparison.runs.size(), 3);
  EXPECT_TRUE(result.claims.empty());
}

// An energy that grows each time it is asked for, or shrinks.
class DriftingMemory final : public Memory {
 public:
  explicit DriftingMemory(double step) : step_(step) {}
  MemoryKind kind() const override { return MemoryKind::kDeep; }
  size_t width(Side /*side*/) const override { return 9; }
  Matrix<double> Field(Side /*from*/, MatrixView<const float> cues) const override {
    return Matrix<double>::From(cues);
  }
  Matrix<float> Gradient(Side /*from*/, MatrixView<const float> /*cues*/,
                         const LossSlope& /*slope*/) const override {
    return {};
  }
  std::optional<double> Energy(std::span<const float> /*a*/,
                               std::span<const float> /*b*/) const override {
    return step_ * ++calls_;
  }

 private:
  double step_;
  mutable std::atomic<int> calls_ = 0;
};

TEST(Claims, TheEnergyProbeSeesARiseAndOnlyARise) {
  for (const double step : {1.0, 0.0, -1.0}) {
    RunRecord record;
    ProbeEnergy(Model(test::WangPairs(), std::make_shared<DriftingMemory>(step), {}), record, {});
    EXPECT_EQ(record.measures.at("energy_rises"), step > 0 ? 1 : 0);
  }
}

}  // namespace
}  // namespace robam::studies
