// Text and DNA: a symbol for each character, and distances in places or in edits.
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <unordered_map>

#include "core/reject.h"
#include "kernels/passes/row_passes.h"
#include "search/line_search.h"
#include "space/evidence.h"

namespace robam {
namespace {

constexpr double kOneSlip = 0.01, kMostOfRival = 0.5;

// Over the places where the cue is known and one of the two has a character. In DNA an unknown base
// is as bad as a wrong one, and the places that count are those where the line has a base.
struct Agreement {
  Agreement(std::span<const float> cue, const Numbers& line, bool dna) {
    std::unordered_map<int, std::pair<double, double>> counts;  // In the cue, and in the line.
    for (size_t k = 0; k < cue.size(); ++k) {
      const double own = k < line.size ? line[k] : -1;
      if (dna ? own == 0 : cue[k] == 0 && own == 0) continue;
      if (!dna && std::isnan(cue[k])) {
        ++unknown;
        continue;
      }
      ++places;
      equal += cue[k] == own;
      if (cue[k] >= 0) ++counts[static_cast<int>(cue[k])].first;
      ++counts[static_cast<int>(own)].second;
    }
    for (const auto& [symbol, both] : counts) chance += both.first * both.second / places / places;
  }

  // A word is too short to beat chance by much, so one slip is allowed.
  bool IsOneSlip() const { return equal >= 2 && equal + 1 >= places; }

  double places = 0, equal = 0, unknown = 0;
  double chance = 0;  // How often a shuffled cue would agree in one place.
};

bool HasWildcards(const Patterns& lines) {
  const bool any_base = lines.coding.dna && lines.coding.distance != "edits";
  return any_base && std::ranges::count(lines.bits.symbols().bytes().values(), std::byte{0}) > 0;
}

class TextSpace : public Space {
 public:
  TextSpace(const Pairs& pairs, Side side)
      : Space(pairs, side),
        index_(this->pairs().symbols(side), cells().symbols(), HasWildcards(patterns())) {}

  bool is_small() const override { return false; }
  bool has_blends() const override { return false; }
  bool is_metric() const override { return !index_.wildcards(); }
  bool is_spelled() const override { return !index_.wildcards(); }
  void RequireSpelled() const override {
    if (is_spelled()) return;
    Reject(
        "side {} {}, which only method lookup can do, without beta and outside PyTorch. Use "
        "it so, or {}",
        SideName(side()),
        is_metric() ? "counts edits" : "lets an N, or the end of a short barcode, match any base",
        is_metric() ? "give --distance places" : "give every base");
  }

  // Bits that go on past the last cell, or that no search of bits would measure rightly, are read
  // as the nearest characters.
  CueSet InOwnForm(const CueSet& cues) const override {
    const size_t width = pairs().width(side());
    const bool longer = cues.width() > width && cues.width() % cells().bits() == 0;
    if (!longer && (is_spelled() || cues.cells() || cues.width() != width))
      return Space::InOwnForm(cues);
    cues.RequireFit(side(), cues.width());
    const Matrix<float> lines = cues.CellValues(cells());
    return {cues.size(), cell_count(), cells(),
            [&](size_t row) { return Numbers::In(lines.Row(row)); }};
  }
  CueSet Rounded(const CueSet& cues) const override {
    return cues.cells() || cues.empty() ? cues : CueSet(cues.CellValues(cells()), cells());
  }

  CueSet Translated(const CueSet& cues, const Space& before) const override {
    const std::u32string &old = before.patterns().coding.alphabet,
                         &own = patterns().coding.alphabet;
    std::vector<float> line;
    return {cues.size(), cell_count(), cells(), [&](size_t row) {
              line = before.Rounded(cues.Rows(row, 1)).Symbols(0);
              for (float& symbol : line) {
                const size_t place =
                    symbol > 0 ? own.find(old[static_cast<size_t>(symbol) - 1]) : own.npos;
                symbol = place != own.npos ? place + 1.0F : symbol == 0 ? 0 : NAN;
              }
              return Numbers::In(line);
            }};
  }

  // A search holds nothing for each pair, and learns from its cues whether the index pays.
  size_t CuesPerSearch(const CueSet& /*cues*/, PoseRange /*poses*/) const override {
    return std::clamp<size_t>((size_t{1} << 33) / (pairs().size() * cell_count()) / cell_count(), 1,
                              256);
  }

