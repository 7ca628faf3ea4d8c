#include "recall/answerer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "kernels/threads/parallel.h"
#include "patterns/pattern_keys.h"
#include "recall/recall_options.h"
#include "recall/rounds.h"
#include "robam/limits.h"

namespace robam {
namespace {

// A label that many patterns share cannot choose between them, so side A's own state does. Returns
// nothing if `b` is equally near two labels.
std::optional<size_t> NearestMember(const Model& model, const std::vector<float>& a,
                                    const std::vector<float>& b) {
  const Pairs& pairs = model.pairs();
  const auto search_of = [&](Side side, const std::vector<float>& state) {
    const Space& space = SpaceOf(pairs, side);
    return space.SearchOf(space.InOwnForm({state.data(), 1, state.size()}), model.memory().poses(),
                          Beyond::kWeighed);
  };
  std::optional<size_t> label = KeysOf(pairs, Side::kB).Find(std::span(b));
  if (!label) {
    const Shortlist two = search_of(Side::kB, b)->NearestTo(0, kWithRival);
    if (two.kept().size() > 1 && two.kept()[0].distance == two.kept()[1].distance) return {};
    label = two.kept().front().index;
  }
  if (std::ranges::count(a, 0) == std::ssize(a)) return label;
  const auto search = search_of(Side::kA, a);
  return std::ranges::min(pairs.Members(*label), {},
                          [&](size_t member) { return search->Distance(0, member); });
}

// The pair that both sides of a state are equal to.
std::optional<size_t> FindPair(const Pairs& pairs, std::span<const int8_t> a,
                               std::span<const int8_t> b) {
  const auto pair = KeysOf(pairs, Side::kA).Find(a);
  return pair && KeysOf(pairs, Side::kB).Find(b) == pairs.group(*pair) ? pair : std::nullopt;
}

std::vector<int8_t> Negative(std::span<const int8_t> bits) {
  std::vector<int8_t> negative(bits.size());
  std::ranges::transform(bits, negative.begin(), std::negate());
  return negative;
}

// What one row's final state is to the pairs, whatever the cue was. Takes over the row's trace.
RecallResult NameState(const Pairs& pairs, SettledAmongPairs& settled, size_t row) {
  SettleResult& run = settled.results[row];
  RecallResult result{.rounds = run.rounds, .trace = std::move(run.trace), .start = run.start};
  const auto a = settled.states.a.Row(row), b = settled.states.b.Row(row);
  if (run.ending != Ending::kFixedPoint) {
    result.outcome = run.ending == Ending::kCycle ? Outcome::kCycle : Outcome::kLimit;
    return result;
  }
  const std::optional<size_t> reached = settled.reached[row];
  result.index = reached ? pairs.group(*reached) : FindPair(pairs, a, b);
  if (result.index) {
    result.outcome = Outcome::kStored;
  } else if (std::ranges::count(a, 0) + std::ranges::count(b, 0) > 0) {
    result.outcome = Outcome::kAmbiguous;
  } else {
    const bool inverted = FindPair(pairs, Negative(a), Negative(b)).has_value();
    result.outcome = inverted ? Outcome::kInverted : Outcome::kSpurious;
  }
  return result;
}

// As Settle does with both cues, except that the pairs decide between equally near results. Returns
// the side whose run was kept.
Side KeepNearerRun(const Pairs& pairs, const States& start, PerSide<SettledAmongPairs>& runs,
                   size_t row, RecallResult& result) {
  const double lead = DistanceMoved(start, runs.a, row) - DistanceMoved(start, runs.b, row);
  PerSide<RecallResult> named{NameState(pairs, runs.a, row), NameState(pairs, runs.b, row)};
  const std::optional<size_t> a_first = named.a.index, b_first = named.b.index;
  const Side kept = lead > 0 || (lead == 0 && b_first && !a_first) ? Side::kB : Side::kA;
  result = std::move(named[kept]);
  if (lead != 0 || !a_first || !b_first || pairs.group(*a_first) == pairs.group(*b_first))
    return kept;

  // The cues name two pairs equally well, so only what those share is known.
  result.outcome = Outcome::kAmbiguous;
  result.index.reset();
  for (const Side side : kSides) {
    const auto state = runs.a.states[side].Row(row);
    std::ranges::transform(state, runs.b.states[side].Row(row), state.begin(),
                           [](int8_t x, int8_t y) -> int8_t { return x == y ? x : 0; });
  }
  return Side::kA;
}

}  // namespace

void Outputs::SetStates(size_t row, std::span<const int8_t> a, std::span<const int8_t> b) const {
  other_states[row].resize(a.size() + b.size());
  // std::ranges::copy would go byte by byte.
  std::copy_n(b.data(), b.size(), std::copy_n(a.data(), a.size(), other_states[row].data()));
}

void Answerer::PrepareProofs(bool /*both_sides*/, const Progress& progress) const {
  model_.stored(progress);
  model_.certificate(progress);
}

size_t Answerer::StateBytes() const {
  return model_.pairs().width(Side::kA) + model_.pairs().width(Side::kB);
}

std::optional<size_t> Answerer::PairKnownToHold(Side from, std::span<const int8_t> state,
                                                bool is_cue_side) const {
  const Pairs& pairs = model_.pairs();
  if (options_.trace || !options_.use_certificate) return std::nullopt;
  if (const auto pair = KeysOf(pairs, from).Find(state); pair && model_.Stored(*pair)) return pair;
  // The cue's own pass is always computed, so that attacks still put the certificate to the test.
  if (is_cue_side || pairs.many_to_one() || std::memchr(state.data(), 0, state.size()) != nullptr)
    return std::nullopt;
  const auto search = SpaceOf(pairs, from).SearchOf(MatrixView(state.data(), 1, state.size()));
  const auto [pair, distance] = search->NearestTo(0, {}).kept().front();
  return distance <= model_.certificate().from[from].flips[pair] ? std::optional(pair)
                                                                 : std::nullopt;
}

SettledAmongPairs Answerer::SettleFrom(Side first, const States& start) const {
  const Pairs& pairs = model_.pairs();
  std::vector<std::optional<size_t>> reached(start[first].rows());
  std::vector<int8_t> partner;
  const auto known_pass = [&](Side from, const PerSide<SideStates>& states,
                              size_t row) -> std::span<const int8_t> {
    if (!pairs.many_to_one()) {
      std::optional<size_t>& pair = reached[row];
      if (!pair) pair = PairKnownToHold(from, states[from].Bits(row), from == first);
      return pair ? pairs.bits(Opposite(from)).Row(*pair) : std::span<const int8_t>();
    }
    const std::optional<size_t> pair =
        from == Side::kB ? NearestMember(model_, states.a.Values(row), states.b.Values(row))
                         : PairKnownToHold(from, states.a.Bits(row), from == first);
    return partner =
               pair ? pairs.patterns(Opposite(from)).bits.Signs(*pair) : std::vector<int8_t>();
  };
  return {RunRounds(model_.memory(), start, first,
                    {options_.max_rounds, options_.tie, options_.trace}, known_pass),
          std::move(reached)};
}

void Answerer::Answer(std::span<const SearchedCues> sides, const Outputs& outputs) const {
  PerSide<Matrix<float>> rooms;
  States start;
  for (const SearchedCues& side : sides)
    start[side.space.side()] = side.cues.Floats(rooms[side.space.side()]);
  PerSide<SettledAmongPairs> runs;
  for (const SearchedCues& side : sides)
    runs[side.space.side()] = SettleFrom(side.space.side(), start);
  for (size_t row = 0; RecallResult & result : outputs.results) {
    Side kept = sides.front().space.side();
    std::vector<Neighbour> listed = std::move(result.neighbours);
    if (sides.size() == 1) result = NameState(model_.pairs(), runs[kept], row);
    if (sides.size() == 2) kept = KeepNearerRun(model_.pairs(), start, runs, row, result);
    result.neighbours = std::move(listed);
    if (!result.index)
      outputs.SetStates(row, runs[kept].states.a.Row(row), runs[kept].states.b.Row(row));
    ++row;
  }
}

// Refusal does not change where such a memory ends, so only a distance needs a whole recall.
Answers Answerer::Predict(const CueSet& cues, const Progress& progress) const {
  if (options_.max_distance) return PredictByRecall(cues, WithoutRefusal(options_), progress);
  const Pairs& pairs = model_.pairs();
  const Space& space = SpaceOf(pairs, Side::kA);
  const CueSet own = space.InOwnForm(cues);
  const size_t count = own.size();
  RequireMemory(1.0 * count * (StateBytes() + sizeof(RecallResult)),
                fmt::format("recalling {} cues at once", count));
  CompactlyRecalled recalled{std::vector<RecallResult>(count),
                             std::vector<std::vector<int8_t>>(count)};
  if (options_.use_certificate) PrepareProofs(false, progress);
  const PoseRange poses = model_.memory().poses();
  kernels::ParallelFor(
      count, EvenShare(count, std::min(CuesAtOnce(), space.CuesPerSearch(own, poses))),
      [&](size_t begin, size_t end) {
        const SearchedCues side{space, own.Rows(begin, end - begin)};
        const std::span results(&recalled.results[begin], end - begin);
        Answer({&side, 1}, {results, {&recalled.other_states[begin], end - begin}});
        bool all_stored = true;
        for (RecallResult& result : results)
          all_stored &= (result.settled_on = result.index).has_value();
        if (all_stored || !PredictsStored(pairs, Side::kB)) return;
        // The cue decides between labels that are equally near a state.
        for (size_t row = 0; const Shortlist& list : space.SearchOf(side.cues, poses)->Nearest({}))
          results[row++].nearest = list.kept().front().index;
      },
      [&](size_t done) { progress.Step("recalling", done, count); });
  return PredictionsIn(recalled, pairs, Side::kB, std::nullopt);
}

Answers Answerer::PredictByRecall(const CueSet& cues, RecallOptions options,
                                  const Progress& progress) const {
  const std::optional<double> max_distance = std::exchange(options.max_distance, std::nullopt);
  options.keep_refused_states = true;
  return PredictionsIn(RecallCompactly(model_, {.a = cues}, options, progress), model_.pairs(),
                       Side::kB, max_distance);
}

}  // namespace robam
