// The table of the kinds of memory. Other code asks a kind's traits, and never which kind it is.
#pragma once

#include <memory>
#include <string_view>

namespace robam {

class Memory;
struct MemoryContents;

struct KindTraits {
  // Throws InputError if the contents make no memory of the kind. It is in the kind's folder.
  using Builder = std::shared_ptr<const Memory>(MemoryContents contents);

  std::string_view name;
  Builder* build;
  bool has_weights = false;
  bool linear = false;  // The field is one matrix times the cue, less any threshold.
};

KindTraits::Builder BuildMatrixMemory, BuildDeepMemory, BuildExponentialMemory;

enum class MemoryKind { kMatrix, kDeep, kExponential };
inline constexpr KindTraits kMemoryKinds[] = {
    {.name = "matrix", .build = BuildMatrixMemory, .has_weights = true, .linear = true},
    {.name = "deep", .build = BuildDeepMemory, .has_weights = true},
    {.name = "exponential", .build = BuildExponentialMemory},
};

constexpr const KindTraits& Traits(MemoryKind kind) { return kMemoryKinds[static_cast<int>(kind)]; }
constexpr std::string_view KindName(MemoryKind kind) { return Traits(kind).name; }

}  // namespace robam
