#include <cmath>

#include "support/scratch.h"

namespace robam::test {
namespace {

using Labels = std::vector<std::string>;

class TextFiles : public WithFiles {
 protected:
  Pairs Alone(const std::string& text, const Settings& settings = {}) {
    return ReadPairs(File(text), std::nullopt, settings).pairs;
  }
  std::string BitsOf(const std::string& text, const Settings& settings = {}) {
    return Spelled(Alone(text, settings).bits(Side::kA));
  }
  Pairs WithB(const std::string& text, const Settings& settings = {}) {
    return ReadPairs("1100,1010,0110", File(text, "b.csv"), settings).pairs;
  }
};

TEST_F(TextFiles, ATableGivesTheSameBitsHoweverItWasSaved) {
  for (const char* text : {
           "1,0,1\n0,1,1\n",
           "\ufeff1,0,1\r\n0,1,1",
           "1,0,1\r0,1,1\r",
           "1\t-1\t1\n-1\t+1\t1\n",
           "  1   0 1 \n\n 0\t1  1\n",
           "1, 0, 1\n0, 1, 1\n",
           "1;0,25;0,75\n0,1;0,9;1\n",
           "sep=;\n1;0;1\n0;1;1\n",
           "\"1\",\"0,25\",\"1\"\n\"0\",\"1\",\"1\"\n",
           "1,0,1,\n,,,\n0,1,1,\n,,,\n",
           ",1,0,1\n,0,1,1\n",
           "TRUE,false,True\nFALSE,true,TRUE\n",
           "p1,p2,p3\n1,0,1\n0,1,1\n",
           "Patterns of 2024\n\np1,p2,p3\n1,0,1\n0,1,1\n",
           "Exported,2024,\n,,\n\"p\n1\",p2,p3\n1,0,1\n0,1,1\n",
           "0,1,2\n1,0,1\n0,1,1\n",
           ",0,1,2\n0,1,0,1\n1,0,1,1\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,0,1\n\"2\",0,1,1\n",
           "# saved by numpy\n1.0e+00 0.0e+00 1.0e+00\n0.0e+00 1.0e+00 1.0e+00\n",
           "1,0,1 # the first, by hand\n# a remark\n0,1,1 # the second\n# end\n",
           "1 0 1  # the first of 2\n0 1 1\n",
           "[[1, 0, 1],\n [0, 1, 1]]\n",
           "```\n1,0,1\n0,1,1\n```\n",
           "1,\u22121,1\n\u22121,1,1\u00a0\n",
           "255,0,200\n3,128,255\n",
           "name,p,q,r\nx,1,0,1\ny,0,1,1\nTotal,1,1,2\n",
           "101\n011\n",
           "bits\n\"101\"\n\n011\n",
           "Exported;today\nbits;\n101;\n011;\n",
           "+-+\n-++\n",
           "x,101\ny,011\n",
           "#.#\n\n.##\n",
       }) {
    SCOPED_TRACE(text);
    const Pairs cut = ReadPairs(File(text), std::nullopt, {}, {}, /*needs_bits=*/true).pairs;
    EXPECT_EQ(Spelled(cut.bits(Side::kA)), "101 011");
  }
}

TEST_F(TextFiles, AColumnOfLabelsNamesThePairs) {
  const std::pair<const char*, Labels> cases[] = {
      {"cat,1,0,1\n\"a \"\"b\"\", c\",0,1,1\n", {"cat", "a \"b\", c"}},
      {"1;0;1;猫\n0;1;1;犬\n", {"猫", "犬"}},
      {"label,p,q,r\n7.0,1,0,1\n0,0,1,1\n", {"7", "0"}},
      {"label,p,q,r\n,bit,bit,bit\n7,1,0,1\n2,0,1,1\n", {"7", "2"}},
      {"label,p,q,r,note\n7,1,0,1,ok\n2,0,1,1,ok\n", {"7", "2"}},
      {"id,name,p,q,r\n1,x,1,0,1\n2,y,0,1,1\n", {"x", "y"}},
      {"9,1,0,1\nA,0,1,1\n", {"9", "A"}},
      {"name,p,q,r\n,-,-,-\nx,1,0,1\ny,0,1,1\n", {"x", "y"}},
      {"1 0 1 #\n0 1 1 (\n", {"#", "("}},
      {"take (1),1,0,1\ntake # 2,0,1,1\n", {"take (1)", "take # 2"}},
      {"T\n#.#\n\nL\n.##\n", {"T", "L"}},
  };
  for (const auto& [text, labels] : cases) {
    SCOPED_TRACE(text);
    const Pairs pairs = Alone(text);
    EXPECT_EQ(Spelled(pairs.bits(Side::kA)), "101 011");
    EXPECT_EQ(pairs.labels(), labels);
  }
}

TEST_F(TextFiles, AFaultIsNamedAndNeverSkippedAsATitle) {
  const std::pair<const char*, const char*> cases[] = {
      {"1,0,l,1\n0,1,1,0\n1,1,0,0\n", "line 1, column 3: 'l' is not a number"},
      {"l,0,1\n0,1,1\n1,1,0\n", "line 1, column 1: 'l' is not a number"},
      {"1,0\n0,1,1\n1,1,0\n", "line 1 has 2 cells, but line 2 has 3"},
      {"1,0,1\n0,1,1\n1,1,0,1\n", "line 3 has 4 cells, but line 1 has 3"},
      {"1,0,1\n0,,1\n", "line 2, column 2: the value is unknown"},
      {"1,0,1\n0,inf,1\n", "line 2, column 2: the value is infinite"},
      {"1,0,-1\n-1,1,1\n", "line 1, column 2: the value is 0 among -1 and +1"},
      {"01O1\n0110\n1100\n", "line 1: neither a row like the others nor clearly a title"},
      {"0101\n011\n", "line 2: '011' has 3 bits"},
      {"0101\n0121\n", "line 2: '0121' is not a string of bits"},
      {"1,0\n\"0,1\n", "line 2: a quote is opened"},
      {"##.\n#.\n", "line 2 has 2 marks, but line 1 has 3"},
      {"##.\n#o#\n...\n", "line 2: '#o#' is not a row of text art"},
      {"##\n#.\n\n###\n", "line 4: this picture is 3, but the first is 2x2"},
      {"x,1,0\n,0,1\ny,1,1\n", "line 2: the label is missing"},
      {"caf\xe9,1,0\nx,0,1\n", "'caf\\xe9' is not UTF-8"},
      {"\xff\xfe"
       "1",
       "UTF-16"},
      {"1,0\n0,\x1b[2J\n1,1\n", "'\\x1b[2J'"},
      {"a,b\n,1\n", "line 2, column 1: the value is unknown"},
      {"X1 = (1,0,1,0,1)\nX2 = (0,1,1,0,1)\n", "line 1: a bracket is joined to a value"},
      {"A = [1 0 1;\n0 1 1];\n", "line 1: a bracket is joined to a value"},
      {"101010,111000\n", "line 1 holds 2 strings of bits"},
      {"1111 0000\n0000 1111\n", "line 1 holds 2 strings of bits"},
      {"1010 -> 1100\n0110 -> 0011\n", "line 1 holds 2 strings of bits"},
      {"..#\n.#.\n#oo\n", "line 3: '#oo' is not a row of text art"},
      {"file,hash\na.png,oops\nb.png,00ff\nc.png,f0a0\n", "line 2: 'oops' is not"},
      {"a.png,oops\nb.png,0011\nc.png,1010\n", "line 1: 'oops' is not"},
      {"name,p,q\nx,on,off\ny,0,1\nz,1,1\n", "line 2, column 2: 'on' is not a number"},
      {"-,-,-\n0,1,1\n1,1,0\n", "line 1, column 1: '-' is not a number"},
      {"", "is empty"},
  };
  for (const auto& faulty : cases) {
    EXPECT_TRUE(Rejects([&] { Alone(faulty.first); }, faulty.second)) << faulty.first;
  }
}

TEST_F(TextFiles, TwoReadingsNeedTheOptionThatSettlesThem) {
  const std::string classes = "7,1,0,1\n2,0,1,1\n";
  EXPECT_TRUE(Rejects([&] { Alone(classes); }, "--label-column first"));
  EXPECT_EQ(BitsOf(classes, {{"label-column", "first"}}), "101 011");

  const std::string ramp = "0,1,2\n255,0,200\n";
  EXPECT_TRUE(Rejects([&] { Alone(ramp); }, "--header yes or --header no"));
  EXPECT_EQ(BitsOf(ramp, {{"header", "yes"}}), "101");
  EXPECT_EQ(BitsOf(ramp, {{"header", "no"}}), "000 101");

  const std::string marks = "1,000\t0\t0\n0\t1\t0\n";
  EXPECT_TRUE(Rejects([&] { Alone(marks); }, "--decimal point"));
  EXPECT_EQ(BitsOf(marks, {{"decimal", "comma"}}), "100 010");
  EXPECT_EQ(BitsOf(marks, {{"decimal", "point"}, {"coding", "0..1000"}}), "100 000");

  const std::string a = File("x,1,0\ny,0,1\n"), b = File("y,1,1,0\nx,0,0,1\n", "b.csv");
  EXPECT_TRUE(Rejects([&] { ReadPairs(a, b); }, "--pair-by name"));
  EXPECT_EQ(Spelled(ReadPairs(a, b, {{"pair-by", "name"}}).pairs.bits(Side::kB)), "001 110");
  EXPECT_EQ(Spelled(ReadPairs(a, b, {{"pair-by", "position"}}).pairs.bits(Side::kB)), "110 001");
}

TEST_F(TextFiles, BlocksOfRowsThatMayBePicturesNeedASize) {
  const std::string blocks = "111\n010\n011\n\n100\n101\n110\n";
  EXPECT_TRUE(Rejects([&] { Alone(blocks); }, "--size 3x3 if each block"));
  EXPECT_EQ(BitsOf(blocks, {{"size", "3x3"}}), "111010011 100101110");
  EXPECT_EQ(BitsOf(blocks, {{"size", "1x3"}}), "111 010 011 100 101 110");
  EXPECT_TRUE(Rejects([&] { Alone(blocks, {{"size", "2x3"}}); }, "blocks of 3 rows"));
  EXPECT_EQ(BitsOf("111\n010\n011\n\n100\n101\n"), "111 010 011 100 101");
}

TEST_F(TextFiles, OneThresholdAppliesToTheSideThatNeedsIt) {
  const std::string faint = File("P2 3 1 255 140 250 140", "faint.pgm");
  const Pairs pairs = ReadPairs(faint, "10", {{"threshold", "200"}}).pairs;
  EXPECT_EQ(Spelled(pairs.bits(Side::kA)), "101");
  EXPECT_EQ(pairs.patterns(Side::kB).coding.threshold, 0);
}

TEST_F(TextFiles, PlainTablesKeepTheirNumbers) {
  const Matrix<double> expected(2, 3, {1, 2, 3, 1234.5, -6000, 0.25});
  for (const char* text :
       {"1,2,3\n1234.5,-6000,.25\n", "1;2;3\n1.234,5;-6.000;0,25\n",
        "1\t2\t3\n1,234.5\t-6,000\t0.25\n", "1;2;3\n1\u00a0234,5;-6\u00a0000;0,25"}) {
    EXPECT_EQ(ReadTable(File(text)), expected) << text;
  }
  Matrix<double> sparse = ReadTable(File("Faults\n,,,\n,1,,\n\n,,,\n"));
  for (double& value : sparse.values()) value = std::isnan(value) ? 0 : value;
  EXPECT_EQ(Spelled(sparse), "???? ?1?? ????");
}

TEST_F(TextFiles, LabelsFollowTheirKeysAndNotTheirLines) {
  const std::string a = File("id,p,q\n11,1,0\n12,0,1\n13,1,1\n");
  const auto labels = [&](const char* text, const Settings& settings = {}) {
    return ReadPairs(a, File(text, "b.csv"), settings).pairs.labels();
  };
  const char* words = "id,label\n13,fox\n11,cat\n,\n12,dog\n";
  EXPECT_EQ(labels(words), (Labels{"cat", "dog", "fox"}));
  EXPECT_EQ(labels(words, {{"pairs", "2"}}), (Labels{"cat", "dog"}));
  EXPECT_EQ(labels(words, {{"pair-by", "position"}}), (Labels{"fox", "cat", "dog"}));
  EXPECT_EQ(labels("id,label\n13,9\n11,7\n12,8\n"), (Labels{"7", "8", "9"}));
  EXPECT_EQ(labels("label,id\n9,13\n7,11\n8,12\n"), (Labels{"7", "8", "9"}));
  EXPECT_EQ(labels("label;note;id\nfox;red;13\ncat;;11\ndog;big;12\n"),
            (Labels{"cat", "dog", "fox"}));
  EXPECT_TRUE(Rejects([&] { labels("id,label\n13,9\n11,\n12,8\n"); }, "label of '11' is missing"));
  EXPECT_TRUE(Rejects([&] { labels("id,label\n13,fox\n11,cat\n14,dog\n"); }, "has no partner"));
}

TEST_F(TextFiles, SideBMayBeLabels) {
  const std::pair<const char*, Labels> cases[] = {
      {"cat\ndog\ncat\n", {"cat", "dog", "cat"}},
      {"label\r\n\"a, b\"\r\n\r\nbig bird\r\n3\r\n", {"a, b", "big bird", "3"}},
      {"7\n10\n7\n", {"7", "10", "7"}},
      {"007\n7\n08\n", {"007", "7", "08"}},
      {"digit\n0\n1\n1\n", {"0", "1", "1"}},
      {"1\n10\n11\n", {"1", "10", "11"}},
      {"cat 1\ndog 1\ncat 2\n", {"cat 1", "dog 1", "cat 2"}},
      {"id,label\n1,cat\n2,dog\n3,cat\n", {"cat", "dog", "cat"}},
      {"Exported,2024\nnote,label\nold,cat\nnew,dog\nold,cow\n", {"cat", "dog", "cow"}},
      {"sep=,\ncat\ndog\ncow\n", {"cat", "dog", "cow"}},
      {"a.png;4\nb.png;4\nc.png;5\n", {"4", "4", "5"}},
      {",0\n0,7\n1,2\n2,7\n", {"7", "2", "7"}},
      {"4 by 4 by 2\ncube\nball\n", {"4 by 4 by 2", "cube", "ball"}},
      {"P1\nP2\nP3\n", {"P1", "P2", "P3"}},
      {"one\n2\n3\n", {"one", "2", "3"}},
      {"1\n2\nten\n", {"1", "2", "ten"}},
  };
  for (const auto& [text, labels] : cases) {
    SCOPED_TRACE(text);
    const Pairs pairs = WithB(text, {{"threshold", "0.5"}});
    EXPECT_EQ(pairs.labels(), labels);
    EXPECT_EQ(pairs.patterns(Side::kB).coding.medium, Coding::Medium::kLabels);
    EXPECT_EQ(pairs.group(2) == 0, labels[2] == labels[0]);
  }
  EXPECT_EQ(Spelled(WithB("01\n10\n11\n").bits(Side::kB)), "01 10 11");
  EXPECT_EQ(WithB("01\n10\n11\n", {{"coding", "labels"}}).labels(), (Labels{"01", "10", "11"}));
  EXPECT_TRUE(Rejects([&] { ReadPairs("cat,dog", "10,01"); }, "labels belong on side B"));
  const std::string headed = "animal\ncat\ndog\ncow\n";
  EXPECT_TRUE(Rejects([&] { WithB(headed, {{"pairs", "2"}}); }, "if 'animal' is a heading"));
  EXPECT_EQ(WithB(headed, {{"header", ",yes"}}).labels(), (Labels{"cat", "dog", "cow"}));
  EXPECT_TRUE(Rejects([&] { ReadPairs("10", "labels.txt"); }, "no such file"));
}

TEST_F(TextFiles, TheCodesOfLabelsLieFarApart) {
  for (const size_t count : {10, 64, 1100}) {
    std::string patterns, labels;
    for (size_t k = 0; k < count; ++k) {
      for (int bit = 0; bit < 11; ++bit) patterns += k >> bit & 1 ? '1' : '0';
      patterns += '\n';
      labels += std::to_string(k) + "th\n";
    }
    const Pairs pairs = ReadPairs(File(patterns), File(labels, "b.txt")).pairs;
    const Matrix<int8_t>& codes = pairs.bits(Side::kB);
    int largest = 0;
    for (size_t i = 0; i < std::min<size_t>(count, 64); ++i) {
      for (size_t j = i + 1; j < count; ++j) {
        int overlap = 0;
        for (size_t k = 0; k < codes.cols(); ++k) overlap += codes(i, k) * codes(j, k);
        largest = std::max(largest, std::abs(overlap));
      }
    }
    // Six standard deviations of the overlap of two random codes of 256 bits.
    EXPECT_LE(largest, count < 1024 ? 0 : 96) << count;
  }
}

TEST_F(TextFiles, PairsTakesTheFirstBeforeLookingAtTheRest) {
  const std::string a = File("1,0,1\n0,1,1\n1,0,1\n1,x,0\n1,1\n");
  const Pairs pairs = ReadPairs(a, "10,01,11", {{"pairs", "2"}}).pairs;
  EXPECT_EQ(Spelled(pairs.bits(Side::kA)), "101 011");
  EXPECT_TRUE(Rejects([] { ReadPairs("10,01", "1,0", {{"pairs", "3"}}); }, "more than the 2"));
  EXPECT_TRUE(Rejects([] { ReadPairs("10,01,11", "1,0"); }, "holds 3 patterns, but '1,0' holds 2"));
}

TEST_F(TextFiles, CuesMayHaveUnknownCellsOrBeOneGrid) {
  const Pairs pairs = Alone("##\n.#\n\n#.\n..\n");
  const auto cues = [&](const char* text) { return Spelled(AllCues(File(text), pairs)); };
  EXPECT_EQ(cues("1,,-1,?\nNaN,1,0,-1\n"), "1?0? ?1?0");
  EXPECT_EQ(cues("1,-1,,\n"), "10??");
  EXPECT_EQ(cues("1,-1,1,1,\n"), "1011");
  EXPECT_EQ(cues("name,p,q,r,s\nx,,,,\ny,1,-1,,\n"), "???? 10??");
  EXPECT_EQ(cues("1,-1\n-1,1\n"), "1001");
  EXPECT_EQ(cues("1?\n01\n"), "1?01");
  EXPECT_EQ(cues("# ?\n. #\n"), "1?01");
  EXPECT_EQ(Spelled(AllCues("1?01,0000", pairs)), "1?01 0000");
  EXPECT_EQ(Spelled(AllCues("1,-1,0,1", pairs)), "10?1");
  EXPECT_TRUE(Rejects([&] { cues("1,-1,1\n1,1,1\n-1,1,1\n1,1,-1\n"); }, "transposed"));
  // Two cues of two bits are not one of four, unless the model's patterns are 2x2.
  EXPECT_TRUE(Rejects([] { AllCues("10,01", TypedPairs({"1001"}, {"1"})); }, "cues of 2 bits"));
}

TEST_F(TextFiles, LabelsAreCuesAndResultsOfALabelSide) {
  const Pairs pairs = WithB("10\n=sum\n11\n");
  const auto codes = Matrix<float>::From(pairs.bits(Side::kB));
  EXPECT_EQ(AllCues("=sum", pairs, Side::kB), Matrix<float>::From(codes.Rows(1, 1)));
  EXPECT_EQ(AllCues("10,=sum,11", pairs, Side::kB), codes);
  EXPECT_EQ(AllCues(File("11\n"), pairs, Side::kB), Matrix<float>::From(codes.Rows(2, 1)));
  EXPECT_EQ(AllCues(File("=sum\n11\n"), pairs, Side::kB), Matrix<float>::From(codes.Rows(1, 2)));
  WriteCues(Path("codes.csv"), codes, pairs, Side::kB);
  EXPECT_EQ(AllCues(Path("codes.csv"), pairs, Side::kB), codes);
  EXPECT_TRUE(Rejects([&] { AllCues("cow", pairs, Side::kB); }, "no label 'cow'"));

  Matrix<int8_t> results = pairs.bits(Side::kB);
  results(2, 5) = 0;
  PatternWriter writer(Path("out.csv"), pairs, Side::kB, 3);
  writer.Append(results, {});
  writer.Commit();
  EXPECT_EQ(Contents("out.csv"), "\"10\"\n\"'=sum\"\n\"?\"\n");
}

TEST_F(TextFiles, OddLabelsReadBackAsTheyWereWritten) {
  const Pairs pairs = WithB("name\na\tb\nsay \"hi\"\n");
  for (const char* name : {"out.txt", "out.csv", "out.npy"}) {
    PatternWriter writer(Path(name), pairs, Side::kB, 3);
    writer.Append(pairs.bits(Side::kB), {});
    writer.Commit();
    EXPECT_EQ(AllCues(Path(name), pairs, Side::kB), Matrix<float>::From(pairs.bits(Side::kB)));
  }
}

TEST_F(TextFiles, AFolderPairsByNameOnly) {
  File("##\n..\n", "a/x.txt");
  File("#.\n#.\n", "a/y.txt");
  const std::string a = Path("a");
  EXPECT_EQ(ReadPairs(a, "names").pairs.labels(), (Labels{"x", "y"}));
  EXPECT_EQ(ReadPairs(a, File("file,label\ny.png,dog\nx,cat\n")).pairs.labels(),
            (Labels{"cat", "dog"}));
  EXPECT_EQ(ReadPairs(a, File("y 3\nx 4\n")).pairs.labels(), (Labels{"4", "3"}));
  EXPECT_EQ(Spelled(ReadPairs(a, File("y,1,0\nx,0,1\n")).pairs.bits(Side::kB)), "01 10");
  EXPECT_TRUE(Rejects([&] { ReadPairs(a, File("cat\ndog\n")); }, "pairs by name"));
  EXPECT_TRUE(Rejects([&] { ReadPairs(a, File("x,cat\n")); }, "y.txt has no partner"));

  File("##\n..\n", "numbered/p1.txt");
  File("#.\n#.\n", "numbered/p2.txt");
  EXPECT_EQ(ReadPairs(Path("numbered"), File("cat\ndog\n")).pairs.labels(), (Labels{"cat", "dog"}));

  File("##\n..\n", "sets/cat/1.txt");
  File("#.\n#.\n", "sets/cat/2.txt");
  File(".#\n#.\n", "sets/dog/1.txt");
  EXPECT_EQ(ReadPairs(Path("sets"), "names").pairs.labels(), (Labels{"cat", "cat", "dog"}));
}

}  // namespace
}  // namespace robam::test
