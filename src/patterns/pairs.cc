#include "robam/pairs.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <numeric>

#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "patterns/derived.h"
#include "patterns/pattern_keys.h"
#include "robam/cells.h"
#include "robam/limits.h"

namespace robam {
namespace {

void CheckPatterns(Patterns& patterns, Side side) {
  if (patterns.source.empty()) patterns.source = fmt::format("side {}", SideName(side));
  const PatternBits& bits = patterns.bits;
  if (bits.empty()) Reject("{} holds no patterns. Give at least one", patterns.source);
  if (bits.rows() > kMaxPairs || bits.cols() > kMaxBits) {
    Reject("{} holds {} patterns of {} bits, but the limits are {} patterns and {} bits",
           patterns.source, bits.rows(), bits.cols(), kMaxPairs, kMaxBits);
  }
  RequireValid(patterns.coding);
  const Cells cells(patterns.coding);
  if (patterns.shape.empty()) patterns.shape = {bits.cols() / cells.bits()};
  double size = cells.bits();
  for (const size_t axis : patterns.shape) size *= axis;
  if (size != bits.cols() || !cells.Allows(patterns.shape)) {
    Reject("{} has {} bits a pattern, which do not make the shape {}", patterns.source, bits.cols(),
           ShapeText(patterns.shape));
  }
  patterns.bits = bits.KeptAs(cells, patterns.source);
}

[[noreturn]] void RejectTwoPartners(const Pairs& pairs) {
  constexpr size_t kMostNamed = 2000;
  const PatternKeys& far = KeysOf(pairs, Side::kB);
  std::vector<std::string> sets;
  size_t seen = 0;
  for (const std::vector<size_t>& equal : Duplicates(pairs, Side::kA)) {
    const auto other_partner = [&](size_t pair) {
      return far.FirstEqual(pair) != far.FirstEqual(equal.front());
    };
    if (std::ranges::none_of(equal, other_partner)) continue;
    std::vector<std::string> names;
    for (const size_t pair : equal) {
      if (++seen > kMostNamed) continue;
      names.push_back(std::to_string(pair));
      if (!pairs.labels().empty()) names.back() += " (" + Printable(pairs.Label(pair)) + ")";
    }
    if (!names.empty()) sets.push_back(Join(names, " and "));
  }
  if (seen > kMostNamed) sets.push_back(fmt::format("and {} more", seen - kMostNamed));
  Reject(
      "{}: patterns {}, counting from 0, are the same but have different partners in {}. A pattern "
      "can recall only one partner: remove or change all but one{}",
      pairs.patterns(Side::kA).source, Join(sets, "; "), pairs.patterns(Side::kB).source,
      sets.size() > 1 ? " of each set" : "");
}

}  // namespace

std::string ShapeText(const Shape& shape) {
  std::string text;
  for (const size_t axis : shape) text += (text.empty() ? "" : "x") + std::to_string(axis);
  return text;
}

struct Pairs::Data {
  PerSide<Patterns> patterns;
  std::vector<std::string> labels;
  PerSide<PatternKeys> keys{PatternKeys(patterns.a.bits), PatternKeys(patterns.b.bits)};
  std::vector<uint32_t> groups;
  std::vector<uint32_t> next_member;  // Links each group in rising order; 0 ends the list.
  size_t group_count = 0;
  bool many_to_one = false;

