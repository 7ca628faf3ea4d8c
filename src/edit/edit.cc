#include "robam/edit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "coding/labels.h"
#include "coding/text.h"
#include "core/reject.h"
#include "edit/carried_proofs.h"
#include "edit/forgetting.h"
#include "edit/pair_sets.h"
#include "kernels/threads/stop_scope.h"
#include "model/strangers.h"
#include "train/deep/deep_start.h"
#include "train/deep/guard.h"

namespace robam {
namespace {

const Method& MethodOfEdit(const Model& model, const EditOptions& options) {
  const std::string& own = model.provenance().method;
  if (!options.method && std::ranges::count(Methods(), own, &Method::name) == 0) {
    Reject(
        "this model's weights were not trained by one of robam's methods ({}), so there is no rule "
        "for changing them. Name a method to train with",
        own);
  }
  return FindMethod(options.method.value_or(own));
}

// Trains the model's successor on other pairs.
class Retraining {
 public:
  Retraining(const Model& model, const EditOptions& options, bool warm_by_default,
             const Progress& progress)
      : model_(WithoutGuard(model)),
        method_(MethodOfEdit(model, options)),
        warm_option_(method_.OptionIn(OptionRole::kWarmStart)),
        weights_option_(method_.OptionIn(OptionRole::kPairWeights)),
        settings_(options.settings),
        seed_(options.seed.value_or(model.provenance().seed)),
        from_scratch_(options.from_scratch || options.settings.contains(warm_option_)),
        warm_asked_(options.warm_start),
        progress_(progress) {
    from_scratch_ |= AnyGiven(&OptionSpec::sets_cold_start);
    from_scratch_ |= !warm_by_default && !warm_asked_;
    if (method_.name == model.provenance().method) {
      InheritOptions();
    } else if (HasGuard(model) && std::ranges::count(method_.options, "guard", &OptionSpec::name)) {
      settings_.try_emplace("guard", "true");
    }
  }

  // The model's pair weights, if the user chose them and the method still takes them.
  std::vector<double> InheritedPairWeights() const {
    const Provenance& provenance = model_.provenance();
    const bool chosen =
        method_.name == provenance.method && provenance.options.contains(weights_option_);
    return chosen ? provenance.summary.pair_weights : std::vector<double>();
  }
  std::vector<double> GivenPairWeights() const {
    if (!settings_.contains(weights_option_)) return {};
    return CheckedOptions().Reals(weights_option_);
  }
  void SetPairWeights(const std::vector<double>& weights) { settings_[weights_option_] = weights; }

  Model Run(const Pairs& pairs, const std::optional<Pairs>& removed) const {
    if (warm_asked_ && !CanStartWarm(pairs)) {
      Reject(
          "warm-start needs a method that searches from this model's weights, and no other option "
          "that sets the start. Leave it out");
    }
    if (warm_option_.empty()) return Cold(pairs);
    if (!CanStartWarm(pairs)) return Marked(Cold(pairs), "scratch", removed);
    const Model warm = Warm(pairs, removed);
    if (warm.provenance().summary.interrupted()) return Marked(warm, "warm", removed);
    const auto warm_faults = Faults(warm, removed);
    if (warm_faults == decltype(warm_faults)()) return Marked(warm, "warm", removed);
    const Model cold = Cold(pairs);
    return Faults(cold, removed) < warm_faults
               ? Marked(cold, "scratch, since a warm start did worse", removed)
               : Marked(warm, "warm", removed);
  }

 private:
  Options CheckedOptions() const { return {"method " + method_.name, method_.options, settings_}; }

  bool AnyGiven(bool (OptionSpec::*of_kind)() const) const {
    return std::ranges::any_of(method_.options, [&](const OptionSpec& spec) {
      return (spec.*of_kind)() && settings_.contains(spec.name);
    });
  }

