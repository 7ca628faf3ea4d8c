// The table of spaces. Each is defined in a file of its own.
#include "patterns/derived.h"
#include "space/space.h"

namespace robam {

std::shared_ptr<const Space> MakeGreySpace(const Pairs& pairs, Side side);
std::shared_ptr<const Space> MakeTextSpace(const Pairs& pairs, Side side);
std::shared_ptr<const Space> MakeVectorSpace(const Pairs& pairs, Side side);

const Space& SpaceOf(const Pairs& pairs, Side side) {
  const DerivedMaker make = [](const Pairs& own, Side which) -> std::shared_ptr<const void> {
    const Cells cells(own, which);
    if (!cells.has_bits()) return MakeVectorSpace(own, which);
    if (cells.grey()) return MakeGreySpace(own, which);
    if (!cells.ordered()) return MakeTextSpace(own, which);
    return std::make_shared<const Space>(own, which);
  };
  return *static_cast<const Space*>(DerivedFrom(pairs, side, Derived::kSpace, make));
}

}  // namespace robam
