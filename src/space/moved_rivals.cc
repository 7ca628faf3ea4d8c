// No shift loses a rival's middle, and what meets it of the pattern depends only on the difference
// of the two shifts. So the distance over the middle is a lower bound for all that have one
// difference. The distance between sums over blocks of pixels is lower still, and takes a fraction
// of the time.
#include "space/moved_rivals.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/passes/row_passes.h"
#include "patterns/derived.h"
#include "search/pattern_index.h"
#include "search/poses.h"

namespace robam {
namespace {

// The levels of a turned pattern, with so many pixels of paper on each edge.
struct FramedPicture {
  FramedPicture(const Space& space, size_t pair, int turns, size_t margin) {
    const Shape& shape = space.patterns().shape;
    const Matrix<float> values = space.AsCues({&pair, 1}).CellValues(space.cells());
    const std::vector<float> turned = Posed(values.values(), shape, {.turns = turns}, 0.0F);
    const uint8_t paper =
        IndexOf(space.pairs(), space.side()).paper() > 0 ? space.cells().bits() : 0;
    levels = {shape[0] + 2 * margin, shape[1] + 2 * margin, paper};
    for (size_t y = 0; y < shape[0]; ++y) {
      // A bit of -1 has the level 0.
      std::ranges::transform(std::span(turned).subspan(y * shape[1], shape[1]),
                             &levels(margin + y, margin),
                             [](float value) { return std::max(0, static_cast<int>(value)); });
    }
    totals = {levels.rows() + 1, levels.cols() + 1};
    for (size_t y = 0; y < levels.rows(); ++y) {
      uint32_t in_row = 0;
      for (size_t x = 0; x < levels.cols(); ++x)
        totals(y + 1, x + 1) = totals(y, x + 1) + (in_row += levels(y, x));
    }
  }

  Matrix<uint8_t> levels;
  Matrix<uint32_t> totals;  // Of all that lies above and to the left.
};

// Where a picture meets a rival's middle.
struct Window {
  const FramedPicture* picture;
  size_t top, left;
};

class Middles {
 public:
  Middles(const Pairs& pairs, Side side)
      : space_(SpaceOf(pairs, side)),
        rows_(space_.patterns().shape[0] - 2 * kMargin),
        columns_(space_.patterns().shape[1] - 2 * kMargin),
        block_(std::ceil(std::sqrt(rows_ * columns_ / kBlocksWanted))),
        blocks_(((rows_ + block_ - 1) / block_) * ((columns_ + block_ - 1) / block_)),
        divisor_((block_ * block_ * space_.cells().bits() + 254) / 255),
        pixels_(pairs.size(), rows_ * columns_) {
    const Coding bytes{.grey_levels = 256};
    SymbolTable sums(pairs.size(), blocks_, Cells(bytes).symbol_type());
    std::vector<float> row(blocks_);
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      const FramedPicture picture(space_, pair, 0, 0);
      Cut({&picture, kMargin, kMargin}, pixels_.Row(pair));
      SumBlocks({&picture, kMargin, kMargin}, row);
      sums.SetRow(pair, Numbers::In(row));
    }
    const Patterns patterns{.bits = {std::move(sums), Cells(bytes)}, .coding = bytes};
    sums_.emplace(patterns, patterns);
  }

