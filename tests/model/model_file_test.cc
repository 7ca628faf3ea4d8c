#include "model/model_file.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "robam/deep_memory.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "support/pairs.h"

namespace robam {
namespace {

class ModelFile : public testing::Test {
 protected:
  ~ModelFile() override { std::filesystem::remove(path_); }

  std::string BytesOf(const Model& model) const {
    SaveModel(model, path_);
    std::ifstream file(path_, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  static Model Open(const std::string& bytes) {
    return DecodeModel(ParseSafetensors(std::as_bytes(std::span(bytes)), "m"), "m");
  }

  const std::string path_ = testing::TempDir() + "robam-model-" + std::to_string(getpid());
};

std::vector<Model> ModelsToSave() {
  const Pairs wang = test::WangPairs();
  const Pairs pairs(
      {wang.bits(Side::kA), {3, 3}, {Coding::Medium::kPicture, 255, 0, 0.25, "uint8"}},
      {wang.bits(Side::kB)}, {"一", "a \"b\"", ""});
  const auto untied = std::make_shared<MatrixMemory>(
      MatrixMemory::Parts{{9, 9, 0.1}, {9, 9, 0.5}, {std::vector(9, 0.25), {}}});
  const auto untied_deep =
      std::make_shared<DeepMemory>(std::vector<Matrix<float>>{{9, 4, 0.1f}, {4, 9, 0.2f}},
                                   std::vector<Matrix<float>>{{9, 4, 0.3f}, {4, 9, 0.4f}});
  const auto biased = std::make_shared<DeepMemory>(
      std::vector<Layer>{{{9, 2, 0.1f}, {}, {{1, -1}, std::vector(9, 0.5f)}},
                         {{2, 9, 0.2f}, {}, {{}, {3, 4}}}},
      "relu");
  const Summary summary{"why",
                        {{"z", true},
                         {"n", int64_t{3}},
                         {"x", 2.0},
                         {"s", "text"},
                         {"l", std::vector<int64_t>{1, 2}},
                         {"t", std::vector<std::string>{"p", "q"}}},
                        {"a note"},
                        {},
                        {{"loss", {0.3, 0.1}}},
                        StopCause::kInterrupted};
  return {Train(pairs, {"exponential", {{"beta", "0.7"}}}),
          Train(pairs, {"hebbian", {{"pair-weights", "2e10,2e10,1e10"}, {"threshold-b", "1"}}}),
          Train(pairs, {"sra", {{"hidden", "6,5"}}}),
          Model(pairs, untied_deep, {}),
          Model(pairs, biased),
          Model(pairs, untied, {"own", {{"k", "v"}}, ~uint64_t{0}, summary})};
}

TEST_F(ModelFile, KeepsEverything) {
  for (const Model& model : ModelsToSave()) {
    model.certificate();
    const std::string bytes = BytesOf(model);
    const Model loaded = LoadModel(path_);
    EXPECT_EQ(loaded.provenance(), model.provenance());
    EXPECT_EQ(loaded.certificate(), model.certificate());
    EXPECT_EQ(loaded.pairs().labels(), model.pairs().labels());
    const auto cues = test::Bits<float>({"1?0110010"});
    for (const Side side : kSides) {
      EXPECT_EQ(loaded.pairs().bits(side), model.pairs().bits(side));
      EXPECT_EQ(loaded.pairs().patterns(side).shape, model.pairs().patterns(side).shape);
      EXPECT_EQ(loaded.pairs().patterns(side).coding, model.pairs().patterns(side).coding);
      EXPECT_EQ(loaded.memory().Field(side, cues), model.memory().Field(side, cues));
    }
    EXPECT_EQ(BytesOf(loaded), bytes);
  }
}

TEST_F(ModelFile, EveryCutAndEveryChangedByteIsRefused) {
  const std::string bytes = BytesOf(Train(test::WangPairs(), {"hebbian"}));
  for (size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_THROW(Open(bytes.substr(0, size)), InputError) << size;
  }
  EXPECT_THROW(Open(bytes + ' '), InputError);
  for (size_t at = 0; at < bytes.size(); ++at) {
    for (const int change : {0x01, 0x20}) {
      std::string changed = bytes;
      changed[at] ^= change;
      ASSERT_THROW(Open(changed), InputError) << "byte " << at << " ^ " << change;
    }
  }
}

TEST_F(ModelFile, ShapesAreCheckedEvenUnderAValidChecksum) {
  for (const Model& model : ModelsToSave()) {
    model.certificate();
    const Safetensors whole = EncodeModel(model);
    for (const auto& [key, tensor] : whole.tensors) {
      if (key.starts_with("history.")) continue;
      std::vector<size_t> shape = tensor.shape;
      std::vector<double> values = tensor.Values();
      values.resize(values.size() / shape[0] * (shape[0] - 1));
      --shape[0];
      Safetensors changed = whole;
      changed.tensors[key] = Tensor::Of(tensor.dtype, shape, values);
      changed.metadata["checksum"] = ModelChecksum(changed);
      EXPECT_TRUE(test::Rejects([&] { DecodeModel(changed, "m"); }, "cannot open the model m"))
          << key;
    }
  }
}

TEST_F(ModelFile, AMissingCertificateIsProvedOnNeed) {
  for (const Model& model : ModelsToSave()) {
    const Model loaded = DecodeModel(EncodeModel(model), "m");
    EXPECT_FALSE(loaded.certified());
    EXPECT_EQ(loaded.certificate(), model.certificate());
  }
}

// Its certificate would be that of another memory.
TEST_F(ModelFile, ATensorThatTheMemoryWouldIgnoreIsRefused) {
  for (const Model& model : ModelsToSave()) {
    Safetensors contents = EncodeModel(model);
    contents.tensors["bias.7"] = Tensor::Of("F32", {1}, std::vector{1.0});
    contents.metadata["checksum"] = ModelChecksum(contents);
    EXPECT_TRUE(test::Rejects([&] { DecodeModel(contents, "m"); }, "no place for tensor bias.7"));
  }
}

TEST_F(ModelFile, ASideOfAnySizeOpensUnpacked) {
  const Pairs pairs = test::RandomPairs(17'000, 256, 32, 1);
  Safetensors contents = EncodeModel(Train(pairs));
  ASSERT_EQ(contents.tensors.erase("a_packed"), 1);
  const auto signs = std::as_bytes(pairs.bits(Side::kA).values());
  contents.tensors["a"] = {"I8", {17'000, 256}, {signs.begin(), signs.end()}};
  contents.metadata.erase("shape_a");
  contents.metadata["checksum"] = ModelChecksum(contents);
  EXPECT_TRUE(DecodeModel(contents, "m").pairs().bits(Side::kA) == pairs.bits(Side::kA));
}

TEST_F(ModelFile, OnlyASideOfMoreThanTwoToThe22BitsIsPacked) {
  std::mt19937_64 random(1);
  const Pairs pairs({test::RandomBits(1024, 17 * 241, random), {17, 241}},
                    {test::RandomBits(1024, 4096, random)});
  Safetensors contents = EncodeModel(Train(pairs));
  EXPECT_FALSE(contents.tensors.contains("a"));
  EXPECT_EQ(contents.tensors.at("a_packed").shape, (Shape{1024, 513}));
  EXPECT_TRUE(contents.tensors.contains("b"));
  const Model loaded = DecodeModel(contents, "m");
  EXPECT_TRUE(loaded.pairs().bits(Side::kA) == pairs.bits(Side::kA));
  EXPECT_EQ(loaded.pairs().patterns(Side::kA).shape, (Shape{17, 241}));
  for (const char* shape : {"[17,240]", "[-17,-241]", "[4294967296,4294967296]", "[]", "{}"}) {
    contents.metadata["shape_a"] = shape;
    contents.metadata["checksum"] = ModelChecksum(contents);
    EXPECT_THROW(DecodeModel(contents, "m"), InputError) << shape;
  }
}

TEST_F(ModelFile, ANewerFormatAsksForAnUpgrade) {
  Safetensors contents = EncodeModel(Train(test::WangPairs()));
  contents.metadata["robam_format"] = std::to_string(kModelFormatVersion + 1);
  EXPECT_TRUE(test::Rejects([&] { DecodeModel(contents, "m"); }, "Upgrade robam"));
}

}  // namespace
}  // namespace robam
