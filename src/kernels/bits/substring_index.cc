// A pattern is cut into m substrings of 16 bits. The first m steps each look up one of the cue's,
// and the next m each look up all that differ from one in a single bit. A pattern that the first t
// steps have not met differs in at least one bit for each of them, so it lies at least t away.
#include "kernels/bits/substring_index.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>
#include <cstring>
#include <numeric>

#include "kernels/bits/bit_counts.h"
#include "kernels/threads/parallel.h"

namespace robam::kernels {
namespace {

constexpr size_t kSubstringBits = 16, kMostSubstrings = 64;
// So many are copied from every bucket, since a loop of varying length would be mispredicted.
constexpr size_t kCopiedTogether = 8;

uint16_t Substring(std::span<const uint64_t> bits, size_t place) {
  return bits[place / 4] >> place % 4 * kSubstringBits;
}

}  // namespace

SubstringIndex::SubstringIndex(MatrixView<const uint64_t> patterns, size_t bits)
    : patterns_(patterns), tables_(bits / kSubstringBits) {
  ParallelFor(tables_.size(), 1, [&](size_t place, size_t /*end*/) {
    auto& [starts, sorted] = tables_[place];
    starts.resize((1 << kSubstringBits) + 1);
    sorted.resize(patterns.rows() + kCopiedTogether);
    for (size_t p = 0; p < patterns.rows(); ++p) ++starts[Substring(patterns.Row(p), place)];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (size_t p = patterns.rows(); p-- > 0;)
      sorted[--starts[Substring(patterns.Row(p), place)]] = p;
  });
}

bool SubstringIndex::Find(std::span<const uint64_t> cue, double radius, bool only_nearest,
                          std::vector<Neighbour>& found) const {
  const size_t m = tables_.size();
  found.clear();
  // Each stage of the work is done for all its steps at once, so that their loads overlap.
  const auto take_steps = [&](size_t first, size_t end) {
    boost::container::static_vector<std::span<const uint32_t>, kMostSubstrings * kSubstringBits>
        buckets;
    size_t count = 0;
    for (size_t step = first; step < end; ++step) {
      const size_t place = step < m ? step : step - m;
      const Table& table = tables_[place];
      for (size_t bit = 0; bit < (step < m ? 1 : kSubstringBits); ++bit) {
        const uint32_t* start = &table.starts[Substring(cue, place) ^ size_t{step >= m} << bit];
        count += buckets.emplace_back(&table.patterns[start[0]], start[1] - start[0]).size();
      }
    }
    // A pattern that is fetched costs as much as some thirty in a scan.
    if (count > patterns_.rows() / 32) return false;
    using Room = boost::container::small_vector<uint32_t, 1024>;
    Room met(count + kCopiedTogether, boost::container::default_init);
    Room distances(count, boost::container::default_init);
    for (uint32_t* to = met.data(); const auto bucket : buckets) {
      std::memcpy(to, bucket.data(), kCopiedTogether * sizeof *to);
      if (bucket.size() > kCopiedTogether) std::ranges::copy(bucket, to);
      to += bucket.size();
    }
    CountDiffering(cue, patterns_, {met.data(), count}, distances.data());
    if (only_nearest && count > 0) radius = std::min<double>(radius, std::ranges::min(distances));
    for (size_t k = 0; k < count; ++k) {
      if (distances[k] <= radius) found.push_back({met[k], 1.0 * distances[k]});
    }
    return true;
  };
  const auto steps_needed = [&] { return std::min<double>(radius + 1, 2 * m + 1); };
  if (!only_nearest && steps_needed() >= 2 * m + 1) return false;
  if (!take_steps(0, std::min<size_t>(m, steps_needed()))) return false;
  const auto steps = static_cast<size_t>(steps_needed());
  if (steps > 2 * m || !take_steps(m, steps)) return false;

  std::erase_if(found, [&](const Neighbour& one) { return one.distance > radius; });
  std::ranges::sort(found, {}, &Neighbour::index);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return true;
}

}  // namespace robam::kernels