  // The turns, and differences of shifts, of `range` in which a rival may be so near.
  std::vector<Pose> MovesWithin(size_t pair, PoseRange range, double within) const {
    std::vector<FramedPicture> turned_back;
    turned_back.reserve(4);
    for (int turns = 0; turns < (range.turns ? 4 : 1); ++turns)
      turned_back.emplace_back(space_, pair, 4 - turns, range.shifts);
    std::vector<Pose> moves = PosesIn(range);
    std::vector<Window> windows;
    for (auto [down, right, turns] : moves) {
      for (int turn = 0; turn < turns; ++turn) down = std::exchange(right, -down);
      windows.push_back(
          {&turned_back[turns], kMargin + (range.shifts + down), kMargin + (range.shifts + right)});
    }
    const double most = (within + blocks_ * (divisor_ - 1)) / divisor_;
    // Where the blocks rule out few it is quicker to search than to try each. In noise they rule
    // out none, as any one move shows.
    const size_t too_many = 64 + pixels_.rows() / 32;
    const auto probe = SearchOfSums(std::span(windows).last(1));
    const size_t left = std::ranges::count_if(probe->Table().values.Row(0),
                                              [&](float distance) { return distance <= most; });
    if (left > too_many && 2 * left > pixels_.rows()) return moves;
    const auto search = SearchOfSums(windows);
    const auto& [distances, errors] = search->Table();
    const auto groups = space_.pairs().groups();
    std::vector<uint8_t> cue(pixels_.cols());
    const auto is_near_rival = [&](size_t other) {
      return groups[other] != groups[pair] && StepsBetween(cue.data(), other) <= within;
    };
    std::vector<Pose> possible;
    for (size_t k = 0; k < moves.size(); ++k) {
      const std::vector<size_t> near = kernels::PlacesAtMost(distances.Row(k), most + errors[k]);
      if (!near.empty()) Cut(windows[k], cue);
      if (near.size() > too_many || std::ranges::any_of(near, is_near_rival))
        possible.push_back(moves[k]);
    }
    return possible;
  }

 private:
  static constexpr size_t kMargin = kDefaultMaxShift;
  static constexpr double kBlocksWanted = 64;

  std::unique_ptr<Search> SearchOfSums(std::span<const Window> windows) const {
    Matrix<float> sums(windows.size(), blocks_);
    for (size_t k = 0; k < windows.size(); ++k) SumBlocks(windows[k], sums.Row(k));
    const Space& blocks = SpaceOf(*sums_, Side::kA);
    return blocks.SearchOf(CueSet(std::move(sums), blocks.cells()));
  }

  void Cut(Window window, std::span<uint8_t> pixels) const {
    const auto [picture, top, left] = window;
    for (size_t y = 0; y < rows_; ++y)
      std::copy_n(&picture->levels(top + y, left), columns_, &pixels[y * columns_]);
  }

  // Each is divided, and rounded down, to fit a byte.
  void SumBlocks(Window window, std::span<float> sums) const {
    const auto [picture, top, left] = window;
    for (size_t y = 0, at = 0; y < rows_; y += block_) {
      const uint32_t* upper = &picture->totals(top + y, left);
      const uint32_t* lower = &picture->totals(top + std::min(y + block_, rows_), left);
      for (size_t x = 0; x < columns_; x += block_) {
        const size_t end = std::min(x + block_, columns_);
        const uint32_t sum = (lower[end] - lower[x] - upper[end] + upper[x]) / divisor_;
        sums[at++] = static_cast<float>(sum);
      }
    }
  }

  int StepsBetween(const uint8_t* cue, size_t pair) const {
    const uint8_t* levels = &pixels_(pair, 0);
    int steps = 0;
    for (size_t k = 0, end = pixels_.cols(); k < end; ++k) steps += std::abs(cue[k] - levels[k]);
    return steps;
  }

  const Space& space_;
  size_t rows_, columns_, block_, blocks_;
  uint32_t divisor_;
  Matrix<uint8_t> pixels_;
  std::optional<Pairs> sums_;  // Each is its own partner.
};

}  // namespace

std::vector<std::vector<Pose>> PosesOfRivalsWithin(const Space& space, size_t pair, PoseRange own,
                                                   PoseRange theirs, double within) {
  const std::vector<Pose> own_poses = PosesIn(own), poses = PosesIn(theirs);
  std::vector<std::vector<Pose>> kept(own_poses.size(), poses);
  if (within == HUGE_VAL || std::ranges::min(space.patterns().shape) <= size_t{2} * theirs.shifts)
    return kept;
  const std::vector<Pose> left =
      DerivedFrom<Middles>(space.pairs(), space.side(), Derived::kBlocks)
          .MovesWithin(pair, {own.shifts + theirs.shifts, theirs.turns}, within);
  for (size_t k = 0; k < kept.size(); ++k) {
    std::erase_if(kept[k], [&, from = own_poses[k]](Pose pose) {
      const Pose move{pose.down - from.down, pose.right - from.right, pose.turns};
      return std::ranges::find(left, move) == left.end();
    });
  }
  return kept;
}

}  // namespace robam
