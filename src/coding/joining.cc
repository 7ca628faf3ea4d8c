#include "coding/joining.h"

#include "coding/text.h"
#include "coding/vectors.h"
#include "core/reject.h"
#include "patterns/pictures.h"
#include "robam/cells.h"
#include "robam/limits.h"

namespace robam {
namespace {

// In the larger frame of `more`, and on its paper.
Patterns Reframed(Patterns known, const Patterns& more) {
  const Cells cells(known.coding);
  const int8_t paper = known.coding.paper = more.coding.paper;
  RequireMemory(2.0 * known.bits.rows() * more.shape[0] * more.shape[1], "a larger frame");
  if (cells.grey()) {
    const std::byte blank{static_cast<uint8_t>(paper > 0 ? cells.bits() : 0)};
    known.bits = {
        {EachCentred<std::byte>(known.bits.symbols().bytes(), known.shape, more.shape, blank),
         cells.symbol_type()},
        cells};
  } else {
    known.bits = EachCentred<int8_t>(known.bits.signs(), known.shape, more.shape, paper);
  }
  known.shape = more.shape;
  return known;
}

}  // namespace

Patterns JoinSide(const Patterns& known, const Patterns& more, Side side) {
  const Cells known_cells(known.coding), more_cells(more.coding);
  const bool text = !known_cells.ordered();
  if (text == more_cells.ordered() || known_cells.has_bits() != more_cells.has_bits() ||
      known.coding.grey_levels != more.coding.grey_levels || known.coding.dna != more.coding.dna ||
      !more.coding.alphabet.starts_with(known.coding.alphabet)) {
    Reject(
        "{} is not coded as side {} of the model is. Give both sides as in training; in C++, use "
        "ReadMorePairs",
        more.source, SideName(side));
  }
  if (text && known.shape <= more.shape &&
      (known.shape != more.shape || known.coding.alphabet != more.coding.alphabet))
    return JoinSide(RespelledLike(known, more), more, side);
  if (!known_cells.has_bits() && known_cells != more_cells)
    return JoinSide(WidenedLike(known, known.coding), WidenedLike(more, known.coding), side);
  if (more.coding.paper != 0 && known.shape.size() == 2 && more.shape.size() == 2 &&
      known.shape != more.shape && known.shape[0] <= more.shape[0] &&
      known.shape[1] <= more.shape[1])
    return JoinSide(Reframed(known, more), more, side);
  // Flat patterns fit any shape of their size, but a transposed picture does not.
  const bool shaped = known.shape.size() > 1 && more.shape.size() > 1;
  if (known.bits.cols() != more.bits.cols() || (shaped && known.shape != more.shape)) {
    Reject("{} holds patterns of {} bits, but side {} of the model has {}. Give that size",
           more.source, ShapeText(more.shape), SideName(side), ShapeText(known.shape));
  }
  return {known.bits.FollowedBy(more.bits), known.shape, known.coding,
          "the model followed by " + more.source};
}

std::optional<Patterns> Refitted(const Pairs& pairs, Side side) {
  const Patterns& patterns = pairs.patterns(side);
  if (patterns.coding.medium != Coding::Medium::kText || patterns.coding.first_index > 0)
    return std::nullopt;
  Source lines = Encoder(pairs, side).Decode(StoredStates(patterns));
  lines.columns = patterns.coding.columns;
  const EncoderOptions same{.medium = Coding::Medium::kText,
                            .dna = patterns.coding.dna,
                            .distance = patterns.coding.distance};
  return Encoder(same).Encode(lines).patterns;
}

}  // namespace robam
