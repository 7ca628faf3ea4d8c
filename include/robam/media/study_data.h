// Reads the pairs that the papers' studies run on.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "robam/reproduce.h"

namespace robam {

// Reads only what `studies` need, from a folder laid out as docs/studies.md describes, or without
// one from the built-in pairs. Throws InputError if a file is missing.
StudyData ReadStudyData(const std::vector<StudyInfo>& studies,
                        const std::optional<std::filesystem::path>& folder,
                        const Progress& progress = {});

}  // namespace robam
