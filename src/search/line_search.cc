#include "search/line_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "search/bounded_search.h"

namespace robam {
namespace {

// Tries the few lines that may lie within one edit, then within two, and only then all of them.
class SearchOfLines : public BoundedSearch {
 public:
  SearchOfLines(const Pairs& pairs, CueSet cues, const LineIndex& index)
      : BoundedSearch(pairs, cues.size()), cues_(std::move(cues)), index_(index) {}

 protected:
  // Whether no line lies nearer to the cue than it does in edits.
  virtual bool IsBoundedByEdits(size_t /*cue*/) const { return true; }
  virtual void Bound(size_t cue, size_t first, std::span<float> bounds) const = 0;

  kernels::Line LineAt(size_t cue) const {
    if (std::exchange(cue_of_line_, cue) != cue) line_ = LineOf(cues_, cue);
    return line_;
  }

  CueSet cues_;
  const LineIndex& index_;

 private:
  static constexpr size_t kMostEdits = kernels::DeletionIndex::kMostEdits;

  float LevelAt(double distance) const override { return std::floor(std::min(distance, 1e9)); }

  bool FillsFromNear(size_t cue, Shortlist& list, double within) const {
    for (size_t edits = 1; edits <= kMostEdits; ++edits) {
      if (credits_[edits - 1] < 0) continue;
      const kernels::DeletionIndex* near = index_.Within(edits);
      if (near == nullptr) continue;
      if (!near->Find(LineAt(cue), pairs().size() / 8, found_)) break;
      const double reach = std::min<double>(within, edits);
      list.Restart(reach);
      for (const uint32_t pair : found_) Queue(cue, pair, reach, list);
      Flush(cue, reach, list);
      list.Finish();
      if (std::min(within, list.bound()) <= edits) return true;
    }
    list.Restart(within);
    return false;
  }

  // Short lines are bounded so quickly that their bounds must stay in the cache. With long ones it
  // saves more to know the likeliest of all beforehand.
  void OfferAll(size_t cue, const Wanted& wanted, Shortlist& list) const {
    const size_t padded = index_.lines().padded_size();
    const size_t step = cues_.values().cols() > 32 ? padded : 32 * kernels::kLineBlock;
    thread_local kernels::MatrixRoom<float> room;
    for (size_t first = 0; first < padded; first += step) {
      const std::span<float> lows = room.Take(1, std::min(step, padded - first)).Row(0);
      Bound(cue, first, lows);
      OfferBounded(cue, first, lows.first(std::min(step, pairs().size() - first)), wanted, list);
    }
    Flush(cue, list.bound(), list);
  }

  void Scan(size_t cue, std::span<Shortlist> lists, const Wanted& wanted) const override {
    for (Shortlist& list : lists) {
      const bool indexed = IsBoundedByEdits(cue);
      const bool scanned = !indexed || !FillsFromNear(cue, list, wanted.within);
      if (scanned) OfferAll(cue, wanted, list);
      // Where rivals lie far apart an index seldom fills a list, and is then left alone.
      const double needed = indexed ? std::min(wanted.within, list.bound()) : HUGE_VAL;
      for (size_t edits = 1; edits <= kMostEdits; ++edits) {
        credits_[edits - 1] = std::clamp(credits_[edits - 1] + (needed <= edits ? 3 : -1), -8, 32);
        if (scanned && needed <= edits) index_.NoteScan(LineAt(cue).size(), edits);
      }
      ++cue;
    }
  }

  RoughDistances Measure() const override {
    RoughDistances exact{{size(), pairs().size()}, std::vector<double>(size())};
    for (size_t cue = 0; cue < size(); ++cue) {
      Shortlist all({.count = SIZE_MAX});
      OfferAll(cue, {.count = SIZE_MAX}, all);
      for (const auto& [pair, distance] : all.kept()) exact.values(cue, pair) = distance;
    }
    return exact;
  }

  mutable std::vector<uint32_t> found_;
  mutable std::vector<uint16_t> line_;
  mutable size_t cue_of_line_ = SIZE_MAX;
  mutable int credits_[kMostEdits] = {4, 4};
};

class SearchOfPlaces final : public SearchOfLines {
 public:
  using SearchOfLines::SearchOfLines;

