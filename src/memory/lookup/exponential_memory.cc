#include "robam/exponential_memory.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/reject.h"
#include "core/safetensors.h"
#include "kernels/passes/lane_sum.h"
#include "kernels/passes/row_passes.h"
#include "kernels/threads/parallel.h"
#include "memory/lookup/blend.h"
#include "memory/lookup/lookup.h"
#include "memory/lookup/softmax.h"
#include "patterns/pattern_keys.h"
#include "search/pattern_index.h"
#include "space/space.h"

namespace robam {
namespace {

void LookupFields(const Pairs& pairs, Side from, PoseRange poses, MatrixView<const float> cues,
                  MatrixView<double> fields) {
  const auto answer = [&](size_t cue, const std::vector<size_t>& nearest) {
    std::ranges::copy(SharedBits(pairs, Opposite(from), nearest), &fields(cue, 0));
  };
  // After its first half-step a cue is a stored pattern, which hashing finds without a search.
  // With poses it could also be another pattern, moved.
  const Space& space = SpaceOf(pairs, from);
  const bool may_tie = RangeOnSide(pairs, from, poses).moves() || !space.is_metric();
  std::vector<size_t> to_search;
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    if (const auto pair = may_tie ? std::nullopt : KeysOf(pairs, from).Find(cues.Row(cue))) {
      const bool shared = from == Side::kB && pairs.many_to_one();
      answer(cue, shared ? pairs.Members(*pair) : std::vector{*pair});
    } else {
      to_search.push_back(cue);
    }
  }
  if (to_search.empty()) return;
  const auto search = space.SearchOf(space.InOwnForm(Matrix<float>::FromRows(cues, to_search)),
                                     poses, Beyond::kWeighed);
  for (size_t row = 0; const Shortlist& list : search->Nearest({.count = 2})) {
    answer(to_search[row], EquallyNear(*search, row, list.kept()));
    ++row;
  }
}

// How far the highest overlap, `top`, lies above that of its best rival.
double LeadOverRival(std::span<const uint32_t> groups, std::span<const float> overlaps, float top) {
  const uint32_t own =
      groups[std::find(overlaps.begin(), overlaps.end() - 1, top) - overlaps.begin()];
  float next = -HUGE_VALF;
  for (size_t pair = 0; pair < overlaps.size(); ++pair) {
    if (overlaps[pair] > next && overlaps[pair] < top && groups[pair] != own) next = overlaps[pair];
  }
  return top - next;
}

}  // namespace

ExponentialMemory::ExponentialMemory(Pairs pairs, std::optional<double> beta)
    : pairs_(std::move(pairs)), beta_(beta) {
  if (beta && !(*beta > 0 && std::isfinite(*beta))) {
    Reject("beta is {}, but must be above 0. Leave it out for nearest-neighbour lookup", *beta);
  }
  for (const Side side : kSides) SpaceOf(pairs_, side);  // It refuses what it cannot tell apart.
  if (beta) RequireSpelled(pairs_);
}

ExponentialMemory::ExponentialMemory(Pairs pairs, PoseRange poses)
    : ExponentialMemory(std::move(pairs)) {
  poses_ = poses;
  if (poses.shifts < 0 || poses.shifts > kMaxShift) {
    Reject("shifts is {}, but must be from 0 to {}", poses.shifts, kMaxShift);
  }
  const PoseRange a = RangeOnSide(pairs_, Side::kA, poses),
                  b = RangeOnSide(pairs_, Side::kB, poses);
  const bool no_square = poses.turns && !a.turns && !b.turns;
  if (no_square || std::max(a.shifts, b.shifts) < poses.shifts) {
    Reject(
        "{} needs a {}side with rows and columns, but the sides are {} and {}. Leave it out, or "
        "train on {}pictures or with --size",
        no_square ? "turns" : "shifts", no_square ? "square " : "",
        ShapeText(pairs_.patterns(Side::kA).shape), ShapeText(pairs_.patterns(Side::kB).shape),
        no_square ? "square " : "");
  }
}

Matrix<double> ExponentialMemory::Field(Side from, MatrixView<const float> cues) const {
  Matrix<double> fields(cues.rows(), width(Opposite(from)));
  kernels::ParallelFor(cues.rows(), CuesPerBatch(pairs_), [&](size_t begin, size_t end) {
    const MatrixView<const float> some = cues.Rows(begin, end - begin);
    const MatrixView<double> theirs = fields.Rows(begin, end - begin);
    if (!HasBits(pairs_)) return BlendedFields(*this, from, some, theirs);
    if (!beta_) return LookupFields(pairs_, from, poses_, some, theirs);
    SoftmaxFields(pairs_, from, *beta_, some, theirs);
  });
  return fields;
}

