// Lists in options and messages.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace robam {

// The parts between separators, without the spaces round them.
inline std::vector<std::string_view> SplitTrimmed(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t begin = 0; begin <= text.size();) {
    const size_t end = std::min(text.find(separator, begin), text.size());
    std::string_view part = text.substr(begin, end - begin);
    while (part.starts_with(' ')) part.remove_prefix(1);
    while (part.ends_with(' ')) part.remove_suffix(1);
    parts.push_back(part);
    begin = end + 1;
  }
  return parts;
}

inline std::string Join(const std::vector<std::string>& parts, std::string_view between = ", ") {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : between).append(parts[i]);
  return text;
}

// The `name` of each entry of a table.
template <typename Entry>
std::string JoinNames(const std::vector<Entry>& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.emplace_back(entry.name);
  return Join(names);
}

}  // namespace robam
