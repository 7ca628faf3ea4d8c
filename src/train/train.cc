#include "robam/train.h"

#include <algorithm>

#include "coding/text.h"
#include "core/reject.h"
#include "core/text.h"
#include "verdict/verdict.h"

namespace robam {

const Method& FindMethod(std::string_view name) {
  const auto method = std::ranges::find(Methods(), name, &Method::name);
  if (method == Methods().end()) {
    Reject("there is no method '{}'. The methods are {}", name, JoinNames(Methods()));
  }
  return *method;
}

std::string Method::OptionIn(OptionRole role) const {
  const auto found = std::ranges::find(options, role, &OptionSpec::role);
  return found == options.end() ? "" : found->name;
}

Model Train(const Pairs& pairs, const TrainOptions& options, const Progress& progress) {
  return Train(pairs, FindMethod(options.method), options.settings, options.seed, progress);
}

Model Train(const Pairs& given, const Method& method, Settings settings, uint64_t seed,
            const Progress& progress) {
  const Options options("method " + method.name, method.options, std::move(settings));
  const bool sees_bits = Traits(method.kind).has_weights || options.Has("beta");
  const Pairs pairs = WithTextDistance(given, "", sees_bits ? "places" : "edits");
  if (sees_bits) RequireSpelled(pairs);
  RequireSuits(pairs, method.kind, "method " + method.name);
  Strangers strangers;
  if (options.Has("strangers")) strangers.share = options.Real("strangers");
  const auto sides = DamagedSides(pairs).first(strangers.share ? DamagedSides(pairs).size() : 0);
  // Before the work, which may be long.
  for (const Side side : sides)
    RequireShowable(*strangers.share, StrangersTried(SpaceOf(pairs, side), strangers), side);
  Trained trained = method.train({pairs, options, seed, progress});
  Model model(pairs, trained.memory,
              {method.name, options.Texts(), seed, std::move(trained.summary)});
  for (const Side side : sides) model = model.WithStrangers(side, strangers);
  return model;
}

}  // namespace robam
