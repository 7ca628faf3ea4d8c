// Text: a symbol for each character, and distances in characters that are wrong or unknown.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "space/evidence.h"

namespace robam {
namespace {

// Over the places where the cue is known and one of the two has a character.
struct Agreement {
  Agreement(std::span<const float> cue, const Numbers& line) {
    std::unordered_map<int, std::pair<double, double>> counts;  // In the cue, and in the line.
    for (size_t k = 0; k < cue.size(); ++k) {
      if (std::isnan(cue[k]) || cue[k] + line[k] == 0) continue;
      ++places;
      equal += cue[k] == line[k];
      ++counts[static_cast<int>(cue[k])].first;
      ++counts[static_cast<int>(line[k])].second;
    }
    for (const auto& [symbol, both] : counts) chance += both.first * both.second / places / places;
  }

  // A word is too short to beat chance by much, so one slip is allowed.
  bool IsOneSlip() const { return equal >= 2 && equal + 1 >= places; }

  double places = 0, equal = 0;
  double chance = 0;  // How often a shuffled cue would agree in one place.
};

class TextSpace final : public Space {
 public:
  using Space::Space;

  bool is_small() const override { return false; }

  CueSet Translated(const CueSet& cues, const Space& before) const override {
    const std::u32string &old = before.patterns().coding.alphabet,
                         &own = patterns().coding.alphabet;
    const Matrix<float> given = cues.CellValues(before.cells());
    Matrix<float> symbols(cues.size(), cell_count());
    for (size_t row = 0; row < cues.size(); ++row) {
      for (size_t k = 0; k < std::min(given.cols(), symbols.cols()); ++k) {
        const float symbol = given(row, k);
        const size_t place = symbol > 0 ? own.find(old[static_cast<size_t>(symbol) - 1]) : own.npos;
        symbols(row, k) = place != own.npos ? place + 1.0F : symbol == 0 ? 0 : NAN;
      }
    }
    return {std::move(symbols), cells()};
  }

  bool IsBlank(const CueSet& cues, size_t row, size_t /*pair*/) const override {
    return cues.KnownShare(row) == 0;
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
    constexpr double kOneSlip = 0.01, kMostOfRival = 0.5;
    const Agreement agreement = AgreementOf(standing.cues, standing.row, standing.nearest.index);
    if (agreement.IsOneSlip()) return {kOneSlip, kOneSlip};
    if (!IsUnlikely(agreement, standing.candidates)) return {};
    const double unknown = cell_count() * (1 - standing.cues.KnownShare(standing.row));
    const double own = standing.nearest.distance - unknown;
    const double rivals =
        standing.rivals.empty() ? agreement.places : standing.rivals.front().distance - unknown;
    return {own / std::sqrt(rivals), own / rivals / kMostOfRival};
  }

  LimitBounds misfit_bounds() const override { return {0.5, HUGE_VAL}; }

  void ChangeCells(size_t count, Random& random, std::span<float> cue) const override {
    const size_t bits = cells().bits(), letters = cells().symbols() - 1;
    for (const size_t k : random.Sample(cell_count(), std::min(count, cell_count()))) {
      const std::span<float> cell = cue.subspan(k * bits, bits);
      const auto own = static_cast<size_t>(cells().Read<float>(cell).front());
      const size_t others = letters - (own > 0), drawn = others > 0 ? 1 + random.Below(others) : 0;
      cells().Spell(drawn + (own > 0 && drawn >= own), cell);
    }
  }

 private:
  Agreement AgreementOf(const CueSet& cues, size_t row, size_t pair) const {
    return {cues.Rows(row, 1).CellValues(cells()).values(), pairs().symbols(side()).Row(pair)};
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
    std::call_once(table_once_, [&] {
      Matrix<uint16_t> lines(pairs().size(), cell_count());
      for (size_t pair = 0; pair < lines.rows(); ++pair)
        pairs().symbols(side()).Row(pair).CopyAs(ElementType::Of<uint16_t>(), &lines(pair, 0));
      table_.emplace(lines);
    });
    return PlaceSearch(pairs(), side(), std::move(cues), *table_);
  }

  mutable std::once_flag table_once_;
  mutable std::optional<kernels::PlaceTable> table_;
};

}  // namespace

std::shared_ptr<const Space> MakeTextSpace(const Pairs& pairs, Side side) {
  return std::make_shared<const TextSpace>(pairs, side);
}

}  // namespace robam
