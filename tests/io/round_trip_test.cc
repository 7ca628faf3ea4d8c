// Seeded properties: whatever is written reads back as it was.
#include <random>

#include "robam/media/builtin.h"
#include "robam/media/matrix_files.h"
#include "support/scratch.h"

namespace robam::test {
namespace {

using RoundTrip = WithFiles;

const Coding kCodingsToTry[] = {
    {},
    {.threshold = 0.25, .dtype = "float64"},
    {.minus = 0, .plus = 1, .dtype = "bool"},
    {.minus = 0, .plus = 1, .dtype = "float32"},
    {.minus = 0, .plus = 255, .dtype = "uint8"},
    {.minus = 0, .plus = 255, .threshold = -0.5, .dtype = "uint8"},
    {.minus = 0, .plus = 16, .dtype = "int64"},
    {.minus = 1, .plus = 2, .dtype = "int32"},
    {.medium = Coding::Medium::kPicture, .minus = 255, .plus = 0, .dtype = "uint8"},
    {.medium = Coding::Medium::kPicture, .minus = 0, .plus = 255, .dtype = "uint8"},
};
const Shape kShapesToTry[] = {{1}, {2}, {3}, {7}, {9}, {65}, {2, 2}, {5, 3}, {4, 1}, {2, 3, 2}};

Pairs OnePairOf(const Shape& shape, const Coding& coding) {
  size_t width = 1;
  for (const size_t axis : shape) width *= axis;
  const Patterns side{Matrix<int8_t>(1, width, 1), shape, coding};
  return {side, side};
}

TEST_F(RoundTrip, RecalledPatternsComeBackWithTheirUnknownBits) {
  const char* const outputs[] = {"o.npy", "o.csv", "o.tsv", "o.txt", "o.png", "o.pgm", "o"};
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Shape& shape = kShapesToTry[random() % std::size(kShapesToTry)];
    const size_t coding = random() % std::size(kCodingsToTry),
                 output = random() % std::size(outputs);
    if (shape.size() > 2 && output > 2) continue;  // Pictures have two axes.
    const Pairs pairs = OnePairOf(shape, kCodingsToTry[coding]);
    Matrix<int8_t> bits(output == 4 || output == 5 ? 1 : 1 + random() % 4, pairs.width(Side::kA));
    // Files that lack one of -1, 0 and +1 are the ones whose coding is in doubt.
    const int8_t values[] = {static_cast<int8_t>(random() % 3 - 1),
                             static_cast<int8_t>(random() % 3 - 1),
                             static_cast<int8_t>(random() % 3 - 1)};
    for (int8_t& bit : bits.values()) bit = values[random() % 3];
    SCOPED_TRACE(testing::Message() << outputs[output] << ", coding " << coding << ", shape "
                                    << ShapeText(shape) << ": " << Spelled(bits));

    std::filesystem::remove_all(Path("o"));
    PatternWriter writer(Path(outputs[output]), pairs, Side::kA, bits.rows());
    writer.Append(bits, {});
    writer.Commit();
    EXPECT_NO_THROW(EXPECT_EQ(Spelled(AllCues(Path(outputs[output]), pairs)), Spelled(bits)));
  }
}

TEST_F(RoundTrip, AnswersComeBackInOrderWhetherStoredOrNot) {
  const Pairs pairs = TypedPairs({"10", "01"}, {"110", "001"});
  const Pairs others = TypedPairs({"10", "01"}, {"010", "111"});
  PatternWriter writer(Path("o.npy"), pairs, Side::kB, 7);
  writer.Append(Answers{pairs, Side::kB, {1, {}, 0, {}}, {{}, {1, 0, -1}, {}, {}}}, {});
  writer.Append(Bits({"011"}), {});
  writer.Append(Answers{others, Side::kB, {1}}, {});
  writer.Append(Answers{pairs, Side::kB, {1}}, {});
  writer.Commit();
  EXPECT_EQ(Spelled(CueReader(Path("o.npy"), pairs, Side::kB).Next(9).cues),
            "001 1?0 110 ??? 011 111 001");
}

TEST_F(RoundTrip, NoisyCuesComeBackUnclamped) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const size_t coding = random() % std::size(kCodingsToTry);
    const Pairs pairs =
        OnePairOf(kShapesToTry[random() % std::size(kShapesToTry)], kCodingsToTry[coding]);
    Matrix<float> cues = NormalMatrix<float>(1 + random() % 3, pairs.width(Side::kA), random, 1.5);
    cues.data()[random() % cues.size()] = 0;
    const std::string path = Path(trial % 2 == 0 ? "cues.npy" : "cues.csv");
    WriteCues(path, cues, pairs, Side::kA);
    const Matrix<float> back = AllCues(path, pairs);
    ASSERT_EQ(back.size(), cues.size());
    for (size_t k = 0; k < cues.size(); ++k) {
      // Rescaling in double precision errs far below one step of a float.
      ASSERT_FLOAT_EQ(back.data()[k], cues.data()[k]) << "coding " << coding << ", " << path;
    }
  }
}

