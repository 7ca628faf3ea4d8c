// A folder of files that lasts for one test.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "robam/media/pattern_files.h"
#include "support/pairs.h"

namespace robam::test {

class WithFiles : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string Path(const std::string& name) const { return folder_ / name; }

  std::string File(const std::string& contents, const std::string& name = "a.csv") const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name, std::ios::binary) << contents;
    return Path(name);
  }

  std::string Contents(const std::string& name) const {
    std::ifstream file(folder_ / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  // In memory where possible, since every file that robam writes waits for the disk.
  std::filesystem::path folder_ =
      (access("/dev/shm", W_OK) == 0 ? "/dev/shm/" : testing::TempDir()) + "robam-formats-" +
      std::to_string(getpid());
};

// "101 011", with ? for 0 and ~ for any other value.
template <typename T>
std::string Spelled(const Matrix<T>& bits) {
  std::string text;
  for (size_t row = 0; row < bits.rows(); ++row) {
    if (row > 0) text += ' ';
    for (const T bit : bits.Row(row))
      text += bit == 1 ? '1' : bit == -1 ? '0' : bit == 0 ? '?' : '~';
  }
  return text;
}

inline Matrix<float> AllCues(const std::string& source, const Pairs& pairs, Side side = Side::kA,
                             const Settings& settings = {}) {
  CueReader reader(source, pairs, side, settings);
  return reader.Next(reader.count()).cues;
}

}  // namespace robam::test
