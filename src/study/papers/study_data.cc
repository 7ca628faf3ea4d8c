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

class StudyFolder {
 public:
  StudyFolder(std::filesystem::path folder, const Progress& progress)
      : folder_(std::move(folder)), progress_(progress) {}

  StudyPairs Read(const std::string& set, size_t count) const {
    if (set == "mnist") return Digits(count);
    if (set == "grey") return GreyDigits(count);
    const std::string a = set == "letters" ? "letters_upper.npy" : "script_regular.npy";
    const std::string b = set == "letters" ? "letters_lower.npy" : "script_seal.npy";
    const std::string first = Find({a});
    return {First(count, first, Find({b})), fmt::format("{} and {}", a, b)};
  }

 private:
  std::string Find(const std::vector<std::string>& names) const {
    for (const std::string& name : names) {
      if (std::error_code absent; exists(folder_ / name, absent)) return folder_ / name;
    }
    Reject(
        "there is no {}. docs/studies.md says how to make it; without --data the studies use "
        "built-in pairs",
        (folder_ / names.front()).string());
  }

  Pairs First(size_t count, const std::string& a, const std::optional<std::string>& b) const {
    return ReadPairs(a, b, {{"pairs", std::to_string(count)}}, progress_).pairs;
  }

  std::string DigitsFile() const {
    return Find({"mnist-2000-images-idx3-ubyte.gz", "t10k-images-idx3-ubyte.gz"});
  }

  StudyPairs GreyDigits(size_t count) const {
    const std::string file = DigitsFile();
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
                          progress_);
  }

  // The first `count` images go with the next `count`.
  StudyPairs Digits(size_t count) const {
    const std::string file = DigitsFile();
    const Pairs images = First(2 * count, file, std::nullopt);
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

  std::filesystem::path folder_;
  const Progress& progress_;
};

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
    data.emplace(set, folder && set != "shen-cruz" ? StudyFolder(*folder, progress).Read(set, count)
                                                   : BuiltinStudyPairs(set));
  }
  return data;
}

}  // namespace robam