  struct Kept {
    std::mutex mutex;
    std::shared_ptr<const void> held;
    std::atomic<const void*> ready = nullptr;
  };
  mutable PerSide<Kept[static_cast<size_t>(Derived::kCount)]> derived;
};

Pairs::Pairs(Patterns a, Patterns b, std::vector<std::string> labels) {
  CheckPatterns(a, Side::kA);
  CheckPatterns(b, Side::kB);
  const size_t count = a.bits.rows();
  if (b.bits.rows() != count) {
    Reject(
        "{} holds {} patterns but {} holds {}. Give both sides the same number, or take the "
        "first {} of each with --pairs",
        a.source, count, b.source, b.bits.rows(), std::min(count, b.bits.rows()));
  }
  if (!labels.empty() && labels.size() != count) {
    Reject("there are {} labels for {} pairs. Give one each, or none", labels.size(), count);
  }
  // Keys cannot move, so the data is built in place.
  const std::shared_ptr<Data> data(new Data{{std::move(a), std::move(b)}, std::move(labels)});
  data_ = data;

  data->groups.resize(count);
  data->next_member.resize(count);
  std::vector<uint32_t> last_member(count);
  for (size_t pair = 0; pair < count; ++pair) {
    const size_t same_a = data->keys.a.FirstEqual(pair), same_b = data->keys.b.FirstEqual(pair);
    data->groups[pair] = same_b;
    if (data->groups[same_a] != same_b) RejectTwoPartners(*this);
    data->many_to_one |= same_a != same_b;
    if (same_b != pair) data->next_member[last_member[same_b]] = pair;
    last_member[same_b] = pair;
    data->group_count += same_b == pair;
  }
}

const Patterns& Pairs::patterns(Side side) const { return data_->patterns[side]; }
const std::vector<std::string>& Pairs::labels() const { return data_->labels; }
std::span<const uint32_t> Pairs::groups() const { return data_->groups; }
size_t Pairs::group_count() const { return data_->group_count; }
bool Pairs::many_to_one() const { return data_->many_to_one; }
const PatternKeys& KeysOf(const Pairs& pairs, Side side) { return pairs.data_->keys[side]; }

const void* DerivedFrom(const Pairs& pairs, Side side, Derived kind, DerivedMaker make) {
  Pairs::Data::Kept& kept = pairs.data_->derived[side][static_cast<size_t>(kind)];
  if (const void* ready = kept.ready) return ready;
  const std::lock_guard lock(kept.mutex);
  if (!kept.held) {
    Pairs unowning = pairs;
    unowning.data_ = {std::shared_ptr<void>(), pairs.data_.get()};
    kept.held = make(unowning, side);
  }
  return kept.ready = kept.held.get();
}

std::string Pairs::Label(size_t pair) const {
  return data_->labels.empty() ? std::to_string(pair) : data_->labels[pair];
}

std::vector<size_t> Pairs::Members(size_t pair) const {
  std::vector<size_t> members = {group(pair)};
  while (const size_t next = data_->next_member[members.back()]) members.push_back(next);
  return members;
}

std::span<const Side> DamagedSides(const Pairs& pairs) {
  const bool labels = pairs.patterns(Side::kB).coding.medium == Coding::Medium::kLabels;
  return {kSides, labels ? 1U : 2U};
}

std::vector<std::vector<size_t>> Duplicates(const Pairs& pairs, Side side) {
  std::map<size_t, std::vector<size_t>> by_first;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    const size_t first = KeysOf(pairs, side).FirstEqual(pair);
    if (first != pair) by_first.try_emplace(first, 1, first).first->second.push_back(pair);
  }
  std::vector<std::vector<size_t>> sets;
  sets.reserve(by_first.size());
  for (auto& [first, equal] : by_first) sets.push_back(std::move(equal));
  return sets;
}

Side SideCalled(std::string_view key) {
  if (key != "a" && key != "b") Reject("side is '{}', but must be 'a' or 'b'", key);
  return key == "a" ? Side::kA : Side::kB;
}

Pairs SelectPairs(const Pairs& pairs, std::span<const size_t> indices) {
  std::vector<std::string> labels;
  labels.reserve(pairs.labels().empty() ? 0 : indices.size());
  for (const size_t pair : indices) {
    if (pair >= pairs.size()) Reject("there is no pair {} among the {} given", pair, pairs.size());
    if (!pairs.labels().empty()) labels.push_back(pairs.Label(pair));
  }
  const auto select = [&](const Patterns& all) {
    return Patterns{all.bits.Selected(indices), all.shape, all.coding, all.source};
  };
  return {select(pairs.patterns(Side::kA)), select(pairs.patterns(Side::kB)), std::move(labels)};
}

Pairs FirstPairs(const Pairs& pairs, size_t count) {
  if (count < 1 || count > pairs.size()) {
    Reject("pairs is {}, but must be from 1 to the {} given", count, pairs.size());
  }
  if (count == pairs.size()) return pairs;
  std::vector<size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return SelectPairs(pairs, indices);
}

}  // namespace robam
