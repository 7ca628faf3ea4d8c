#include "robam/import.h"

#include <algorithm>

#include "core/reject.h"
#include "core/text.h"
#include "exchange/import/readings.h"
#include "robam/deep_memory.h"
#include "robam/limits.h"
#include "robam/matrix_memory.h"

namespace robam {
namespace {

using importing::PlacedMatrix, importing::Reading, importing::Roles;

template <typename T>
std::vector<Matrix<T>> WithRowsOnA(const std::vector<PlacedMatrix>& set) {
  std::vector<Matrix<T>> layers;
  for (const auto& [array, transposed] : set) {
    auto layer = Matrix<T>::From(array->values);
    layers.push_back(transposed ? layer.Transposed() : std::move(layer));
  }
  return layers;
}

std::vector<std::string> PlacedNames(const std::vector<PlacedMatrix>& set) {
  std::vector<std::string> names;
  names.reserve(set.size());
  for (const auto& [array, transposed] : set) {
    names.push_back(array->name + (transposed ? " (transposed)" : ""));
  }
  return names;
}

bool IsTiedReading(const Reading& reading) {
  return reading.backward.empty() ||
         WithRowsOnA<double>(reading.backward) == WithRowsOnA<double>(reading.forward);
}

// Why no memory can hold the weights when they are read in this way, or nothing.
std::string WhyUnrepresentable(const Reading& reading, const Roles& roles) {
  if (reading.forward.size() == 1 && reading.backward.size() <= 1) return "";
  if (!roles.threshold_names.empty()) {
    return fmt::format("'{}' is not zero, but a deep memory has no biases. Train without them",
                       roles.threshold_names.front());
  }
  // Both chains start at the width of A, so equal sizes mean equal shapes.
  const auto same_shape = [](const PlacedMatrix& left, const PlacedMatrix& right) {
    return left.array->values.size() == right.array->values.size();
  };
  if (reading.backward.empty() ||
      std::ranges::equal(reading.forward, reading.backward, same_shape)) {
    return "";
  }
  return fmt::format(
      "the backward weights ({}) pass through other hidden layers than the forward ones, but a "
      "deep memory has the same layers both ways. Train both directions with the same widths",
      Join(PlacedNames(reading.backward)));
}

std::shared_ptr<const Memory> MemoryOfReading(const Reading& reading, const Roles& roles) {
  if (reading.forward.size() > 1) {
    return std::make_shared<DeepMemory>(WithRowsOnA<float>(reading.forward),
                                        IsTiedReading(reading)
                                            ? std::vector<Matrix<float>>()
                                            : WithRowsOnA<float>(reading.backward));
  }
  MatrixMemory::Parts parts{.weights = std::move(WithRowsOnA<double>(reading.forward).front()),
                            .thresholds = roles.thresholds};
  if (!IsTiedReading(reading)) {
    parts.backward = std::move(WithRowsOnA<double>(reading.backward).front());
  }
  return std::make_shared<MatrixMemory>(std::move(parts));
}

std::vector<std::string> MatrixNames(const Roles& roles) {
  std::vector<std::string> names;
  for (const auto* set : {&roles.matrices, &roles.backward}) {
    for (const NamedWeights& array : *set) names.push_back(fmt::format("'{}'", array.name));
  }
  return names;
}

[[noreturn]] void RejectImportedShapes(const Pairs& pairs, const Roles& roles, bool constrained) {
  std::vector<std::string> shapes;
  for (const auto* set : {&roles.matrices, &roles.backward}) {
    for (const NamedWeights& array : *set) {
      shapes.push_back(
          fmt::format("'{}' is {} x {}", array.name, array.values.rows(), array.values.cols()));
    }
  }
  Reject(
      "the weights do not lead from the {} bits of A to the {} bits of B{}: {}. Give one matrix, "
      "or the layers in order from A to B, then any backward set{}",
      pairs.width(Side::kA), pairs.width(Side::kB),
      constrained ? " in the way that the options layout and matrices say" : "", Join(shapes),
      roles.ordered ? "" : ", each as FILE:NAME");
}

// The reading that stores at least half of the pairs, and over twice as many as any other.
const Reading* ClearlyBestReading(const std::vector<Reading>& readings, const Pairs& pairs,
                                  const Roles& roles, const Progress& progress) {
  std::vector<size_t> stored;
  stored.reserve(readings.size());
  for (const Reading& reading : readings) {
    stored.push_back(
        std::ranges::count(StoredPairs(*MemoryOfReading(reading, roles), pairs, progress), true));
  }
  const auto most = std::ranges::max_element(stored);
  const auto contenders = std::ranges::count_if(stored, [&](size_t n) { return 2 * n >= *most; });
  return 2 * *most >= pairs.size() && contenders == 1 ? &readings[most - stored.begin()] : nullptr;
}

Reading ChooseReading(std::vector<Reading> readings, const Pairs& pairs, const Roles& roles,
                      bool layout_given, const Progress& progress, Summary& summary) {
  const auto keep_given_order = [&] {
    if (!roles.ordered) return;
    const int least = std::ranges::min(readings, {}, &Reading::disorder).disorder;
    std::erase_if(readings, [&](const Reading& reading) { return reading.disorder > least; });
  };
  if (layout_given) keep_given_order();

  // A reading that we cannot represent cannot be tried, but may be the one that was meant.
  std::vector<Reading> usable = readings;
  std::erase_if(
      usable, [&](const Reading& reading) { return !WhyUnrepresentable(reading, roles).empty(); });
  if (usable.empty()) Reject("{}", WhyUnrepresentable(readings.front(), roles));
  if (readings.size() == 1) return readings.front();
  if (const Reading* best = ClearlyBestReading(usable, pairs, roles, progress)) {
    summary.notes.emplace_back(
        "The shapes allow more than one reading of these weights; this one stores the pairs.");
    return *best;
  }
  keep_given_order();
  if (readings.size() > 1 && !roles.ordered) {
    Reject(
        "the file keeps no order, and neither names nor shapes show in which order {} are used. "
        "List them from A to B, then any backward set, each as FILE:NAME",
        Join(MatrixNames(roles)));
  }
  if (readings.size() > 1) {
    const bool split_is_open = readings.front().backward.size() != readings.back().backward.size();
    Reject("these weights can be read in {} ways, and none clearly stores the pairs. {}",
           readings.size(),
           split_is_open ? "Set the option matrices to layers or directions"
                         : "Set the option layout: a-rows or b-rows for the side that the rows "
                           "belong to, in-out for x @ W, or out-in for PyTorch's Linear");
  }
  if (const std::string why = WhyUnrepresentable(readings.front(), roles); !why.empty()) {
    Reject("{}", why);
  }
  summary.notes.emplace_back(
      "The shapes allow more than one reading of these weights; this one keeps the order given.");
  return readings.front();
}

}  // namespace

const std::vector<OptionSpec>& ImportOptions() {
  static const std::vector<OptionSpec> options = [] {
    OptionSpec layout{"layout", OptionType::kText,
                      "how the matrices lie: rows on side A or B, inputs by outputs (x @ W), or "
                      "outputs by inputs (PyTorch's Linear); by default worked out"};
    for (const importing::Layout& choice : importing::kLayouts) {
      layout.choices.emplace_back(choice.name);
    }
    return std::vector<OptionSpec>{
        layout,
        {.name = "matrices",
         .type = OptionType::kText,
         .help = "whether several matrices are the layers of one network, or a set from A and then "
                 "a set from B; by default worked out",
         .choices = {"layers", "directions"}}};
  }();
  return options;
}

Model Import(const Pairs& pairs, std::vector<NamedWeights> arrays, Settings settings,
             const Progress& progress) {
  const Options options("import", ImportOptions(), std::move(settings));
  const std::string layout = options.Has("layout") ? options.Text("layout") : "";
  const std::string matrices = options.Has("matrices") ? options.Text("matrices") : "";
  double count = 0;
  for (const NamedWeights& array : arrays) count += static_cast<double>(array.values.size());
  RequireMemory(24 * count, fmt::format("importing {} weights", count));

  const Roles roles = importing::AssignRoles(pairs, std::move(arrays));
  std::vector<Reading> readings = FindReadings(pairs, roles, layout, matrices);
  if (readings.empty()) RejectImportedShapes(pairs, roles, !layout.empty() || !matrices.empty());

  Summary summary;
  const Reading reading =
      ChooseReading(std::move(readings), pairs, roles, !layout.empty(), progress, summary);
  summary.facts.emplace_back("weights", PlacedNames(reading.forward));
  if (!reading.backward.empty())
    summary.facts.emplace_back("backward", PlacedNames(reading.backward));
  if (!roles.threshold_names.empty())
    summary.facts.emplace_back("thresholds", roles.threshold_names);
  if (reading.forward.size() > 1) {
    summary.notes.emplace_back(
        "Weight files do not record an activation: these run in single precision with tanh between "
        "the layers.");
  }
  return {pairs,
          MemoryOfReading(reading, roles),
          {.method = "imported", .options = options.Texts(), .summary = std::move(summary)},
          progress};
}

}  // namespace robam