  double Distance(size_t cue, size_t pair) const override {
    const kernels::Line line = index_.lines().filled(pair);
    const float* symbols = &cues_.values()(cue, 0);
    const bool exact = !index_.wildcards();
    int wrong = 0;
    for (size_t k = 0; k < line.size(); ++k)
      wrong += (symbols[k] != line[k]) & (exact | ((symbols[k] != 0) & (line[k] != 0)));
    return wrong + cues_.tail(cue).size();
  }

 private:
  // An attack on the bits can put filling before a character.
  bool IsBoundedByEdits(size_t cue) const override {
    const auto filled = [](float symbol) { return symbol != 0; };
    return !index_.wildcards() && std::ranges::is_partitioned(cues_.values().Row(cue), filled);
  }
  void Bound(size_t cue, size_t first, std::span<float> bounds) const override {
    index_.lines().BoundPlaces(cues_.values().Row(cue), cues_.tail(cue).size(), index_.wildcards(),
                               first, bounds);
  }
  void OfferEach(size_t cue, std::span<const size_t> chosen, double /*reach*/,
                 Shortlist& list) const override {
    for (const size_t pair : chosen) list.Offer(pair, Distance(cue, pair));
  }
};

class SearchOfEdits final : public SearchOfLines {
 public:
  using SearchOfLines::SearchOfLines;

  double Distance(size_t cue, size_t pair) const override {
    return kernels::EditDistance(LineAt(cue), index_.lines()[pair]);
  }

 private:
  void Bound(size_t cue, size_t first, std::span<float> bounds) const override {
    index_.lines().BoundEdits(LineAt(cue), first, bounds);
  }
  void OfferEach(size_t cue, std::span<const size_t> chosen, double reach,
                 Shortlist& list) const override {
    static_assert(kAtOnce <= kernels::kLinesAtOnce);
    const kernels::LineTable& table = index_.lines();
    kernels::Line lines[kAtOnce];
    int distances[kAtOnce];
    std::ranges::transform(chosen, lines, [&](size_t pair) { return table[pair]; });
    const auto limit = static_cast<size_t>(std::clamp(reach, 0.0, 1e9));
    kernels::EditDistances(LineAt(cue), {lines, chosen.size()}, limit, distances);
    for (size_t k = 0; k < chosen.size(); ++k) {
      if (distances[k] <= reach) list.Offer(chosen[k], distances[k]);
    }
  }
};

}  // namespace

const kernels::LineTable& LineIndex::lines() const {
  std::call_once(lines_once_, [&] {
    Matrix<uint16_t> lines(symbols_.rows(), symbols_.cols());
    for (size_t row = 0; row < lines.rows(); ++row)
      symbols_.Row(row).CopyAs(ElementType::Of<uint16_t>(), &lines(row, 0));
    lines_.emplace(std::move(lines), symbol_count_);
  });
  return *lines_;
}

const kernels::DeletionIndex* LineIndex::Within(size_t edits) const {
  constexpr size_t kFewestLines = 1000, kScansWorthOne[kMost] = {1000, 5000};
  if (symbols_.rows() < kFewestLines || symbols_.rows() > kernels::DeletionIndex::kMostLines ||
      scanned_[edits - 1] < kScansWorthOne[edits - 1]) {
    return nullptr;
  }
  std::call_once(near_once_[edits - 1], [&] { near_[edits - 1].emplace(lines(), edits); });
  return &*near_[edits - 1];
}

// In scans of short lines.
void LineIndex::NoteScan(size_t cue_length, size_t edits_needed) const {
  const size_t parts = (cue_length + 15) / 16;
  scanned_[edits_needed - 1] += parts * parts;
}

std::vector<uint16_t> LineOf(const CueSet& cues, size_t cue) {
  std::span<const float> head = cues.values().Row(cue);
  while (cues.tail(cue).empty() && !head.empty() && head.back() == 0)
    head = head.first(head.size() - 1);
  std::vector<uint16_t> line;
  line.reserve(head.size() + cues.tail(cue).size());
  for (const std::span<const float> part : {head, cues.tail(cue)}) {
    for (const float symbol : part) line.push_back(symbol > 0 ? static_cast<uint16_t>(symbol) : 0);
  }
  return line;
}

std::unique_ptr<Search> PlaceSearch(const Pairs& pairs, CueSet cues, const LineIndex& index) {
  return std::make_unique<SearchOfPlaces>(pairs, std::move(cues), index);
}

std::unique_ptr<Search> EditSearch(const Pairs& pairs, CueSet cues, const LineIndex& index) {
  return std::make_unique<SearchOfEdits>(pairs, std::move(cues), index);
}

}  // namespace robam
