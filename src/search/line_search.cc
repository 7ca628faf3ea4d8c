#include "search/line_search.h"

#include <algorithm>
#include <cmath>

#include "kernels/passes/row_passes.h"

namespace robam {
namespace {

// Tries the few lines that may lie within one edit, then within two, and only then all of them.
class SearchOfLines : public Search {
 public:
  SearchOfLines(const Pairs& pairs, CueSet cues, const LineIndex& index)
      : Search(pairs, cues.size()), cues_(std::move(cues)), index_(index) {}

 protected:
  // Whether no line lies nearer to the cue than it does in edits.
  virtual bool IsBoundedByEdits(size_t /*cue*/) const { return true; }
  virtual void Offer(size_t cue, std::span<const uint32_t> chosen, Shortlist& list) const = 0;
  virtual void OfferAll(size_t cue, Shortlist& list) const = 0;

  CueSet cues_;
  const LineIndex& index_;
  mutable std::vector<float> row_;  // A value for each line.

 private:
  bool FillsFromNear(size_t cue, Shortlist& list, double within) const {
    for (size_t edits = 1; edits <= kernels::DeletionIndex::kMostEdits; ++edits) {
      const kernels::DeletionIndex* near = index_.Within(edits);
      if (near == nullptr || !near->Find(LineOf(cues_, cue), pairs().size() / 8, found_)) break;
      list.Restart(std::min<double>(within, edits));
      Offer(cue, found_, list);
      list.Finish();
      if (std::min(within, list.bound()) <= edits) return true;
    }
    list.Restart(within);
    return false;
  }

  void Scan(size_t cue, std::span<Shortlist> lists, const Wanted& wanted) const override {
    for (Shortlist& list : lists) {
      if (!IsBoundedByEdits(cue) || !FillsFromNear(cue, list, wanted.within)) {
        row_.resize(pairs().size());
        OfferAll(cue, list);
      }
      ++cue;
    }
  }

  RoughDistances Measure() const override {
    RoughDistances exact{{size(), pairs().size()}, std::vector<double>(size())};
    row_.resize(pairs().size());
    for (size_t cue = 0; cue < size(); ++cue) {
      Shortlist all({.count = SIZE_MAX});
      OfferAll(cue, all);
      for (const auto& [pair, distance] : all.kept()) exact.values(cue, pair) = distance;
    }
    return exact;
  }

  mutable std::vector<uint32_t> found_;
};

class SearchOfPlaces final : public SearchOfLines {
 public:
  SearchOfPlaces(const Pairs& pairs, Side side, CueSet cues, const LineIndex& index)
      : SearchOfLines(pairs, std::move(cues), index), lines_(pairs.symbols(side)) {}

  double Distance(size_t cue, size_t pair) const override {
    std::vector<float> line(lines_.cols());
    lines_.Row(pair).CopyAs(ElementType::Of<float>(), line.data());
    size_t wrong = cues_.tail(cue).size();
    for (size_t k = 0; const float symbol : cues_.values().Row(cue)) {
      wrong += symbol != line[k] && !(index_.wildcards() && (symbol == 0 || line[k] == 0));
      ++k;
    }
    return wrong;
  }

 private:
  // An attack on the bits can put filling before a character.
  bool IsBoundedByEdits(size_t cue) const override {
    const auto filled = [](float symbol) { return symbol != 0; };
    return !index_.wildcards() && std::ranges::is_partitioned(cues_.values().Row(cue), filled);
  }
  void Offer(size_t cue, std::span<const uint32_t> chosen, Shortlist& list) const override {
    for (const uint32_t pair : chosen) list.Offer(pair, Distance(cue, pair));
  }
  void OfferAll(size_t cue, Shortlist& list) const override {
    index_.places().Distances(cues_.values().Row(cue), cues_.tail(cue).size(), row_);
    list.OfferRough(0, row_, 0, nullptr);
  }

  const SymbolTable& lines_;
};

class SearchOfEdits final : public SearchOfLines {
 public:
  using SearchOfLines::SearchOfLines;