  Steps StepsTowards(size_t pair, size_t other, size_t units) const override {
    return StepsByPlaces(pair, SymbolsOf(other), units);
  }

  // A blend of two characters is neither, so it goes by whole steps.
  std::vector<float> Towards(size_t pair, size_t other, double share) const override {
    std::vector<float> cue = ValuesOf(pair);
    const auto units = static_cast<size_t>(share * Between(pair, other));
    for (const size_t bit : StepsTowards(pair, other, units).flips) cue[bit] *= -1;
    return cue;
  }

  bool IsBlank(const CueSet& cues, size_t row, size_t /*pair*/) const override {
    return cues.KnownShare(row) == 0;
  }

  double Overlap(double distance) const override {
    return std::max(-1.0, Space::Overlap(distance));
  }

  // Text has no negative, and the tests below take the place of a correlation.
  double Likeness(const CueSet& /*cues*/, size_t /*row*/, size_t /*pair*/) const override {
    return 0;
  }

  bool BeatsChance(const CueSet& cues, size_t row, size_t pair, double candidates) const override {
    return IsUnlikely(AgreementOf(cues, row, pair), candidates);
  }

  // The line must be near, and alone in that: d1 / sqrt(d2), for the nearest line and its rival.
  Misfit MisfitOf(const Standing& standing) const override {
    const Agreement agreement = AgreementOf(standing.cues, standing.row, standing.nearest.index);
    if (agreement.IsOneSlip()) return {kOneSlip, kOneSlip};
    if (!IsUnlikely(agreement, standing.candidates)) return {};
    const double unknown = agreement.unknown;
    const double own = standing.nearest.distance - unknown;
    const double rivals =
        standing.rivals.empty() ? agreement.places : standing.rivals.front().distance - unknown;
    return {own / std::sqrt(rivals), own / rivals / kMostOfRival};
  }

  size_t rivals_weighed() const override { return 1; }
  LimitBounds misfit_bounds() const override { return {0.5, HUGE_VAL}; }

  void ChangeCells(size_t count, Random& random, std::span<float> cue) const override {
    const size_t bits = cells().bits(), letters = cells().symbols() - 1;
    const size_t length = CellsIn(cue);
    for (const size_t k : random.Sample(length, std::min(count, length))) {
      const std::span<float> cell = cue.subspan(k * bits, bits);
      const auto own = static_cast<size_t>(cells().Read<float>(cell).front());
      const size_t others = letters - (own > 0), drawn = others > 0 ? 1 + random.Below(others) : 0;
      cells().Spell(drawn + (own > 0 && drawn >= own), cell);
    }
  }

 protected:
  std::vector<float> SymbolsOf(size_t pair) const { return AsCues({&pair, 1}).Symbols(0); }

  // A line grows at its end and shrinks from there, so that each step can be typed. An N first
  // becomes the goal's base, which costs nothing.
  Steps StepsByPlaces(size_t pair, const std::vector<float>& goal, size_t units) const {
    std::vector<float> line = SymbolsOf(pair);
    std::vector<size_t> places;
    for (size_t k = 0; k < line.size(); ++k) {
      if (index_.wildcards() && line[k] == 0) line[k] = goal[k];
      if (line[k] != goal[k] && goal[k] != 0) places.push_back(k);
    }
    for (size_t k = line.size(); !patterns().coding.dna && k-- > 0;) {
      if (line[k] != 0 && goal[k] == 0) places.push_back(k);
    }
    places.resize(std::min(units, places.size()));
    for (const size_t k : places) line[k] = goal[k];
    return StepsTo(Numbers::In(line), pair, std::move(places));
  }

  Steps StepsTo(const Numbers& line, size_t pair, std::vector<size_t> places) const {
    const std::vector<int8_t> own = patterns().bits.Signs(pair);
    std::vector<int8_t> bits(own.size());
    cells().SpellRow(line, std::span(bits));
    std::ranges::sort(places);
    Steps steps{.cells = std::move(places)};
    for (size_t bit = 0; bit < bits.size(); ++bit) {
      if (bits[bit] != own[bit]) steps.flips.push_back(bit);
    }
    return steps;
  }

  LineIndex index_;

 private:
  Agreement AgreementOf(const CueSet& cues, size_t row, size_t pair) const {
    return {Rounded(cues.Rows(row, 1)).Symbols(0), pairs().symbols(side()).Row(pair),
            patterns().coding.dna};
  }

