// The safetensors container: an 8-byte length, a JSON header, then the tensors' bytes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string_view>

#include "robam/support/atomic_file.h"
#include "robam/support/model_contents.h"

namespace robam {

// Throws std::length_error for JSON nested deeper than any header or metadata of ours.
nlohmann::json ParseShallowJson(std::string_view text);

// Both throw InputError, naming the file, unless it is whole and consistent.
Safetensors ParseSafetensors(std::span<const std::byte> bytes, std::string_view name);
Safetensors ReadSafetensors(const std::filesystem::path& path);

// Does not commit `file`.
void WriteSafetensors(const Safetensors& contents, std::string_view name, AtomicFile& file);

}  // namespace robam