  double Distance(size_t cue, size_t pair) const override {
    return kernels::EditDistance(LineOf(cues_, cue), index_.lines()[pair]);
  }

 private:
  void Offer(size_t cue, std::span<const uint32_t> chosen, Shortlist& list) const override {
    OfferThose(LineOf(cues_, cue), chosen, list, [](size_t /*pair*/) { return 0; });
  }

  // The lines of the least lower bounds show how far the list can reach. Few others come so near.
  void OfferAll(size_t cue, Shortlist& list) const override {
    const std::vector<uint16_t> line = LineOf(cues_, cue);
    const auto least = [&](size_t pair) { return row_[pair]; };
    index_.lines().LowerBounds(line, row_);
    Shortlist likely = list, sample = list;
    likely.OfferRough(0, row_, 0, nullptr);
    likely.Finish();
    if (likely.bound() < list.bound()) {
      std::vector<size_t> chosen;
      for (const Neighbour& one : likely.kept()) chosen.push_back(one.index);
      OfferThose(line, chosen, sample, least);
      sample.Finish();
      if (sample.bound() < list.bound()) list.Restart(sample.bound());
    }
    OfferThose(line, kernels::PlacesAtMost(row_, list.bound()), list, least);
  }

  template <typename Chosen, typename Least>
  void OfferThose(kernels::Line cue, const Chosen& chosen, Shortlist& list, Least least) const {
    const kernels::LineTable& table = index_.lines();
    kernels::Line lines[kernels::kLinesAtOnce];
    size_t pairs[kernels::kLinesAtOnce];
    int distances[kernels::kLinesAtOnce];
    for (auto next = chosen.begin(); next != chosen.end();) {
      size_t count = 0;
      for (; next != chosen.end() && count < kernels::kLinesAtOnce; ++next) {
        if (least(*next) >= list.bound()) continue;
        pairs[count] = *next;
        lines[count++] = table[*next];
      }
      const auto limit = static_cast<size_t>(std::clamp(std::ceil(list.bound()) - 1, 0.0, 1e9));
      kernels::EditDistances(cue, {lines, count}, limit, distances);
      for (size_t k = 0; k < count; ++k) list.Offer(pairs[k], distances[k]);
    }
  }
};

}  // namespace

Matrix<uint16_t> LineIndex::Widened() const {
  Matrix<uint16_t> lines(symbols_.rows(), symbols_.cols());
  for (size_t row = 0; row < lines.rows(); ++row)
    symbols_.Row(row).CopyAs(ElementType::Of<uint16_t>(), &lines(row, 0));
  return lines;
}

const kernels::PlaceTable& LineIndex::places() const {
  std::call_once(places_once_, [&] { places_.emplace(Widened(), wildcards_); });
  return *places_;
}

const kernels::LineTable& LineIndex::lines() const {
  std::call_once(lines_once_, [&] { lines_.emplace(Widened()); });
  return *lines_;
}

const kernels::DeletionIndex* LineIndex::Within(size_t edits) const {
  constexpr size_t kFewestLines = 1000, kScansWorthOne = 1200;
  std::atomic<size_t>& asked = asked_[edits - 1];
  if (symbols_.rows() < kFewestLines || symbols_.rows() > kernels::DeletionIndex::kMostLines ||
      (asked < kScansWorthOne && ++asked < kScansWorthOne)) {
    return nullptr;
  }
  std::call_once(near_once_[edits - 1], [&] { near_[edits - 1].emplace(lines(), edits); });
  return &*near_[edits - 1];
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

std::unique_ptr<Search> PlaceSearch(const Pairs& pairs, Side side, CueSet cues,
                                    const LineIndex& index) {
  return std::make_unique<SearchOfPlaces>(pairs, side, std::move(cues), index);
}

std::unique_ptr<Search> EditSearch(const Pairs& pairs, CueSet cues, const LineIndex& index) {
  return std::make_unique<SearchOfEdits>(pairs, std::move(cues), index);
}

}  // namespace robam
