// Options in the library's messages, as Python's keywords.
#include <fmt/core.h>

#include <algorithm>

#include "bindings.h"
#include "robam/train.h"

namespace robam::python {
namespace {

// The values that are plain words, and so cannot be told from the rest of a sentence by their form.
constexpr std::string_view kWordValues[] = {
    "bipolar", "labels", "text",  "packed", "hex",  "dark",     "light", "yes",   "no",    "first",
    "last",    "none",   "point", "comma",  "name", "position", "dna",   "edits", "places"};

std::string Keyword(std::string flag) {
  if (flag == "seed") return "random_state";
  if (flag == "attack") return "attacks";
  std::ranges::replace(flag, '-', '_');
  return flag;
}

// If `text` goes on with `lead` and then an option's value, takes both off, and returns the value
// as Python writes it.
std::optional<std::string> TakeValue(std::string_view& text, std::string_view lead) {
  if (!text.starts_with(lead)) return std::nullopt;
  std::string_view word = text.substr(lead.size());
  word = word.substr(0, word.find(' '));
  word = word.substr(0, word.find_last_not_of(".,;)") + 1);
  const bool is_value = word.find_first_of("0123456789,ABCDEFGHIJKLMNOPQRSTUVWXYZ") != word.npos ||
                        std::ranges::count(kWordValues, word) > 0 ||
                        std::ranges::count(Methods(), word, &Method::name) > 0;
  if (!is_value || word.starts_with('\'')) return std::nullopt;  // That quotes the user.
  text.remove_prefix(lead.size() + word.size());
  const bool is_number =
      word.find_first_not_of("0123456789.e+-") == word.npos && word.find("..") == word.npos;
  return is_number ? std::string(word) : fmt::format("\"{}\"", word);
}

}  // namespace

std::string FlagAsKeyword(std::string_view text) {
  const std::string flag(text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-")));
  text.remove_prefix(flag.size());
  const std::optional<std::string> value = TakeValue(text, " ");
  if (!value) return fmt::format("`{}`{}", Keyword(flag), text);
  if (text == " ") text = ", ";  // Another option follows.
  const std::optional<std::string> other = TakeValue(text, " or ");
  return fmt::format("{}={}{}{}", Keyword(flag), *value, other ? " or " + *other : "", text);
}

}  // namespace robam::python
