#include "exchange/import/wirings.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace robam::importing {
namespace {

using ArrayList = std::vector<const NamedWeights*>;

// Whether the two halves differ by at most `tolerance` of a typical weight. That is the median,
// because a few huge weights, as on a diagonal, must not hide a difference in the rest.
bool IsSymmetric(const Matrix<double>& square, double tolerance) {
  std::vector<double> sizes;
  double asymmetry = 0;
  for (size_t row = 0; row < square.rows(); ++row) {
    for (size_t col = 0; col < row; ++col) {
      sizes.push_back(std::abs(square(row, col)));
      asymmetry = std::max(asymmetry, std::abs(square(row, col) - square(col, row)));
    }
  }
  if (asymmetry == 0) return true;
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, median);
  return asymmetry <= tolerance * *median;
}

struct Chain {
  std::vector<PlacedMatrix> layers;
  bool follows_layout = true;
};

// Lays the arrays from A to B. The shape decides how an oblong one lies, and `transposed` a square.
std::optional<Chain> LayChain(const Pairs& pairs, const ArrayList& arrays, bool transposed,
                              double tolerance) {
  Chain chain;
  size_t width = pairs.width(Side::kA);
  for (const NamedWeights* array : arrays) {
    const size_t rows = array->values.rows(), cols = array->values.cols();
    if (rows != width && cols != width) return std::nullopt;
    if (rows == cols) {
      chain.layers.push_back({array, transposed && !IsSymmetric(array->values, tolerance)});
    } else {
      chain.layers.push_back({array, cols == width});
      chain.follows_layout = chain.follows_layout && transposed == (cols == width);
      width = cols == width ? rows : cols;
    }
  }
  if (!arrays.empty() && width != pairs.width(Side::kB)) return std::nullopt;
  return chain;
}

// An order of the arrays and a division into the two sets.
struct Arrangement {
  ArrayList forward, backward;
  bool in_given_order;  // Of the two sets, and within the forward one.
  bool backward_reversed = false;
};

std::vector<Arrangement> Arrangements(const Roles& roles, std::string_view matrices) {
  ArrayList given, named_backward;
  for (const NamedWeights& array : roles.matrices) given.push_back(&array);
  for (const NamedWeights& array : roles.backward) named_backward.push_back(&array);

  std::vector<Arrangement> divisions;
  if (!named_backward.empty() || matrices != "directions") {
    divisions.push_back({given, named_backward, true});
  }
  if (named_backward.empty() && matrices != "layers" && given.size() % 2 == 0) {
    const auto middle = given.begin() + std::ssize(given) / 2;
    divisions.push_back({{given.begin(), middle}, {middle, given.end()}, true});
    divisions.push_back({{middle, given.end()}, {given.begin(), middle}, false});
  }
  // Either set may be listed from the B end.
  std::vector<Arrangement> arrangements;
  for (const auto& [forward, backward, in_given_order, unused] : divisions) {
    for (const ArrayList& back : {backward, ArrayList(backward.rbegin(), backward.rend())}) {
      arrangements.push_back({forward, back, in_given_order, back != backward});
      arrangements.push_back({{forward.rbegin(), forward.rend()}, back, false, back != backward});
    }
  }
  return arrangements;
}

}  // namespace

std::vector<Wiring> FindWirings(const Pairs& pairs, const Roles& roles, std::string_view layout,
                                std::string_view matrices) {
  // Halves that differ by single-precision rounding are no cause to ask for the layout, but one
  // that is given is followed to the last digit.
  const double tolerance = layout.empty() ? 1e-5 : 0;
  std::vector<Wiring> wirings;
  for (const Arrangement& arrangement : Arrangements(roles, matrices)) {
    // Oblong matrices give away the layout of square ones, unless they follow no single layout.
    std::vector<Wiring> regular, mixed;
    for (const Layout& candidate : kLayouts) {
      if (!layout.empty() && layout != candidate.name) continue;
      const auto forward =
          LayChain(pairs, arrangement.forward, candidate.forward_transposed, tolerance);
      const auto backward =
          LayChain(pairs, arrangement.backward, candidate.backward_transposed, tolerance);
      if (!forward || !backward) continue;
      // Those who save inputs by outputs, or the reverse, list layers as a cue passes them.
      const bool listed_from_b = arrangement.backward.size() > 1 &&
                                 candidate.forward_transposed != candidate.backward_transposed;
      const int disorder = (arrangement.in_given_order ? 0 : 2) +
                           (arrangement.backward_reversed == listed_from_b ? 0 : 1);
      (forward->follows_layout && backward->follows_layout ? regular : mixed)
          .push_back({forward->layers, backward->layers, disorder});
    }
    for (const Wiring& wiring : regular.empty() && layout.empty() ? mixed : regular) {
      const auto same = [&](const Wiring& other) {
        return other.forward == wiring.forward && other.backward == wiring.backward;
      };
      if (const auto known = std::ranges::find_if(wirings, same); known != wirings.end()) {
        known->disorder = std::min(known->disorder, wiring.disorder);
      } else {
        wirings.push_back(wiring);
      }
    }
  }
  return wirings;
}

}  // namespace robam::importing