  bool IsUnlikely(const Agreement& agreement, double candidates) const {
    const double places = agreement.places, equal = agreement.equal;
    if (equal == 0) return false;
    // Chernoff's bound on a shuffled cue's agreeing this often.
    const double hit = 1.0 / (cells().symbols() - 1), share = equal / places;
    const double chance = equal == places ? std::min(agreement.chance, hit) : agreement.chance;
    const auto term = [](double p, double q) { return p > 0 ? p * std::log(p / q) : 0; };
    const double deviations =
        share > chance ? std::sqrt(2 * places * (term(share, chance) + term(1 - share, 1 - chance)))
                       : 0;
    // A word may have as many slips as a random one would come within only once in 20 times.
    double tail = 0;
    for (int k = static_cast<int>(equal); k <= places && places <= 64; ++k) {
      double ways = 1;
      for (int j = 0; j < k; ++j) ways *= (places - j) / (j + 1);
      tail += ways * std::pow(hit, k) * std::pow(1 - hit, places - k);
    }
    if (2 * equal < places || (!agreement.IsOneSlip() && tail * candidates > 0.05))
      return IsBeyondChance(deviations, SIZE_MAX / 2, candidates);
    return IsBeyondChance(deviations, static_cast<size_t>(-places * std::log2(hit)), candidates);
  }

  std::unique_ptr<Search> SearchOfSymbols(CueSet cues) const override {
    return PlaceSearch(pairs(), std::move(cues), index_);
  }
};

// Indexes hop between samples, and a read with one sample's first and another's second may still
// lie much the nearest to one of them. So each index must by itself be nearest to the answer's.
class DualIndexSpace final : public TextSpace {
 public:
  using TextSpace::TextSpace;

  bool has_parts() const override { return true; }

  bool IsSpliced(const CueSet& cues, size_t row, size_t pair, uint32_t hidden) const override {
    const std::vector<float> read = Rounded(cues.Rows(row, 1)).Symbols(0);
    return std::ranges::any_of(kBoth, [&](bool second) {
      const std::vector<float> from_read = ByIndex(read, second),
                               from_own = ByIndex(SymbolsOf(pair), second);
      for (const size_t other : kernels::PlacesAtMost(from_read, from_read[pair])) {
        if (from_own[other] > 0 && IsRival(pair, other) && pairs().group(other) != hidden)
          return true;
      }
      return false;
    });
  }

  std::optional<Steps> StepsToSplice(size_t pair) const override {
    std::optional<std::tuple<float, size_t, bool>> nearest;
    for (const bool second : kBoth) {
      const std::vector<float> apart = ByIndex(SymbolsOf(pair), second);
      for (size_t other = 0; other < apart.size(); ++other) {
        if (apart[other] > 0 && (!nearest || apart[other] < get<0>(*nearest)) &&
            IsRival(pair, other))
          nearest = {apart[other], other, second};
      }
    }
    if (!nearest) return std::nullopt;
    const auto [apart, other, second] = *nearest;
    return StepsByPlaces(pair, Only(SymbolsOf(other), second), static_cast<size_t>(apart + 1) / 2);
  }

 private:
  static constexpr bool kBoth[] = {false, true};

  bool IsRival(size_t pair, size_t other) const {
    return pairs().group(pair) != pairs().group(other);
  }
  // With N in place of the other index.
  std::vector<float> Only(std::vector<float> bases, bool second) const {
    const auto joint = bases.begin() + std::min(patterns().coding.first_index, cell_count());
    std::fill(second ? bases.begin() : joint, second ? joint : bases.end(), 0);
    return bases;
  }
  std::vector<float> ByIndex(const std::vector<float>& bases, bool second) const {
    kernels::AlignedVector<float> distances(index_.lines().padded_size());
    index_.lines().BoundPlaces(Only(bases, second), 0, true, 0, distances);
    return {distances.begin(), distances.begin() + pairs().size()};
  }
};

class EditSpace final : public TextSpace {
 public:
  using TextSpace::TextSpace;

  bool is_spelled() const override { return false; }

  double Between(size_t pair, size_t other) const override {
    return kernels::EditDistance(index_.lines()[pair], index_.lines()[other]);
  }

  Steps StepsTowards(size_t pair, size_t other, size_t units) const override {
    const kernels::Line own = index_.lines()[pair], goal = index_.lines()[other];
    Symbols line(own.begin(), own.end());
    std::vector<size_t> places;
    for (int left = kernels::EditDistance(own, goal); left > 0 && places.size() < units;)
      places.push_back(Edit(line, goal, --left));
    line.resize(cell_count());
    return StepsTo(Numbers::In(line), pair, std::move(places));
  }

