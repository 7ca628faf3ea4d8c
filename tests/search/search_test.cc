// Every kind of search, against loops over single cells and a sort.
#include <gtest/gtest.h>

#include <set>

#include "kernels/symbols/line_table.h"
#include "robam/encoder.h"
#include "space/space.h"
#include "support/labels.h"
#include "support/pictures.h"
#include "support/targets.h"

namespace robam {
namespace {

using test::WithLabels;

using Oracle = std::function<double(size_t cue, size_t pair)>;

std::vector<Neighbour> Chosen(const Pairs& pairs, const std::vector<Neighbour>& sorted,
                              const Wanted& wanted, size_t cue) {
  std::vector<Neighbour> chosen;
  std::set<size_t> groups;
  for (const Neighbour& one : sorted) {
    if (chosen.size() == wanted.count || one.distance > wanted.within) break;
    if (!wanted.hidden.empty() && pairs.group(one.index) == wanted.hidden[cue]) continue;
    if (!wanted.one_of_each_group || groups.insert(pairs.group(one.index)).second)
      chosen.push_back(one);
  }
  return chosen;
}

// The oracle's sums must be exact, so that ties are ties.
void ExpectExact(const std::function<Pairs()>& make_pairs,
                 const std::function<std::unique_ptr<Search>(const Pairs&)>& make_search,
                 size_t cue_count, const Oracle& oracle) {
  const Pairs pairs = make_pairs();
  std::vector<std::vector<Neighbour>> sorted(cue_count);
  std::vector<uint32_t> hidden;
  for (size_t cue = 0; cue < cue_count; ++cue) {
    for (size_t pair = 0; pair < pairs.size(); ++pair)
      sorted[cue].push_back({pair, oracle(cue, pair)});
    std::ranges::stable_sort(sorted[cue], {}, &Neighbour::distance);
    hidden.push_back(pairs.group(sorted[cue].front().index));
  }
  const double within = sorted[0][std::min<size_t>(pairs.size() - 1, 20)].distance;
  test::OnEveryTarget([&] {
    // A table's layout is that of the target which built it.
    const Pairs fresh = make_pairs();
    const std::unique_ptr<Search> search = make_search(fresh);
    for (const Wanted& wanted : std::vector<Wanted>{{},
                                                    {.hidden = hidden},
                                                    {2, HUGE_VAL, true, {}, true},
                                                    {9, HUGE_VAL, true, hidden},
                                                    {10},
                                                    {70},
                                                    {SIZE_MAX, within},
                                                    {5, within}}) {
      for (size_t cue = 0; const Shortlist& list : search->Nearest(wanted)) {
        ASSERT_TRUE(std::ranges::equal(list.kept(), Chosen(pairs, sorted[cue], wanted, cue)))
            << pairs.size() << " pairs, cue " << cue << ", count " << wanted.count;
        const Neighbour last = sorted[cue].back();
        ASSERT_EQ(search->Distance(cue, last.index), last.distance);
        if (const Cells cells(pairs, Side::kA);
            wanted.farthest && cells.ordered() && cells.has_bits()) {
          ASSERT_NEAR(list.farthest, last.distance, search->Table().errors[cue]);
        }
        ++cue;
      }
      EXPECT_TRUE(std::ranges::equal(search->NearestTo(cue_count - 1, wanted).kept(),
                                     Chosen(pairs, sorted.back(), wanted, cue_count - 1)));
    }
  });
}

enum CueKind { kWhole, kMasked, kReal };

// Most are a little damaged and some are strangers.
Matrix<float> MixedCues(MatrixView<const int8_t> patterns, size_t count, CueKind kind,
                        std::mt19937_64& random) {
  Matrix<float> cues(count, patterns.cols());
  for (size_t row = 0; row < count; ++row) {
    const size_t source = random() % patterns.rows(), flips = row % 5 == 4 ? 50 : 8;
    for (size_t k = 0; k < cues.cols(); ++k) {
      cues(row, k) = patterns(source, k) * (random() % 100 < flips ? -1 : 1);
      if (kind == kMasked && row > 2 && random() % 4 == 0) cues(row, k) = 0;
      if (kind == kReal && row > 0) cues(row, k) *= random() % 100 / 64.0F;
    }
  }
  return cues;
}

template <typename Pattern>
double HalfDifferences(std::span<const float> cue, const Pattern& pattern) {
  double sum = 0;
  for (size_t k = 0; k < cue.size(); ++k) sum += std::abs(cue[k] - pattern[k]) / 2;
  return sum;
}

TEST(Search, OfBitsFindsWhatASortDoes) {
  std::mt19937_64 random(1);
  // Narrow patterns tie often, and the last two take several tiles.
  const std::pair<size_t, size_t> sizes[] = {{1, 9},     {63, 10},     {65, 33},    {130, 64},
                                             {300, 257}, {1400, 2000}, {41'000, 24}};
  for (int trial = 0; const auto& [count, width] : sizes) {
    const Matrix<int8_t> patterns = test::RandomBits(count, width, random);
    for (const size_t labels : {count, size_t{3}}) {
      const auto cues = MixedCues(patterns, count < 1000 ? 31 : 11, CueKind(trial++ % 3), random);
      ExpectExact([&] { return WithLabels({patterns}, labels); },
                  [&](const Pairs& pairs) { return SpaceOf(pairs, Side::kA).SearchOf(cues); },
                  cues.rows(),
                  [&](size_t cue, size_t pair) {
                    return HalfDifferences(cues.Row(cue), patterns.Row(pair));
                  });
    }
  }
}

// After a thousand cues a large table looks near patterns up by their substrings, and scans for the
// rest. The answers must not show which.
TEST(Search, OfManyCodesFindsTheSameBeforeAndAfterItHasAnIndex) {
  std::mt19937_64 random(9);
  Matrix<int8_t> patterns = test::RandomBits(17'000, 64, random);
  const Matrix<float> cues = MixedCues(patterns.Rows(0, 40), 60, kWhole, random);
  for (size_t p = 0; p < 20; ++p) std::ranges::copy(patterns.Row(p), &patterns(9000 + p, 0));
  const Pairs pairs = WithLabels({patterns}, 50);
  const std::vector<uint32_t> hidden(cues.rows(), pairs.group(3));
  std::vector<std::vector<Neighbour>> sorted(cues.rows());
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    for (size_t p = 0; p < pairs.size(); ++p)
      sorted[cue].push_back({p, HalfDifferences(cues.Row(cue), patterns.Row(p))});
    std::ranges::stable_sort(sorted[cue], {}, &Neighbour::distance);
  }
  const auto search = SpaceOf(pairs, Side::kA).SearchOf(cues);
  for (int round = 0; round < 6; ++round) {
    for (const Wanted& wanted : std::vector<Wanted>{
             {}, {.within = 4}, {SIZE_MAX, 7}, {2, 6.5, true}, {1, 7, false, hidden}}) {
      for (size_t cue = 0; const Shortlist& list : search->Nearest(wanted)) {
        ASSERT_TRUE(std::ranges::equal(list.kept(), Chosen(pairs, sorted[cue], wanted, cue)))
            << "round " << round << ", cue " << cue << ", count " << wanted.count;
        ++cue;
      }
    }
  }
}

struct SymbolCase {
  SymbolCase(const Coding& own, size_t cells, bool fractions, std::mt19937_64& random)
      : coding(own), patterns(75, cells), cues(14, cells) {
    const size_t symbols = Cells(coding).symbols();
    for (float& symbol : patterns.values()) symbol = random() % symbols;
    for (size_t row = 0; row < cues.rows(); ++row) {
      for (size_t k = 0; k < cells; ++k) {
        cues(row, k) = random() % 3 > 0 ? patterns(row, k) : random() % (symbols - 1);
        if (fractions && row % 2 == 1 && cues(row, k) < symbols - 1)
          cues(row, k) += random() % 64 / 64.0F;
        if (row > 5 && random() % 7 == 0) cues(row, k) = NAN;
      }
    }
  }

  // Once as symbols, and once as the bits that spell them.
  void Check(const std::function<double(float cue, float stored)>& cost) const {
    const Cells cells(coding);
    for (const CueSet& given : {CueSet(cues, cells), CueSet(cells.SpellRows<float>(cues))}) {
      ExpectExact(
          [&] {
            return WithLabels({cells.SpellRows<int8_t>(patterns), {}, coding}, 40);
          },
          [&](const Pairs& pairs) { return SpaceOf(pairs, Side::kA).SearchOf(given); }, cues.rows(),
          [&](size_t cue, size_t pair) {
            double sum = 0;
            for (size_t k = 0; k < cues.cols(); ++k) sum += cost(cues(cue, k), patterns(pair, k));
            return sum;
          });
    }
  }

  Coding coding;
  Matrix<float> patterns, cues;
};

TEST(Search, OfGreysAddsUpTheSteps) {
  std::mt19937_64 random(2);
  for (const int levels : {3, 16, 256}) {
    for (const bool fractions : {false, true}) {
      SymbolCase({.grey_levels = levels}, levels == 3 ? 67 : 13, fractions, random)
          .Check([&](float cue, float stored) {
            return std::isnan(cue) ? (levels - 1) / 2.0 : std::abs(cue - stored);
          });
    }
  }
}

TEST(Search, OfTextCountsWrongAndUnknownPlaces) {
  std::mt19937_64 random(3);
  for (const size_t letters : {4, 300}) {
    const Coding coding{.medium = Coding::Medium::kText, .alphabet = std::u32string(letters, 'x')};
    SymbolCase(coding, 12, false, random).Check(std::not_equal_to());
  }
}

// As Lowrance and Wagner give it, with the whole table.
int EditsBetween(const std::vector<float>& x, const std::vector<float>& y) {
  Matrix<int> table(x.size() + 1, y.size() + 1);
  std::vector<size_t> last_row(y.size() + 1);  // That had each column's character.
  for (size_t i = 0; i <= x.size(); ++i) {
    for (size_t j = 0, last_column = 0; j <= y.size(); ++j) {
      table(i, j) = i + j;
      if (i == 0 || j == 0) continue;
      const bool equal = x[i - 1] == y[j - 1];
      table(i, j) =
          std::min({table(i - 1, j - 1) + !equal, table(i - 1, j) + 1, table(i, j - 1) + 1});
      if (const size_t k = last_row[j], l = last_column; k > 0 && l > 0)
        table(i, j) = std::min<int>(table(i, j), table(k - 1, l - 1) + (i - k) + (j - l) - 1);
      if (equal) last_row[j] = i, last_column = j;
    }
  }
  return table(x.size(), y.size());
}

struct LineCase {
  LineCase(size_t letters, size_t longest, size_t count, std::string distance)
      : coding{.medium = Coding::Medium::kText,
               .alphabet = std::u32string(letters, 'x'),
               .distance = std::move(distance)},
        length(longest) {
    std::mt19937_64 random(6);
    std::set<std::vector<float>> seen;
    while (lines.size() < count) {
      std::vector<float> line(1 + random() % longest);
      for (float& symbol : line) symbol = 1 + random() % letters;
      if (seen.insert(line).second) lines.push_back(line);
    }
    for (size_t row = 0; row < 40; ++row) {
      std::vector<float>& cue = cues.emplace_back(lines[random() % count]);
      for (size_t edit = 0; edit < row % 5; ++edit) {
        const auto at = cue.begin() + random() % cue.size();
        const size_t kind = cue.size() == 1 ? 0 : random() % 4;
        if (kind == 0) cue.insert(at, 1 + random() % letters);
        if (kind == 1) cue.erase(at);
        if (kind == 2) std::iter_swap(at, at == cue.begin() ? at + 1 : at - 1);
        if (kind == 3) *at = NAN;
      }
    }
    cues.back().resize(longest + 20, 1);
  }

  void Check(
      const std::function<int(const std::vector<float>&, const std::vector<float>&)>& apart) {
    const Cells cells(coding);
    SymbolTable table(lines.size(), length, cells.symbol_type());
    for (size_t row = 0; row < lines.size(); ++row) table.SetRow(row, Numbers::In(lines[row]));
    const CueSet given(cues.size(), length, cells,
                       [&](size_t row) { return Numbers::In(cues[row]); });
    const auto search = [&](const Pairs& pairs) {
      // A large list is indexed only once it has been searched often.
      const Space& space = SpaceOf(pairs, Side::kA);
      const std::vector<size_t> often(lines.size() == 1000 ? 5000 : 1);
      for (const double within : {2, 1})
        space.SearchOf(space.AsCues(often))->Nearest({.count = SIZE_MAX, .within = within});
      return space.SearchOf(given);
    };
    ExpectExact(
        [&] {
          return WithLabels({{table, cells}, {}, coding}, 40);
        },
        search, cues.size(),
        [&](size_t cue, size_t pair) { return apart(cues[cue], lines[pair]); });
  }

  Coding coding;
  size_t length;
  std::vector<std::vector<float>> lines, cues;
};

TEST(Search, OfTextCountsEdits) {
  LineCase(2, 9, 100, "edits").Check(EditsBetween);
  LineCase(300, 70, 75, "edits").Check(EditsBetween);
  LineCase(4, 19, 1000, "edits").Check(EditsBetween);
  LineCase(3, 200, 45, "edits").Check(EditsBetween);
  LineCase(5, 9, 8300, "edits").Check(EditsBetween);
}

TEST(Search, OfTextFindsTheFewLinesThatAreFarLonger) {
  LineCase mixed(5, 12, 600, "edits");
  const LineCase longer(5, 70, 4, "edits");
  mixed.length = longer.length;
  std::erase_if(mixed.lines, [&](auto& line) { return std::ranges::count(longer.lines, line); });
  mixed.lines.insert(mixed.lines.begin() + 300, longer.lines.begin(), longer.lines.end());
  std::copy_n(longer.cues.begin(), 20, mixed.cues.begin());
  mixed.Check(EditsBetween);
}

// Few letters make swaps over insertions and deletions common, also across the words of bits.
TEST(EditDistances, AreExactUpToTheLimitAndNeverTooSmall) {
  std::mt19937_64 random(7);
  for (size_t trial = 0; trial < 300; ++trial) {
    const size_t letters = 2 + trial % 7,
                 length = trial % 3 == 0 ? trial / 20 : 60 + random() % 140;
    std::vector<uint16_t> cue(length);
    for (uint16_t& symbol : cue) symbol = 1 + random() % letters;
    std::vector<std::vector<uint16_t>> lines(1 + trial % kernels::kLinesAtOnce, cue);
    std::vector<int> truths;
    for (std::vector<uint16_t>& line : lines) {
      for (size_t edits = 1 + random() % 12; edits > 0 && line.size() > 4; --edits) {
        const size_t near_joint = 64 * (1 + random() % 3) - random() % 6;
        const auto at = line.begin() + (edits % 2 == 0 ? random() : near_joint) % (line.size() - 4);
        const size_t between = random() % 4;
        if (random() % 2 == 0) {
          std::iter_swap(at, at + 1);
          line.insert(at + 1, between, 1 + random() % (letters + 1));
        } else {
          std::iter_swap(at, at + 1 + between);
          line.erase(at + 1, at + 1 + between);
        }
      }
      if (random() % 5 == 0) line.resize(random() % 220, 1);
      truths.push_back(EditsBetween({cue.begin(), cue.end()}, {line.begin(), line.end()}));
    }
    const std::vector<kernels::Line> views(lines.begin(), lines.end());
    test::OnEveryTarget([&] {
      for (const int limit : {0, truths.front(), truths.back(), 1000}) {
        std::vector<int> found(lines.size());
        kernels::EditDistances(cue, views, limit, found);
        for (size_t k = 0; k < lines.size(); ++k) {
          ASSERT_TRUE(truths[k] <= limit ? found[k] == truths[k] : found[k] >= truths[k])
              << "trial " << trial << ": " << found[k] << " for " << truths[k] << ", limit "
              << limit;
        }
      }
    });
  }
}

TEST(Search, OfManyLinesCountsPlacesPastTheirEnds) {
  const auto places_between = [](const auto& x, const auto& y) {
    int wrong = std::max(x.size(), y.size());
    for (size_t k = 0; k < std::min(x.size(), y.size()); ++k) wrong -= x[k] == y[k];
    return wrong;
  };
  LineCase(4, 19, 1000, "places").Check(places_between);
  LineCase(5, 9, 8300, "places").Check(places_between);
  LineCase(70, 50, 260, "places").Check(places_between);
}

// Whole numbers on a small grid, so that many pairs tie.
TEST(Search, OfVectorsKeepsGroupsAndTies) {
  std::mt19937_64 random(8);
  Matrix<float> points(4200, 13), cues(9, 13);
  for (Matrix<float>* rows : {&points, &cues}) {
    for (float& value : rows->values()) value = random() % 5;
  }
  Source source = SourceOf(std::as_const(points).View());
  const Patterns side =
      Encoder({.medium = Coding::Medium::kVector, .distance = "euclidean"}).Encode(source).patterns;
  const auto distance = [&](size_t cue, size_t pair) {
    double sum = 0;
    for (size_t k = 0; k < 13; ++k) sum += std::pow(cues(cue, k) - points(pair, k), 2);
    return std::sqrt(sum);
  };
  for (const size_t labels : {3, 40}) {
    const auto search = [&](const Pairs& pairs) {
      return SpaceOf(pairs, Side::kA).SearchOf(SpaceOf(pairs, Side::kA).CuesOf(cues));
    };
    ExpectExact([&] { return WithLabels(side, labels); }, search, cues.rows(), distance);
  }
}

TEST(Search, OfPosesMeasuresToTheNearestMovedCopy) {
  std::mt19937_64 random(4);
  const Shape shape = {9, 9};
  for (const CueKind kind : {kWhole, kMasked, kReal}) {
    const float paper = kind == kMasked ? 1 : -1;
    const Matrix<int8_t> patterns = test::RandomBits(30, 81, random, paper > 0 ? 0.8 : 0.3);
    const Matrix<float> cues = MixedCues(patterns, 10, kind, random);
    const auto nearest_copy = [&](size_t cue, size_t pair) {
      double least = HUGE_VAL;
      for (const Pose pose : test::EveryPose(2, true)) {
        least = std::min(least, HalfDifferences(cues.Row(cue), test::Moved(patterns.Row(pair),
                                                                           shape, pose, paper)));
      }
      return least;
    };
    const auto make_pairs = [&] { return WithLabels({patterns, shape}, 12); };
    const auto make_search = [&](const Pairs& pairs) {
      return SpaceOf(pairs, Side::kA).SearchOf(cues, PoseRange{2, true});
    };
    ExpectExact(make_pairs, make_search, cues.rows(), nearest_copy);

    const Pairs pairs = make_pairs();
    const std::unique_ptr<Search> search = make_search(pairs);
    search->Table();
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      const auto moved = test::Moved(patterns.Row(pair), shape, search->PoseOf(3, pair), paper);
      EXPECT_EQ(HalfDifferences(cues.Row(3), moved), nearest_copy(3, pair));
    }
  }
}

TEST(Search, OfBothSidesAddsTheirDistances) {
  std::mt19937_64 random(5);
  const Pairs pairs = test::RandomPairs(90, 20, 14, 5);
  const Matrix<float> a = MixedCues(pairs.bits(Side::kA), 12, kReal, random),
                      b = MixedCues(pairs.bits(Side::kB), 12, kMasked, random);
  PerSide<std::unique_ptr<Search>> sides;
  ExpectExact(
      [] { return test::RandomPairs(90, 20, 14, 5); },
      [&](const Pairs& fresh) {
        sides = {SpaceOf(fresh, Side::kA).SearchOf(a), SpaceOf(fresh, Side::kB).SearchOf(b)};
        return JointSearch(fresh, *sides.a, *sides.b);
      },
      a.rows(),
      [&](size_t cue, size_t pair) {
        return HalfDifferences(a.Row(cue), pairs.bits(Side::kA).Row(pair)) +
               HalfDifferences(b.Row(cue), pairs.bits(Side::kB).Row(pair));
      });
}

}  // namespace
}  // namespace robam
