#include "robam/support/flags.h"

#include <atomic>

#include "core/reject.h"

namespace robam {
namespace {

// Stands for a flag's dashes until the arguments are filled in. No path holds a zero byte, and
// Quoted escapes one.
constexpr std::string_view kFlagMark("\0-", 2);

std::atomic<FlagSpelling> flag_spelling = nullptr;

}  // namespace

void SetFlagSpelling(FlagSpelling spelling) { flag_spelling = spelling; }

std::string MarkFlags(std::string_view own_words) {
  std::string marked(own_words);
  for (size_t at = marked.find("--"); at != marked.npos; at = marked.find("--", at))
    marked.replace(at, kFlagMark.size(), kFlagMark);
  return marked;
}

std::string SpellMarkedFlags(std::string_view marked) {
  const FlagSpelling spell = flag_spelling;
  size_t at = marked.find(kFlagMark);
  std::string spelled(marked.substr(0, at));
  while (at != marked.npos) {
    const size_t begin = at + kFlagMark.size();
    at = marked.find(kFlagMark, begin);
    const std::string_view part = marked.substr(begin, at - begin);
    spelled += spell != nullptr ? spell(part) : "--" + std::string(part);
  }
  return spelled;
}

}  // namespace robam
