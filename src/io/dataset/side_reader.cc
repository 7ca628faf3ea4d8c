#include "io/dataset/side_reader.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/reject.h"
#include "io/dataset/coding.h"
#include "io/text.h"

namespace robam::formats {
namespace {

template <typename T>
std::string_view BytesOf(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::string AndOthers(size_t count) {
  return count == 0 ? "" : fmt::format(" (and {} more like it)", count);
}

}  // namespace

// Goes in the source's own order, which is the quick one.
template <typename Action>
void SideReader::ForEachPair(const Action& action) {
  std::vector<size_t> order(rows_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t pair) { return rows_[pair]; });
  std::vector<double> values(source_.info().width());
  const std::string stage = "reading " + source_.info().name;
  for (size_t k = 0; k < order.size(); ++k) {
    if (k % 64 == 0 || source_.info().folder) progress_.Step(stage, k, order.size());
    ReadFinite(source_, rows_[order[k]], values);
    action(order[k], values);
  }
}

SideReader::SideReader(Source& source, const std::vector<size_t>& rows, const Reading& reading,
                       const Progress& progress)
    : source_(source), rows_(rows), progress_(progress), hashes_(rows.size()) {
  const SourceInfo& info = source.info();
  if (info.kind == SourceKind::kLabels) {
    Reject(
        "{}: {} is text, not a pattern. Give numbers, bit strings or rows of # and .; labels "
        "belong on side B",
        source.Place(0), Quoted(source.Name(0)));
  }
  Survey survey;
  if (info.kind == SourceKind::kNumbers || reading.threshold) {
    ForEachPair([&](size_t, std::span<const double> values) { survey.Add(values); });
  }
  patterns_ = {.bits = {rows.size(), info.width()},
               .shape = Squeezed(info.shape),
               .coding = TrainingCoding(info, survey, reading),
               .source = info.name};
  zero_is_unknown_ = survey.trits() && ScaleOf(patterns_.coding).levels == kBipolar &&
                     patterns_.coding.threshold == 0 && !reading.threshold;
  ForEachPair([&](size_t pair, std::span<const double> values) { Threshold(pair, values); });
}

void SideReader::Report(const Matrix<int8_t>* partners, std::vector<std::string>& warnings) {
  if (!source_.info().warning.empty()) warnings.push_back(source_.info().warning);
  if (!greys_) return;
  if (!blank_.empty()) {
    warnings.push_back(fmt::format("thresholding leaves {} blank{}. Choose another --threshold",
                                   source_.Place(rows_[blank_.front()]),
                                   AndOthers(blank_.size() - 1)));
  }
  std::unordered_map<std::string_view, size_t> firsts;
  std::vector<std::pair<size_t, size_t>> merged;
  for (size_t pair = 0; pair < rows_.size(); ++pair) {
    const size_t first = firsts.try_emplace(BytesOf(patterns_.bits.Row(pair)), pair).first->second;
    if (hashes_[first] == hashes_[pair]) continue;
    if (partners && !std::ranges::equal(partners->Row(first), partners->Row(pair))) {
      Reject("{}, but their partners differ. Choose another --threshold, or remove one",
             MadeEqual(first, pair));
    }
    merged.emplace_back(first, pair);
  }
  if (merged.empty()) return;
  warnings.push_back(fmt::format("{}{}. Choose another --threshold to keep them apart",
                                 MadeEqual(merged[0].first, merged[0].second),
                                 AndOthers(merged.size() - 1)));
}

std::string SideReader::MadeEqual(size_t first, size_t second) {
  const std::string place = source_.Place(rows_[first]);
  return fmt::format("thresholding makes {} and {} equal", place, source_.Place(rows_[second]));
}

void SideReader::Threshold(size_t pair, std::span<const double> values) {
  const Scale scale = ScaleOf(patterns_.coding);
  const std::span<int8_t> bits = patterns_.bits.Row(pair);
  // A value right on the threshold counts as the higher level.
  const bool tie_is_plus = scale.levels.plus > scale.levels.minus;
  bool greys = false;
  for (size_t k = 0; k < values.size(); ++k) {
    const double value = values[k];
    if (value == scale.levels.plus || value == scale.levels.minus) {
      bits[k] = static_cast<int8_t>(2 * (value == scale.levels.plus) - 1);
      continue;
    }
    if (std::isnan(value) || zero_is_unknown_) {
      Reject("{}: the value is {}, but a pattern to be stored needs every bit. Fill it in{}",
             source_.PlaceOfValue(rows_[pair], k),
             std::isnan(value) ? "unknown" : "0 among -1 and +1",
             std::isnan(value) ? "" : ", or give --threshold 0.5 to count 0 as -1");
    }
    const double unit = scale.ToUnit(value);
    bits[k] = unit > 0 || (unit == 0 && tie_is_plus) ? 1 : -1;
    greys = true;
  }
  if (!greys) return;  // Its hash stays 0: inputs without greys are equal if their bits are.
  greys_ = true;
  hashes_[pair] = std::hash<std::string_view>()(BytesOf(values));
  const auto varies = [](auto row) {
    return std::ranges::adjacent_find(row, std::not_equal_to()) != row.end();
  };
  if (varies(values) && !varies(bits)) blank_.push_back(pair);
}

}  // namespace robam::formats