  void InheritOptions() {
    const auto& recorded = model_.provenance().options;
    const bool reshaped = AnyGiven(&OptionSpec::sets_shape);
    for (const OptionSpec& spec : method_.options) {
      const auto found = recorded.find(spec.name);
      if (found == recorded.end() || settings_.contains(spec.name)) continue;
      // The share of strangers may have been calibrated since, and follows the model itself.
      if (spec.name == warm_option_ || spec.name == weights_option_ || spec.name == "strangers")
        continue;
      if (reshaped && spec.sets_shape()) continue;
      if (spec.type == OptionType::kTable || spec.type == OptionType::kModel) {
        Reject("the model was trained with the option {}, which it does not keep. Give it again",
               spec.name);
      }
      settings_[spec.name] = found->second;
    }
    // A network that began as another model has its shape from there.
    const std::string layers = method_.OptionIn(OptionRole::kLayerCount);
    if (layers.empty() || !recorded.contains(warm_option_) || reshaped ||
        settings_.contains(warm_option_)) {
      return;
    }
    std::vector<int64_t> hidden;
    for (const auto& weights :
         TensorsUsed(model_.memory(), MemoryTensor::Role::kWeights, Side::kA)) {
      if (weights.layer > 0) hidden.push_back(weights.shape().front());
    }
    settings_[layers] = std::ssize(hidden) + 2;
    if (!hidden.empty()) settings_[method_.OptionIn(OptionRole::kHiddenWidths)] = hidden;
  }

  bool CanStartWarm(const Pairs& pairs) const {
    if (warm_option_.empty()) return false;
    if (!model_.memory().traits().linear && !IsPlainNetwork(model_.memory())) return false;
    // The codes of labels and of text widen as more are added.
    return !from_scratch_ && method_.kind == model_.memory().kind() &&
           pairs.width(Side::kA) == model_.pairs().width(Side::kA) &&
           pairs.width(Side::kB) == model_.pairs().width(Side::kB);
  }

  Model Cold(const Pairs& given) const {
    // Text that names no distance has counted places so far, and weights can count nothing else.
    const Pairs pairs =
        WithTextDistance(given, Traits(method_.kind).has_weights ? "edits" : "", "places");
    // A model to start from was trained on the codes that the labels have now.
    const bool keep_codes = settings_.contains(warm_option_);
    return Train(keep_codes ? pairs : editing::WithCodesDealtAgain(pairs), method_, settings_,
                 seed_, progress_);
  }

  std::shared_ptr<const Memory> Forgotten(const Pairs& kept, const Pairs& removed) const {
    const kernels::StopScope stoppable(progress_.stop_requested);
    return editing::Forget(model_.memory(), kept, removed);
  }

  Model Warm(const Pairs& pairs, const std::optional<Pairs>& removed) const {
    // Weights that are a sum over pairs lose a pair with its term.
    const bool forget = removed && model_.provenance().summary.pair_weights.empty();
    const auto memory = forget ? Forgotten(pairs, *removed) : model_.shared_memory();
    Settings settings = settings_;
    for (const OptionSpec& spec : method_.options) {
      if (spec.sets_cold_start()) settings.erase(spec.name);
      // Later attempts are fresh starts, which need the options that are taken out.
      if (spec.role == OptionRole::kAttempts) settings[spec.name] = 1;
    }
    settings[warm_option_] =
        std::make_shared<const Model>(model_.pairs(), memory, model_.provenance());
    return Train(pairs, method_, std::move(settings), seed_, progress_);
  }

  static size_t StillStored(const Model& model, const std::optional<Pairs>& removed) {
    // The codes of labels narrow as labels are removed.
    if (!removed || removed->width(Side::kB) != model.pairs().width(Side::kB)) return 0;
    return std::ranges::count(StoredPairs(model.memory(), *removed), true);
  }

  // The pairs that the trained units lose, and then the removed ones that linger.
  static std::pair<size_t, size_t> Faults(const Model& model, const std::optional<Pairs>& removed) {
    return {model.pairs().size() - WithoutGuard(model).StoredCount(), StillStored(model, removed)};
  }

  // The record keeps the options of a start from scratch, which the next edit may need.
  Model Marked(const Model& model, const std::string& start,
               const std::optional<Pairs>& removed) const {
    Provenance provenance = model.provenance();
    provenance.options = CheckedOptions().Texts();
    provenance.summary.facts.emplace_back("start", start);
    if (const size_t lingering = StillStored(model, removed); lingering > 0) {
      provenance.summary.notes.push_back(fmt::format(
          "The weights that store the other pairs also hold {} of those removed, which recall "
          "no longer calls stored.",
          lingering));
    }
    return model.WithProvenance(std::move(provenance));
  }

