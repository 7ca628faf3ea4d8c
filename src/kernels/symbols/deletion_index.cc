#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "kernels/symbols/line_table.h"

namespace robam::kernels {
namespace {

constexpr size_t kIndexedStart = 16;
constexpr uint32_t kLineBits = DeletionIndex::kMostLines - 1;

// The hashes of a line's start with up to two characters left out. A hash is a sum with a term for
// each character in its place, so each is put together from three running sums.
class Remainders {
 public:
  Remainders(Line line, size_t edits) {
    const size_t length = std::min(line.size(), kIndexedStart);
    uint64_t sums[3][kIndexedStart + 1];  // With every character moved up by 0, 1 and 2 places.
    for (size_t moved = 0; moved <= edits; ++moved) {
      sums[moved][0] = 0;
      for (size_t k = 0; k < length; ++k) {
        const uint64_t term = (line[k] + ((k - moved) << 16)) * 0x9e3779b97f4a7c15;
        sums[moved][k + 1] = sums[moved][k] + (term ^ term >> 32) * 0xd6e8feb86659fd93;
      }
    }
    hashes_[count_++] = sums[0][length];
    // Which of a run of equal characters goes makes no difference.
    for (size_t i = 0; i < length; ++i) {
      if (i > 0 && line[i] == line[i - 1]) continue;
      const uint64_t before = sums[0][i] - sums[1][i + 1];
      hashes_[count_++] = before + sums[1][length];
      for (size_t j = i + 1; edits == 2 && j < length; ++j) {
        hashes_[count_] = before + sums[1][j] + sums[2][length] - sums[2][j + 1];
        count_ += j == i + 1 || line[j] != line[j - 1];
      }
    }
  }

  const uint64_t* begin() const { return hashes_.data(); }
  const uint64_t* end() const { return begin() + count_; }

 private:
  std::array<uint64_t, 1 + kIndexedStart*(kIndexedStart + 1) / 2> hashes_;
  size_t count_ = 0;
};

}  // namespace

DeletionIndex::DeletionIndex(const LineTable& lines, size_t edits) : edits_(edits) {
  size_t count = 0;
  for (size_t line = 0; line < lines.size(); ++line)
    count += std::ranges::size(Remainders(lines[line], edits));
  shift_ = 64 - std::bit_width(count / 8 + 1);
  starts_.resize((size_t{1} << (64 - shift_)) + 1);
  entries_.resize(count);
  for (size_t line = 0; line < lines.size(); ++line) {
    for (const uint64_t hash : Remainders(lines[line], edits)) ++starts_[hash >> shift_];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (uint32_t line = 0; line < lines.size(); ++line) {
    for (const uint64_t hash : Remainders(lines[line], edits))
      entries_[--starts_[hash >> shift_]] = (hash & ~kLineBits) | line;
  }
}

bool DeletionIndex::Find(Line cue, size_t most, std::vector<uint32_t>& found) const {
  const Remainders hashes(cue, edits_);
  // The tables are far larger than the cache, so all their loads are begun together.
  for (const uint64_t hash : hashes) __builtin_prefetch(&starts_[hash >> shift_]);
  for (const uint64_t hash : hashes) __builtin_prefetch(entries_.data() + starts_[hash >> shift_]);
  found.clear();
  for (const uint64_t hash : hashes) {
    const uint32_t begin = starts_[hash >> shift_], end = starts_[(hash >> shift_) + 1];
    if (found.size() + end - begin > most) return false;
    for (size_t at = begin; at < end; ++at) {
      const uint32_t line = entries_[at] ^ (hash & ~kLineBits);
      if (line <= kLineBits) found.push_back(line);
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return true;
}

}  // namespace robam::kernels
