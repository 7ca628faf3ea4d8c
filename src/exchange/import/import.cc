#include "robam/import.h"

#include <algorithm>

#include "core/reject.h"
#include "core/text.h"
#include "exchange/import/wired_memory.h"
#include "memory/deep/activations/activation.h"
#include "robam/limits.h"
#include "train/deep/guard.h"

namespace robam {
namespace {

using importing::Wiring, importing::Roles;

// That of the option, or else the one that the arrays' files record. Empty if neither says.
std::string GivenActivation(const Options& options, const std::vector<NamedWeights>& arrays) {
  if (options.Has("activation")) return options.Text("activation");
  std::string recorded;
  for (const NamedWeights& array : arrays) {
    if (array.activation.empty() || array.activation == recorded) continue;
    if (!recorded.empty()) {
      Reject("the files record both {} and {} units. Set the option activation", recorded,
             array.activation);
    }
    recorded = array.activation;
  }
  return recorded;
}

std::string ListOfMatrices(const Roles& roles, bool with_shapes) {
  std::vector<std::string> names;
  for (const auto* set : {&roles.matrices, &roles.backward}) {
    for (const NamedWeights& array : *set) {
      names.push_back(fmt::format("'{}'", array.name));
      if (with_shapes)
        names.back() += fmt::format(" is {} x {}", array.values.rows(), array.values.cols());
    }
  }
  return Join(names);
}

[[noreturn]] void RejectImportedShapes(const Pairs& pairs, const Roles& roles, bool constrained) {
  Reject(
      "the weights do not lead from the {} bits of A to the {} bits of B{}: {}. Give one matrix, "
      "or the layers in order from A to B, then any backward set{}",
      pairs.width(Side::kA), pairs.width(Side::kB),
      constrained ? " in the way that the options layout and matrices say" : "",
      ListOfMatrices(roles, /*with_shapes=*/true), roles.ordered ? "" : ", each as FILE:NAME");
}

// The wiring that stores at least half of the pairs, and over twice as many as any other.
const Wiring* ClearlyBestWiring(const std::vector<Wiring>& wirings, const Pairs& pairs,
                                const Roles& roles, const std::string& activation,
                                const Progress& progress) {
  std::vector<size_t> stored;
  stored.reserve(wirings.size());
  for (const Wiring& wiring : wirings) {
    stored.push_back(std::ranges::count(
        StoredPairs(*WiredMemory(pairs, roles, wiring, activation), pairs, progress), true));
  }
  const auto most = std::ranges::max_element(stored);
  const auto contenders = std::ranges::count_if(stored, [&](size_t n) { return 2 * n >= *most; });
  return 2 * *most >= pairs.size() && contenders == 1 ? &wirings[most - stored.begin()] : nullptr;
}

Wiring ChooseWiring(std::vector<Wiring> wirings, const Pairs& pairs, const Roles& roles,
                    const std::string& activation, bool layout_given, const Progress& progress,
                    Summary& summary) {
  const auto keep_given_order = [&] {
    if (!roles.ordered) return;
    const int least = std::ranges::min(wirings, {}, &Wiring::disorder).disorder;
    std::erase_if(wirings, [&](const Wiring& wiring) { return wiring.disorder > least; });
  };
  // A bias shows by its length which way its matrix runs.
  const auto misplaces_bias = [&](const Wiring& wiring) {
    return !WhyOffsetsDoNotFit(pairs, roles, wiring).empty();
  };
  if (!std::ranges::all_of(wirings, misplaces_bias)) std::erase_if(wirings, misplaces_bias);
  if (layout_given) keep_given_order();

  // A wiring that we cannot represent cannot be tried, but may be the one that was meant.
  std::vector<Wiring> usable = wirings;
  std::erase_if(usable, [&](const Wiring& wiring) {
    return !WhyUnrepresentable(pairs, roles, wiring).empty();
  });
  if (usable.empty()) Reject("{}", WhyUnrepresentable(pairs, roles, wirings.front()));
  if (wirings.size() == 1) return wirings.front();
  if (const Wiring* best = ClearlyBestWiring(usable, pairs, roles, activation, progress)) {
    summary.notes.emplace_back(
        "The shapes allow more than one reading of these weights; this one stores the pairs.");
    return *best;
  }
  keep_given_order();
  if (wirings.size() > 1 && !roles.ordered) {
    Reject(
        "the file keeps no order, and neither names nor shapes show in which order {} are used. "
        "List them from A to B, then any backward set, each as FILE:NAME",
        ListOfMatrices(roles, /*with_shapes=*/false));
  }
  if (wirings.size() > 1) {
    const bool split_is_open = wirings.front().backward.size() != wirings.back().backward.size();
    Reject("these weights can be read in {} ways, and none clearly stores the pairs. {}",
           wirings.size(),
           split_is_open ? "Set the option matrices to layers or directions"
                         : "Set the option layout: a-rows or b-rows for the side that the rows "
                           "belong to, in-out for x @ W, or out-in for PyTorch's Linear");
  }
  if (const std::string why = WhyUnrepresentable(pairs, roles, wirings.front()); !why.empty()) {
    Reject("{}", why);
  }
  summary.notes.emplace_back(
      "The shapes allow more than one reading of these weights; this one keeps the order given.");
  return wirings.front();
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
    OptionSpec activation{"activation", OptionType::kText,
                          "of the hidden units; by default what a model file records, or tanh"};
    for (const Activation& choice : Activations()) activation.choices.emplace_back(choice.name);
    return std::vector<OptionSpec>{
        activation,
        layout,
        {.name = "matrices",
         .type = OptionType::kText,
         .help = "whether several matrices are the layers of one network, or a set from A and then "
                 "a set from B; by default worked out",
         .choices = {"layers", "directions"}},
        GuardOption()};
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

  const std::string given_activation = GivenActivation(options, arrays);
  const std::string activation = given_activation.empty() ? "tanh" : given_activation;
  const Roles roles = importing::AssignRoles(pairs, std::move(arrays));
  std::vector<Wiring> wirings = FindWirings(pairs, roles, layout, matrices);
  if (wirings.empty()) RejectImportedShapes(pairs, roles, !layout.empty() || !matrices.empty());
  if (options.Has("activation")) {
    std::erase_if(wirings, [](const Wiring& wiring) { return wiring.forward.size() == 1; });
    if (wirings.empty()) {
      Reject("one matrix each way has no hidden units. Leave out the option activation");
    }
  }

  Summary summary;
  const Wiring wiring = ChooseWiring(std::move(wirings), pairs, roles, activation, !layout.empty(),
                                     progress, summary);
  summary.facts.emplace_back("weights", PlacedNames(wiring.forward));
  if (!wiring.backward.empty())
    summary.facts.emplace_back("backward", PlacedNames(wiring.backward));
  if (options.Flag("guard")) RequireGuardable(wiring.forward.size());
  const bool deep = wiring.forward.size() > 1;
  std::vector<std::string> offsets;
  offsets.reserve(roles.offsets.size());
  for (const importing::Offset& offset : roles.offsets) offsets.push_back(offset.name);
  if (!offsets.empty()) summary.facts.emplace_back(deep ? "biases" : "thresholds", offsets);
  if (deep) summary.facts.emplace_back("activation", activation);
  if (deep && given_activation.empty()) {
    summary.notes.emplace_back(
        "These weights do not record an activation, so they run with tanh between the layers. Set "
        "the option activation for another.");
  }
  const auto memory = WiredMemory(pairs, roles, wiring, activation);
  if (!TensorsUsed(*memory, MemoryTensor::Role::kBias, Side::kA).empty() &&
      TensorsUsed(*memory, MemoryTensor::Role::kBias, Side::kB).empty() &&
      wiring.backward.empty()) {
    summary.notes.emplace_back(
        "Only the way from A was given, so the way from B uses the same matrices with no biases. "
        "A pair counts as stored only if both ways recall it.");
  }
  Trained result{memory, std::move(summary)};
  if (options.Flag("guard")) result = WithGuard(std::move(result), pairs);
  return {pairs,
          result.memory,
          {.method = "imported", .options = options.Texts(), .summary = std::move(result.summary)}};
}

}  // namespace robam