  const Model model_;  // A guard is made afresh from the pairs, so a warm start leaves it behind.
  const Method& method_;
  std::string warm_option_, weights_option_;  // Empty if the method has none.
  Settings settings_;
  uint64_t seed_;
  bool from_scratch_, warm_asked_;
  const Progress& progress_;
};

// Whole if the weights are, so that the matrix stays exact.
double TypicalPairWeight(const std::vector<double>& weights) {
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / weights.size();
  const bool whole = std::ranges::all_of(weights, [](double w) { return w == std::floor(w); });
  return whole ? std::max(1.0, std::round(mean)) : mean;
}

}  // namespace

Model AddPairs(const Model& model, const Pairs& more, const EditOptions& options,
               const Progress& progress) {
  Retraining retraining(model, options, /*warm_by_default=*/true, progress);
  const Pairs pairs = editing::JoinPairs(model.pairs(), more);
  std::vector<double> weights = retraining.InheritedPairWeights();
  if (const auto given = retraining.GivenPairWeights(); given.size() == more.size()) {
    weights.resize(model.pairs().size(), 1);
    weights.insert(weights.end(), given.begin(), given.end());
    retraining.SetPairWeights(weights);
  } else if (given.empty() && !weights.empty()) {
    weights.resize(pairs.size(), TypicalPairWeight(weights));
    retraining.SetPairWeights(weights);
  }
  std::vector<size_t> added(more.size());
  std::iota(added.begin(), added.end(), model.pairs().size());
  const Model edited = WithStrangersOf(model, retraining.Run(pairs, std::nullopt), progress);
  return editing::WithProofsCarried(model, edited, added, progress);
}

Model RemovePairs(const Model& model, std::span<const size_t> indices, const EditOptions& options,
                  const Progress& progress) {
  const Pairs& pairs = model.pairs();
  std::vector<bool> goes(pairs.size());
  for (const size_t pair : indices) {
    if (pair >= pairs.size()) {
      Reject("there is no pair {}: the model's are numbered from 0 to {}", pair, pairs.size() - 1);
    }
    goes[pair] = true;
  }
  std::vector<size_t> kept, removed;
  for (size_t pair = 0; pair < pairs.size(); ++pair) (goes[pair] ? removed : kept).push_back(pair);
  if (removed.empty()) Reject("no pair is named for removal. Name at least one");
  if (kept.empty()) Reject("that would remove every pair. Keep at least one");

  // Training changes weights only where they are wrong, so old ones would keep a trace of the
  // pairs.
  Retraining retraining(model, options, /*warm_by_default=*/false, progress);
  if (const std::vector<double> old = retraining.InheritedPairWeights();
      !old.empty() && retraining.GivenPairWeights().empty()) {
    std::vector<double> weights;
    weights.reserve(kept.size());
    for (const size_t pair : kept) weights.push_back(old[pair]);
    retraining.SetPairWeights(weights);
  }
  const Pairs rest = SelectPairs(pairs, kept);
  const auto refitted = options.warm_start ? std::nullopt : editing::WithTextRefitted(rest);
  const Model edited = refitted ? retraining.Run(*refitted, std::nullopt)
                                : retraining.Run(rest, SelectPairs(pairs, removed));
  return editing::WithProofsCarried(model, WithStrangersOf(model, edited, progress), removed,
                                    progress);
}

std::vector<size_t> PairsCalled(const Pairs& pairs, const std::vector<std::string>& labels) {
  const LabelFinder find(pairs);
  std::set<std::string> wanted;
  for (const std::string& label : labels) {
    const std::optional<size_t> pair = find(label);
    if (!pair) {
      Reject("the model has no pair called '{}'. Its pairs run from '{}' to '{}'", label,
             pairs.Label(0), pairs.Label(pairs.size() - 1));
    }
    wanted.insert(pairs.Label(*pair));
  }
  std::vector<size_t> indices;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (wanted.contains(pairs.Label(pair))) indices.push_back(pair);
  }
  return indices;
}

}  // namespace robam
