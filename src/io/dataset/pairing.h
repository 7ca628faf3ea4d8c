// Decides which row of side B goes with each row of side A.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "robam/source.h"

namespace robam::io {

// Two names with the same key pair. A table may name a picture with or without its extension.
std::string NameKey(const std::string& name);

// The names of all rows; none if the source has none.
std::vector<std::string> ReadNames(const Source& source);

// As labels. In a folder of subfolders, those are the subfolders' names.
std::vector<std::string> LabelsFromNames(const Source& source);
// Tells whether a row of `source` has a name.
std::function<bool(const std::string&)> NameTest(const Source& source);

// The first `wanted` rows, or all of them. Throws InputError if they are too few or too many.
Source FirstRows(const Source& source, std::optional<size_t> wanted);

// For each of the first `wanted` rows of `a`, or for all, its row of `b`. Folders and keyed labels
// pair by name. Other rows pair by position, and if their names suggest another order, `by_name`
// must say which. Both sources have been arranged.
std::vector<size_t> PartnerRows(const Source& a, const Source& b, std::optional<size_t> wanted,
                                std::optional<bool> by_name);

}  // namespace robam::io
