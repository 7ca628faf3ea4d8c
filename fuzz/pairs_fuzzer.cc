// The whole path from two files to pairs, and on to cues and results. The first byte 0xff parts the
// files. Whatever is written must read back as the same patterns.
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string_view>

#include "robam/media/pattern_files.h"

namespace {

void CheckRoundTrip(const robam::Pairs& pairs, robam::Side side, const std::string& path) {
  robam::PatternWriter writer(path, pairs, side, pairs.size());
  robam::Answers answers{pairs, side};
  for (size_t pair = 0; pair < pairs.size(); ++pair) answers.stored.emplace_back(pair);
  writer.Append(answers, {});
  writer.Commit();
  const robam::Matrix<float> cues = robam::CueReader(path, pairs, side).Next(pairs.size()).cues;
  if (cues.rows() != pairs.size()) __builtin_trap();
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (!std::ranges::equal(cues.Row(pair), answers.Values(pair))) __builtin_trap();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace robam;
  const std::string_view both(reinterpret_cast<const char*>(data), size);
  const size_t split = both.find('\xff');
  if (split == std::string_view::npos) return 0;
  const std::string stem = std::filesystem::temp_directory_path() / std::to_string(getpid());
  const PerSide<std::string> paths = {stem + "-a", stem + "-b"};
  std::ofstream(paths.a) << both.substr(0, split);
  std::ofstream(paths.b) << both.substr(split + 1);

  std::optional<Pairs> pairs;
  try {
    pairs = ReadPairs(paths.a, paths.b).pairs;
    for (const Side side : kSides) CueReader(paths[side], *pairs, side).Next(pairs->size());
  } catch (const InputError&) {
    if (!pairs) return 0;
  }
  constexpr const char* kExtensions[] = {".npy", ".csv", ".txt"};
  for (const Side side : kSides) {
    // Only .npy keeps every label apart from the syntax round it.
    const bool labels = pairs->patterns(side).coding.medium == Coding::Medium::kLabels;
    CheckRoundTrip(*pairs, side, stem + kExtensions[labels ? 0 : size % 3]);
  }
  return 0;
}