// With p = softmax(beta * cue X^T), field = p Y and u = slope Y^T, the gradient is
// beta * (p * (u - p . u)) X.
Matrix<float> ExponentialMemory::Gradient(Side from, MatrixView<const float> cues,
                                          const LossSlope& slope) const {
  const PatternIndex& near = IndexOf(pairs_, from);
  const PatternIndex& far = IndexOf(pairs_, Opposite(from));
  Matrix<float> shares = near.Overlaps(cues);
  // All the rivals together then have at most 100 times the best pair's share. Were it lost among
  // them, the gradient would be their noise.
  const double lead = std::max(1.0, std::log(pairs_.size() / 100.0));
  std::vector<float> betas(cues.rows());
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    const auto row = shares.Row(cue);
    const float top = kernels::RangeOf(row).highest;
    betas[cue] = std::min(lead / LeadOverRival(pairs_.groups(), row, top), beta_.value_or(FLT_MAX));
    const float per_total = 1 / kernels::Exponentiate(row, top, betas[cue]);
    for (float& share : row) share *= per_total;
  }
  Matrix<float> fields = far.Mix(shares);
  slope(fields);
  const Matrix<float> pulls = far.Overlaps(fields);
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    const auto p = shares.Row(cue);
    const auto u = pulls.Row(cue);
    const float beta = betas[cue];
    const float mean = kernels::LaneSum(p.size(), [&](size_t i) { return p[i] * u[i]; });
    for (size_t i = 0; i < p.size(); ++i) p[i] *= beta * (u[i] - mean);
  }
  return near.Mix(shares);
}

std::optional<double> ExponentialMemory::Energy(std::span<const float> a,
                                                std::span<const float> b) const {
  if (!beta_) return std::nullopt;
  double energy = 0;
  for (const Side side : kSides) {
    const std::span<const float> state = side == Side::kA ? a : b;
    if (state.empty()) continue;
    const Space& space = SpaceOf(pairs_, side);
    const auto search =
        space.SearchOf(space.CuesOf({state.data(), 1, state.size()}), Beyond::kWeighed);
    energy += std::log(pairs_.size()) / *beta_ - SoftSimilarity(space, *search, 0, *beta_);
    // A distance in bits takes each value to have the size 1.
    if (space.cells().has_bits())
      energy +=
          kernels::LaneSum(state.size(), [&](size_t k) { return std::pow(state[k], 2) - 1; }) / 2;
  }
  return energy;
}

std::vector<bool> ExponentialMemory::Stores(const Pairs& pairs, const Progress& progress) const {
  if (!HasBits(pairs) && SamePatterns(pairs_, pairs)) return StoredInBlend(*this, progress);
  // A pattern is nearer to itself than to any other, and Pairs gives it only one partner.
  const bool all =
      !beta_ && !poses_.moves() && SamePatterns(pairs_, pairs) &&
      std::ranges::all_of(kSides, [&](Side side) { return SpaceOf(pairs, side).is_metric(); });
  return all ? std::vector<bool>(pairs.size(), true) : Memory::Stores(pairs, progress);
}

std::map<std::string, std::string> ExponentialMemory::Attributes() const {
  std::map<std::string, std::string> attributes;
  if (beta_) attributes["beta"] = nlohmann::json(*beta_).dump();
  if (poses_.shifts > 0) attributes["shifts"] = std::to_string(poses_.shifts);
  if (poses_.turns) attributes["turns"] = "true";
  return attributes;
}

std::shared_ptr<const Memory> BuildExponentialMemory(MemoryContents contents) {
  if (!contents.pairs) Reject("an exponential memory is built from its pairs. Give them");
  const auto attribute = [&](const std::string& name, const std::string& absent) {
    const auto found = contents.attributes.find(name);
    return ParseShallowJson(found == contents.attributes.end() ? absent : found->second);
  };
  const double shifts = std::clamp(attribute("shifts", "0").get<double>(), -1.0, kMaxShift + 1.0);
  const PoseRange poses{static_cast<int>(shifts), attribute("turns", "false").get<bool>()};
  if (!contents.attributes.contains("beta")) {
    return std::make_shared<ExponentialMemory>(std::move(*contents.pairs), poses);
  }
  if (poses.moves()) Reject("a memory with a beta has no shifts or turns");
  return std::make_shared<ExponentialMemory>(std::move(*contents.pairs),
                                             attribute("beta", "").get<double>());
}

}  // namespace robam