  bool BeatsChance(const CueSet& cues, size_t row, size_t pair,
                   double /*candidates*/) const override {
    const Symbols cue = LineOf(cues, row);
    return FloorOf(cue, pair, kernels::EditDistance(cue, index_.lines()[pair])) < 1;
  }

  // As for places, but in a list of words a stranger looks just like a typo. So one edit in a line
  // that is not short is taken for a typo, whatever strangers score.
  Misfit MisfitOf(const Standing& standing) const override {
    constexpr size_t kShortestSure = 4;
    const auto [pair, distance] = standing.nearest;
    if (distance == 0) return {0, 0};
    if (distance == 1 && index_.lines()[pair].size() >= kShortestSure) return {kOneSlip, kOneSlip};
    const Symbols cue = LineOf(standing.cues, standing.row);
    const double unknown = std::ranges::count(cue, 0), own = distance - unknown;
    const double rivals =
        (standing.rivals.empty() ? LengthOf(cue, pair) : standing.rivals.front().distance) -
        unknown;
    if (rivals == 0) return {};
    return {own / std::sqrt(rivals),
            std::max(FloorOf(cue, pair, distance), own > 1 ? own / rivals / kMostOfRival : 0)};
  }

  // Damage to the filling would count as many insertions.
  size_t CellsIn(std::span<const float> cue) const override {
    const std::vector<double> symbols = cells().Read(cue);
    return std::ranges::find(symbols, 0) - symbols.begin();
  }

 private:
  using Symbols = std::vector<uint16_t>;

  double LengthOf(const Symbols& cue, size_t pair) const {
    return std::max(cue.size(), index_.lines()[pair].size());
  }

  // Unrelated DNA differs in about half its length, and unrelated words in more. So the two must
  // agree in half, and in three fifths of what is known. A foreign character counts as unknown.
  double FloorOf(const Symbols& cue, size_t pair, double distance) const {
    const double length = LengthOf(cue, pair), unknown = std::ranges::count(cue, 0);
    if (distance == length) return HUGE_VAL;
    return std::max(2 * distance / (length + 1.5), (distance - unknown) / (length - unknown) / 0.4);
  }

  // Makes an edit that leaves the line `left` from the goal, and returns its place. There is always
  // one at the first difference, or else a deletion that makes room for it. A space at either end
  // is avoided, since it is lost in typing.
  size_t Edit(Symbols& line, kernels::Line goal, int left) const {
    const size_t first = std::ranges::mismatch(line, goal).in1 - line.begin();
    const auto is_space = [&](uint16_t symbol) {
      return patterns().coding.alphabet[symbol - 1] == U' ';
    };
    for (const bool neat : {true, false}) {
      const auto works = [&](size_t at, size_t count, std::initializer_list<uint16_t> others) {
        if (at + count > line.size()) return false;
        Symbols next = line;
        next.insert(next.erase(next.begin() + at, next.begin() + at + count), others);
        if (next.empty() || next.size() > cell_count() ||
            (neat && (is_space(next.front()) || is_space(next.back()))) ||
            kernels::EditDistance(next, goal, left) > left) {
          return false;
        }
        line = std::move(next);
        return true;
      };
      for (size_t k = first; k < std::min(first + 2, goal.size()); ++k) {
        if (works(first, 1, {goal[k]}) || works(first, 0, {goal[k]})) return first;
      }
      if (first + 1 < line.size() && works(first, 2, {line[first + 1], line[first]})) return first;
      for (size_t at = first; at < line.size(); ++at) {
        if (works(at, 1, {})) return at;
      }
    }
    throw std::logic_error("no edit leads nearer");
  }

  std::unique_ptr<Search> SearchOfSymbols(CueSet cues) const override {
    return EditSearch(pairs(), std::move(cues), index_);
  }
};

}  // namespace

std::shared_ptr<const Space> MakeTextSpace(const Pairs& pairs, Side side) {
  if (pairs.patterns(side).coding.distance == "edits")
    return std::make_shared<const EditSpace>(pairs, side);
  if (pairs.patterns(side).coding.first_index > 0)
    return std::make_shared<const DualIndexSpace>(pairs, side);
  return std::make_shared<const TextSpace>(pairs, side);
}

}  // namespace robam
