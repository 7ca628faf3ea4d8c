#include "robam/media/study_data.h"

#include <algorithm>

#include "core/reject.h"
#include "io/open.h"
#include "robam/media/pattern_files.h"

namespace robam {
namespace {

StudyPairs GreyStudyPairs(const Matrix<float>& images, const Shape& shape, std::string description,
                          const Progress& progress) {
  Source source = SourceOf<float>(images);
  source.shape = shape;
  Pairs pairs =
      ReadPairs(source, std::nullopt, {{"coding", "vector"}, {"distance", "euclidean"}}, progress)
          .pairs;
  return {std::move(pairs), std::move(description)};
}

StudyPairs GreyDigits(const std::string& file, size_t count, const Progress& progress) {
  const Source bytes = io::OpenSource(file, {});
  if (!bytes.numbers) Reject("{} holds no images", file);
  count = std::min(count, bytes.rows);
  Matrix<float> images(count, bytes.width());
  for (size_t row = 0; row < count; ++row)
    bytes.numbers(row).CopyAs(ElementType::Of<float>(), &images(row, 0));
  for (float& pixel : images.values()) pixel /= 255;
  return GreyStudyPairs(images, bytes.shape,
                        fmt::format("the first {} images of {}", count,
                                    std::filesystem::path(file).filename().string()),
                        progress);
}

// The first `count` images go with the next `count`.
StudyPairs PairedDigits(const std::string& file, size_t count, const Progress& progress) {
  const Pairs images =
      ReadPairs(file, std::nullopt, {{"pairs", std::to_string(2 * count)}}, progress).pairs;
  const auto half = [&](size_t first) {
    Patterns patterns = images.patterns(Side::kA);
    patterns.bits = Matrix<int8_t>::From(patterns.bits.signs().Rows(first, count));
    return patterns;
  };
  if (images.size() < 2 * count) {
    Reject("{} holds {} images, but the study needs {}", file, images.size(), 2 * count);
  }
  return {{half(0), half(count)},
          fmt::format("the first {0} images of {1} and the next {0}", count,
                      std::filesystem::path(file).filename().string())};
}

StudyPairs StudyPairsIn(const std::filesystem::path& folder, const std::string& set, size_t count,
                        const Progress& progress) {
  const auto find = [&](const std::vector<std::string>& names) -> std::string {
    for (const std::string& name : names) {
      if (std::error_code absent; exists(folder / name, absent)) return folder / name;
    }
    Reject(
        "there is no {}. docs/studies.md says how to make it; without --data the studies use "
        "built-in pairs",
        (folder / names.front()).string());
  };
  if (set == "mnist" || set == "grey") {
    const std::string file = find({"mnist-2000-images-idx3-ubyte.gz", "t10k-images-idx3-ubyte.gz"});
    return set == "grey" ? GreyDigits(file, count, progress) : PairedDigits(file, count, progress);
  }
  const std::string a = set == "letters" ? "letters_upper.npy" : "script_regular.npy";
  const std::string b = set == "letters" ? "letters_lower.npy" : "script_seal.npy";
  const std::string file_a = find({a}), file_b = find({b});
  return {ReadPairs(file_a, file_b, {{"pairs", std::to_string(count)}}, progress).pairs,
          fmt::format("{} and {}", a, b)};
}

StudyPairs BuiltinStudyPairs(const std::string& set) {
  if (set == "grey") {
    const Patterns letters = BuiltinStudyPairs("letters").pairs.patterns(Side::kA);
    auto images = Matrix<float>::From(letters.bits.signs());
    for (float& pixel : images.values()) pixel = (pixel + 1) / 2;
    StudyPairs grey = GreyStudyPairs(images, letters.shape, "the built-in capital letters", {});
    grey.stand_in = true;
    return grey;
  }
  const std::string name = set == "script" ? "hanzi" : set == "mnist" ? "letters" : set;
  return {ReadPairs(name, std::nullopt).pairs, "the built-in pairs " + name, name != set};
}

}  // namespace

StudyData ReadStudyData(const std::vector<StudyInfo>& studies,
                        const std::optional<std::filesystem::path>& folder,
                        const Progress& progress) {
  if (std::error_code absent; folder && !is_directory(*folder, absent)) {
    Reject("{} is not a folder. Name the one that holds script_regular.npy and the other sets",
           folder->string());
  }
  std::map<std::string, size_t> counts;
  for (const StudyInfo& study : studies) {
    counts[study.data] = std::max(counts[study.data], study.pairs);
  }
  StudyData data;
  for (const auto& [set, count] : counts) {
    data.emplace(set, folder && set != "shen-cruz" ? StudyPairsIn(*folder, set, count, progress)
                                                   : BuiltinStudyPairs(set));
  }
  return data;
}

}  // namespace robam
