// Lists made from other lists. A `function` or `key` may also be a pointer to a member.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <type_traits>
#include <vector>

namespace robam {

template <typename Function, typename Item>
using ResultFor = std::decay_t<std::invoke_result_t<Function&, const Item&>>;

// The result for each item, converted to `As` if that is given.
template <typename As = void, typename Item, typename Function>
auto Mapped(const std::vector<Item>& items, Function function) {
  std::vector<std::conditional_t<std::is_void_v<As>, ResultFor<Function, Item>, As>> results;
  results.reserve(items.size());
  for (const Item& item : items) results.emplace_back(std::invoke(function, item));
  return results;
}

// The items that share each key. Here and below, keys come in order of first appearance.
template <typename Item, typename Key>
std::vector<std::vector<Item>> Grouped(const std::vector<Item>& items, Key key) {
  std::map<ResultFor<Key, Item>, size_t> places;
  std::vector<std::vector<Item>> groups;
  for (const Item& item : items) {
    const auto [place, is_new] = places.try_emplace(std::invoke(key, item), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(item);
  }
  return groups;
}

template <typename Item, typename Key>
std::vector<Item> FirstOfEach(const std::vector<Item>& items, Key key) {
  std::set<ResultFor<Key, Item>> seen;
  std::vector<Item> firsts;
  for (const Item& item : items) {
    if (seen.insert(std::invoke(key, item)).second) firsts.push_back(item);
  }
  return firsts;
}

template <typename Item, typename Key>
auto Distinct(const std::vector<Item>& items, Key key) {
  return Mapped(FirstOfEach(items, key), key);
}

}  // namespace robam
