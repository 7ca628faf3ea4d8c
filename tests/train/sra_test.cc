#include <gtest/gtest.h>

#include <numeric>

#include "kernels/lapack/decompositions.h"
#include "kernels/products/multiply.h"
#include "robam/deep_memory.h"
#include "robam/train.h"
#include "support/pairs.h"
#include "train/deep/rotation/procrustes.h"

namespace robam {

namespace {

using kernels::kPlain, kernels::kTransposed, kernels::Product;

Matrix<double> DenseRotation(const ThinRotation& thin) {
  const Matrix<double> turned = Product(thin.turn, kPlain, thin.basis, kPlain);
  Matrix<double> dense = Product(thin.basis, kTransposed, turned, kPlain);
  for (size_t i = 0; i < dense.rows(); ++i) dense(i, i) += 1;
  return dense;
}

// The largest entry of G - I, for the Gram matrix on the smaller side.
double WorstGramEntry(const Matrix<double>& matrix) {
  const Matrix<double> wide = matrix.rows() <= matrix.cols() ? matrix : matrix.Transposed();
  const Matrix<double> gram = Product(wide, kPlain, wide, kTransposed);
  double worst = 0;
  for (size_t i = 0; i < gram.rows(); ++i) {
    for (size_t j = 0; j < gram.cols(); ++j)
      worst = std::max(worst, std::abs(gram(i, j) - (i == j)));
  }
  return worst;
}

TEST(BestRotation, ReachesTheObjectiveOfAFullSvd) {
  std::mt19937_64 random(1);
  RotationFinder finder;
  for (int trial = 0; trial < 300; ++trial) {
    // The sizes fall on both sides of 2N = d and of N = d.
    const size_t count = 1 + random() % 9, width = 1 + random() % 16;
    auto targets = test::NormalMatrix<float>(count, width, random);
    auto sources = test::NormalMatrix<float>(count, width, random);
    if (trial % 3 > 0) std::ranges::copy(targets.Row(0), targets.Row(count - 1).begin());
    if (trial % 3 > 1) std::ranges::copy(sources.Row(0), sources.Row(count - 1).begin());
    if (trial % 7 == 0) std::ranges::copy(targets.Row(0), sources.Row(0).begin());
    if (trial % 50 == 0) std::ranges::fill(sources.values(), 0);

    const auto x = Matrix<double>::From(targets), h = Matrix<double>::From(sources);
    const Matrix<double> cross = Product(x, kTransposed, h, kPlain);
    const std::vector<double> values = kernels::ThinSvd(cross).values;
    const Matrix<double> rotation = DenseRotation(finder.Best(targets, sources));
    EXPECT_LT(WorstGramEntry(rotation), 1e-12) << "trial " << trial;
    // No orthogonal R takes <R, X^T H> above the sum of the singular values.
    EXPECT_NEAR(std::inner_product(cross.data(), cross.data() + cross.size(), rotation.data(), 0.0),
                std::accumulate(values.begin(), values.end(), 0.0), 1e-9)
        << "trial " << trial;
  }
}

TEST(BestRotation, LeavesAlignedSignalsAlone) {
  std::mt19937_64 random(2);
  const auto signals = test::NormalMatrix<float>(3, 20, random);
  RotationFinder finder;
  const ThinRotation rotation = finder.Best(signals, signals);
  for (const double value : rotation.turn.values()) EXPECT_NEAR(value, 0, 1e-12);
}

TEST(Sra, StoresWithOrthogonalMatricesAtAnyDepth) {
  const Pairs pairs = test::RandomPairs(4, 90, 70, 3);
  for (const size_t layers : {2, 3, 4, 5}) {
    const Model model = Train(pairs, FindMethod("sra"), {{"layers", std::to_string(layers)}});
    EXPECT_EQ(model.certificate().StoredCount(), 4) << layers << " layers";
    const auto& matrices = dynamic_cast<const DeepMemory&>(model.memory()).layers();
    ASSERT_EQ(matrices.size(), layers - 1);
    for (const auto& matrix : matrices)
      EXPECT_LT(WorstGramEntry(Matrix<double>::From(matrix)), 1e-5);
  }
}

// Sparse patterns share most of their bits, as pictures do.
TEST(Sra, LeaningStoresWhatThePrintedAlgorithmCannot) {
  const Pairs pairs = test::RandomPairs(60, 200, 160, 5, 0.15);
  EXPECT_LT(Train(pairs, {"sra", {{"lean", "0"}}}).StoredCount(), 60);
  for (const std::string lean : {"0.5", "1", "3"}) {
    const Model model = Train(pairs, {"sra", {{"lean", lean}}});
    EXPECT_EQ(model.StoredCount(), 60) << "lean " << lean;
    for (const MemoryTensor& weights : model.memory().Tensors()) {
      EXPECT_LT(WorstGramEntry(weights.Copy()), 1e-4);
    }
  }
}

TEST(Sra, GivesUpWhereItCannotStore) {
  const Model model = Train(test::RandomPairs(30, 40, 40, 4), FindMethod("sra"), {{"hidden", "3"}});
  EXPECT_EQ(model.certificate().StoredCount(), 0);
  EXPECT_EQ(model.provenance().summary.stop_reason, "rotating left some bits wrong");
  EXPECT_LT(model.provenance().summary.history.at("loss").size(), 20);
}

TEST(Sra, ContinuesAGivenModelAndWidensOneThatIsTooNarrow) {
  const Pairs pairs = test::RandomPairs(4, 90, 70, 3);
  for (const std::string hidden : {"40,40", "2,2"}) {
    const auto given = std::make_shared<const Model>(Train(pairs, {"sra", {{"hidden", hidden}}}));
    const Model model = Train(pairs, {"sra", {{"start-from", given}}});
    EXPECT_EQ(model.certificate().StoredCount(), 4);
    const auto& layers = dynamic_cast<const DeepMemory&>(model.memory()).layers();
    ASSERT_EQ(layers.size(), 3);
    EXPECT_EQ(layers[0].cols() == 40, hidden == "40,40");
  }
}

TEST(Sra, RefusesShapesThatCannotBe) {
  const Pairs pairs = test::WangPairs();
  const auto train = [&](const Settings& settings) {
    return [&, settings] { Train(pairs, FindMethod("sra"), settings); };
  };
  EXPECT_TRUE(test::Rejects(train({{"hidden", "8,8"}, {"layers", "3"}}), "makes 4"));
  EXPECT_TRUE(test::Rejects(train({{"hidden", "8"}, {"layers", "2"}}), "makes 3"));
  EXPECT_TRUE(test::Rejects(train({{"hidden", "9000000,9000000"}}), "needs about"));
}

}  // namespace
}  // namespace robam
