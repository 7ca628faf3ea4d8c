#include "space/space.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kernels/bits/bit_counts.h"
#include "kernels/passes/cue_passes.h"
#include "kernels/passes/lane_sum.h"
#include "kernels/threads/parallel.h"
#include "patterns/pictures.h"
#include "search/pattern_index.h"
#include "search/poses.h"
#include "space/evidence.h"

namespace robam {

Space::Space(const Pairs& pairs, Side side)
    : pairs_(pairs),
      side_(side),
      cells_(pairs, side),
      diameter_(1.0 * pairs.width(side) / cells_.flips_per_unit()),
      is_picture_(HasRowsAndColumns(pairs, side) && cell_count() > kTextbookCells) {}

CueSet Space::InOwnForm(const CueSet& cues) const {
  if (!cells_.has_symbols() || cues.cells() || cues.width() != pairs_.width(side_) || cues.empty())
    return cues;
  // A level between two whole ones loses its last digits as a float.
  const auto alike = [](float x, float y) { return std::abs(x - y) < 0x1p-14; };
  Matrix<float> symbols(cues.size(), cell_count()), room;
  std::vector<float> spelled(cues.width());
  for (size_t row = 0; row < cues.size(); ++row) {
    const auto bits = cues.Rows(row, 1).Floats(room).Row(0);
    std::ranges::copy(cells_.Read(bits), &symbols(row, 0));
    cells_.SpellRow(Numbers::In(symbols.Row(row)), std::span(spelled));
    if (cues.excess(row) > 0 || !std::ranges::equal(bits, spelled, alike)) return cues;
  }
  return CueSet(std::move(symbols), cells_).WithOriginalsOf(cues);
}

CueSet Space::Translated(const CueSet& cues, const Space& before) const {
  const Shape& own = before.patterns().shape;
  if (own == patterns().shape) return cues;
  const Matrix<float> values = cues.CellValues(cells_);
  const float paper = IndexOf(pairs_, side_).paper();
  const float blank = cells_.has_symbols() ? (paper + 1) / 2 * cells_.bits() : paper;
  return CueSet(EachCentred<float>(values, own, patterns().shape, blank), cells_)
      .WithOriginalsOf(cues);
}

std::vector<float> Space::ValuesOf(size_t pair) const {
  Matrix<float> room;
  const auto values = AsCues({&pair, 1}).Floats(room).Row(0);
  return {values.begin(), values.end()};
}

CueSet Space::Rounded(const CueSet& cues) const {
  if (cues.packed()) return cues;
  Matrix<float> values = cues.CellValues(cells_);
  for (float& value : values.values())
    value = cells_.has_symbols() ? std::floor(value + 0.5F) : (value > 0) - (value < 0);
  return {std::move(values), cells_};
}

CueSet Space::KnownAs(const CueSet& cue, const CueSet& like) const {
  Matrix<float> values = cue.CellValues(cells_);
  const Matrix<float> theirs = like.CellValues(cells_);
  for (size_t k = 0; k < values.size(); ++k) {
    if (cells_.has_symbols() ? std::isnan(theirs(0, k)) : theirs(0, k) == 0)
      values(0, k) = theirs(0, k);
  }
  return {std::move(values), cells_};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the overrides keep the cues.
std::unique_ptr<Search> Space::SearchOfSymbols(CueSet /*cues*/) const {
  throw std::logic_error("a side of bits has no symbols");
}

std::unique_ptr<Search> Space::SearchOf(CueSet cues, Beyond beyond) const {
  if (cues.cells()) return SearchOfSymbols(std::move(cues));
  return BitSearch(pairs_, side_, std::move(cues), beyond);
}

std::unique_ptr<Search> Space::SearchOf(CueSet cues, std::vector<Pose> poses, Beyond beyond) const {
  if (poses == std::vector<Pose>(1)) return SearchOf(std::move(cues), beyond);
  return PosedSearch(pairs_, side_, std::move(cues), std::move(poses),
                     [this, beyond](CueSet moved) { return SearchOf(std::move(moved), beyond); });
}

std::unique_ptr<Search> Space::SearchOf(CueSet cues, PoseRange poses, Beyond beyond) const {
  if (poses.moves()) poses = RangeOnSide(pairs_, side_, poses);
  if (!poses.moves()) return SearchOf(std::move(cues), beyond);
  return SearchOf(std::move(cues), PosesIn(poses), beyond);
}

size_t Space::CuesPerSearch(const CueSet& cues, PoseRange poses) const {
  constexpr size_t kValuesPerSearch = size_t{1} << 22, kBitsPerSearch = size_t{1} << 36;
  // The scan of packed bits holds nothing for each pair. For the others a few stay in the cache.
  if (cues.packed() && !poses.moves())
    return std::clamp<size_t>(kBitsPerSearch / (pairs_.size() * cues.width()), 4, 256);
  return std::clamp<size_t>(kValuesPerSearch / std::max(pairs_.size(), cell_count()), 1, 36);
}

double Space::Between(size_t pair, size_t other) const {
  if (cells_.has_symbols()) return SearchOf(AsCues({&pair, 1}))->Distance(0, other);
  const Matrix<uint64_t>& words = patterns().bits.words();
  return kernels::CountDiffering(words.Row(pair), words.Row(other));
}

std::vector<std::optional<Neighbour>> Space::Rivals(std::span<const size_t> chosen,
                                                    const Progress& progress) const {
  std::vector<std::optional<Neighbour>> rivals(chosen.size());
  if (pairs_.group_count() == 1 || chosen.empty()) return rivals;
  std::call_once(rivals_once_, [&] { rivals_ = decltype(rivals_)(pairs_.size()); });
  kernels::ParallelFor(
      chosen.size(), EvenShare(chosen.size(), CuesPerSearch(AsCues(chosen.first(1)))),
      [&](size_t begin, size_t end) {
        std::vector<size_t> missing;
        std::vector<uint32_t> own_groups;
        for (const size_t pair : chosen.subspan(begin, end - begin)) {
          if (rivals_[pair] != 0) continue;
          missing.push_back(pair);
          own_groups.push_back(pairs_.group(pair));
        }
        if (!missing.empty()) {
          const auto found = SearchOf(AsCues(missing))->Nearest({.hidden = own_groups});
          for (size_t k = 0; k < missing.size(); ++k)
            rivals_[missing[k]] = found[k].kept().front().index + 1;
        }
        for (size_t at = begin; at < end; ++at) {
          const size_t rival = rivals_[chosen[at]] - 1;
          rivals[at] = {rival, Between(chosen[at], rival)};
        }
      },
      [&](size_t done) { progress.Step("comparing patterns", done, chosen.size()); });
  return rivals;
}

Steps Space::StepsTowards(size_t pair, size_t other, size_t units) const {
  return {cells_.FlipsTowards(patterns().bits.Signs(pair), patterns().bits.Signs(other), units)};
}

double Space::Radius(size_t /*pair*/, double rival_distance) const {
  if (rival_distance < HUGE_VAL) return std::ceil(rival_distance / 2) - 1;
  const size_t width = pairs_.width(side_);
  return cells_.UnitsWithin(static_cast<int>(width), width);
}

std::vector<float> Space::Towards(size_t pair, size_t other, double share) const {
  std::vector<float> cue = ValuesOf(pair);
  std::ranges::transform(cue, ValuesOf(other), cue.begin(),
                         [=](double own, double theirs) { return std::lerp(own, theirs, share); });
  return cue;
}

bool Space::IsBlank(const CueSet& cues, size_t row, size_t pair) const {
  constexpr size_t kLeastCellsInAPage = 100;
  if (!cues.IsUniform(row)) return false;
  return cues.KnownShare(row) == 0 ||
         (cell_count() >= kLeastCellsInAPage && !AsCues({&pair, 1}).IsUniform(0));
}

double Space::Likeness(const CueSet& cues, size_t row, size_t pair) const {
  const auto pattern = patterns().bits.words().Row(pair);
  const double width = cues.width(), ones = kernels::CountOnes(pattern);
  const bool uniform = ones == 0 || ones == width;
  if (!cues.packed()) {
    const auto [known, x, y, xx, xy] =
        kernels::MomentsOf(cues.values().Row(row), pairs_.bits(side_).Row(pair));
    return Deviations({known, x, y, xx, xy, known}, uniform);
  }
  const auto cue = cues.positive().Row(row);
  const auto marks = cues.known().empty() ? std::span<const uint64_t>() : cues.known().Row(row);
  const double known = marks.empty() ? width : kernels::CountOnes(marks);
  const double shown =
      marks.empty() ? ones : known - kernels::CountDiffering(pattern, marks, marks);
  return Deviations({known, 2 * kernels::CountOnes(cue) - known, 2 * shown - known, known,
                     known - 2 * kernels::CountDiffering(cue, pattern, marks), known},
                    uniform);
}

bool Space::BeatsChance(const CueSet& cues, size_t row, size_t pair, double candidates) const {
  return is_small() || IsBeyondChance(Likeness(cues, row, pair), cell_count(), candidates) ||
         SearchOf(cues.Rows(row, 1))->Distance(0, pair) == 0;
}

Misfit Space::MisfitOf(const Standing& standing) const {
  if (standing.nearest.distance == 0) return {0, 0};
  const double likeness = Likeness(standing.cues, standing.row, standing.nearest.index);
  // More strangers agree with a pattern in a part than in the whole.
  return {std::max(0.0, 1 - Lead(*this, standing)) / std::sqrt(standing.known),
          ChanceFloor(likeness, cell_count(), standing.candidates)};
}

// A lead of a half is always enough, and one of a fifth never more than is needed.
LimitBounds Space::misfit_bounds() const { return {0.5, 0.8}; }

Matrix<float> Space::InkOf(const CueSet& cues, size_t row) const {
  Matrix<float> room, ink(patterns().shape[0], patterns().shape[1]);
  kernels::InkOfBits(cues.Rows(row, 1).Floats(room).Row(0), IndexOf(pairs_, side_).paper(),
                     ink.values());
  return ink;
}

double Space::Roughness(const CueSet& cues, size_t row) const {
  if (cues.packed() && cells_.plain()) return kernels::CountChanges(cues.positive().Row(row));
  return kernels::SumOfSteps(InkOf(cues, row).values());
}

bool Space::TouchesEveryEdge(const CueSet& cues, size_t row) const {
  const Matrix<float> ink = cues.packed() && cells_.plain() ? Matrix<float>() : InkOf(cues, row);
  const uint64_t paper = IndexOf(pairs_, side_).paper() > 0;
  const auto has_ink = [&](size_t k, size_t step, size_t count) {
    for (; count > 0; --count, k += step) {
      if (ink.empty() ? (cues.positive()(row, k / 64) >> k % 64 & 1) != paper : ink.values()[k] > 0)
        return true;
    }
    return false;
  };
  const size_t rows = patterns().shape[0], columns = patterns().shape[1];
  return has_ink(0, 1, columns) && has_ink((rows - 1) * columns, 1, columns) &&
         has_ink(0, columns, rows) && has_ink(columns - 1, columns, rows);
}

void Space::AddNoise(double sigma, Random& random, std::span<float> cue) const {
  for (float& value : cue) value += sigma * random.Normal();
}

void Space::ChangeCells(size_t count, Random& random, std::span<float> cue) const {
  for (const size_t k : random.Sample(cell_count(), std::min(count, cell_count()))) {
    const std::span<float> cell = cue.subspan(k * cells_.bits(), cells_.bits());
    std::ranges::reverse(cell);
    for (float& bit : cell) bit *= -1;
  }
}

double Space::MeanSquaredDifference(std::span<const float> x, std::span<const float> y) const {
  const auto square = [&](size_t k) {
    const double difference = static_cast<double>(x[k]) - y[k];
    return difference * difference;
  };
  return kernels::LaneSum(x.size(), square) / x.size();
}

}  // namespace robam
