#include "robam/train.h"

#include <algorithm>

#include "core/reject.h"
#include "core/text.h"

namespace robam {

const Method& FindMethod(std::string_view name) {
  const auto method = std::ranges::find(Methods(), name, &Method::name);
  if (method == Methods().end()) {
    Reject("there is no method '{}'. The methods are {}", name, JoinNames(Methods()));
  }
  return *method;
}

Model Train(const Pairs& pairs, const TrainOptions& options, const Progress& progress) {
  return Train(pairs, FindMethod(options.method), options.settings, options.seed, progress);
}

Model Train(const Pairs& pairs, const Method& method, Settings settings, uint64_t seed,
            const Progress& progress) {
  const Options options("method " + method.name, method.options, std::move(settings));
  if (pairs.many_to_one() && method.kind != MemoryKind::kExponential) {
    Reject(
        "{} gives several patterns the same label, which method {} cannot store in both "
        "directions. Use method exponential, or give each pattern its own label",
        pairs.patterns(Side::kB).source, method.name);
  }
  Trained trained = method.train({pairs, options, seed, progress});
  // A request to stop must not discard what an iterative method found, whether it came during the
  // search or comes now.
  const bool iterative = trained.summary.interrupted || !trained.summary.stop_reason.empty();
  const Progress certifying = iterative ? Progress{progress.on_step} : progress;
  return {pairs,
          trained.memory,
          {method.name, options.Texts(), seed, std::move(trained.summary)},
          certifying};
}

}  // namespace robam