TEST_F(RoundTrip, MatricesComeBackExactly) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 60; ++trial) {
    Matrix<double> matrix = NormalMatrix<double>(1 + random() % 4, 1 + random() % 4, random,
                                                 std::pow(10.0, trial - 30));
    if (trial % 3 == 0) {
      for (double& value : matrix.values())
        value = static_cast<double>(random() % 3 * 5 + random() % 2);
    }
    WriteNpy(Path("m.npy"), matrix, trial % 3 == 0 ? "int16" : "float64");
    WriteCsv(Path("m.csv"), matrix);
    EXPECT_EQ(ReadMatrices(Path("m.npy")).at(0).values, matrix);
    EXPECT_EQ(ReadMatrices(Path("m.csv")).at(0).values, matrix) << Contents("m.csv");
  }
  EXPECT_TRUE(Rejects([&] { WriteNpy(Path("m.npy"), Matrix<double>(1, 1, 128), "int8"); },
                      "int8 cannot hold 128"));
}

TEST_F(RoundTrip, AFileCutAtAnyLengthIsRefused) {
  const Pairs pairs = ReadPairs("shen-cruz", std::nullopt).pairs;
  for (const std::string name : {"o.npy", "o.png", "o.pgm", "o.pbm"}) {
    PatternWriter writer(Path(name), pairs, Side::kA, 1);
    writer.Append(pairs.bits(Side::kA).Rows(1, 1), {});
    writer.Commit();
    EXPECT_EQ(AllCues(Path(name), pairs), Matrix<float>::From(pairs.bits(Side::kA).Rows(1, 1)));
    const std::string whole = Contents(name);
    for (size_t length = 0; length < whole.size(); ++length) {
      const std::string cut = File(whole.substr(0, length), "cut-" + name);
      EXPECT_TRUE(Rejects([&] { AllCues(cut, pairs); }, cut)) << length;
    }
  }
}

TEST_F(RoundTrip, NothingChangesBeforeCommitAndNamesStayInTheFolder) {
  const Pairs pairs = TypedPairs({"10", "01"}, {"1", "0"});
  PatternWriter(File("old", "o.npy"), pairs, Side::kA, 2).Append(pairs.bits(Side::kA), {});
  EXPECT_EQ(Contents("o.npy"), "old");

  PatternWriter writer(Path("out"), pairs, Side::kA, 2);
  writer.Append(pairs.bits(Side::kA), {"../x", "../x"});
  EXPECT_FALSE(std::filesystem::exists(Path("out")));
  writer.Commit();
  CueReader reader(Path("out"), pairs, Side::kA);
  const CueBatch batch = reader.Next(9);
  EXPECT_EQ(batch.names, (std::vector<std::string>{"_._x", "_._x-1"}));
  EXPECT_EQ(Spelled(batch.cues), "10 01");
}

TEST(BuiltinData, HasTheStatedSizesAndServesAsCues) {
  std::string sizes;
  for (const BuiltinPairs& builtin : ListBuiltinPairs()) {
    const Pairs pairs = ReadPairs(std::string(builtin.name), std::nullopt).pairs;
    sizes += std::to_string(pairs.size());
    for (const Side side : kSides) {
      sizes += ' ' + ShapeText(pairs.patterns(side).shape);
      EXPECT_EQ(AllCues(std::string(builtin.name), pairs, side),
                Matrix<float>::From(pairs.bits(side)));
    }
    sizes += ' ' + pairs.Label(0) + "; ";
  }
  EXPECT_EQ(sizes, "26 28x28 28x28 A; 200 53x40 40x40 一; 3 5x5 5x5 0; ");
}

}  // namespace
}  // namespace robam::test
