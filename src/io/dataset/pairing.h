// Decides which row of side B goes with each row of side A.
#pragma once

#include <string>
#include <vector>

#include "io/source.h"

namespace robam::formats {

struct Pairing {
  PerSide<std::vector<size_t>> rows;
  std::vector<std::string> names;  // One per pair, or none.
};

// The first `count` names of a source; none if it has none.
std::vector<std::string> ReadNames(Source& source, size_t count);

// Folders pair by name, and have no positions unless their files are numbered. Other rows pair by
// position; if their labels suggest another order, `reading` must say which. `wanted` is the value
// of --pairs.
Pairing PairRows(Source& a, Source& b, std::optional<size_t> wanted, const Reading& reading);

// The first `wanted` rows, or all of them, each with itself.
Pairing PairWithItself(Source& source, std::optional<size_t> wanted);

// If `labels` holds lines such as "cat1.png,cat" that name the files or rows of `patterns`, the
// same labels in that order; otherwise null.
SourcePointer LabelsByKey(Source& patterns, Source& labels, std::optional<size_t> wanted);

// If every line of `labels` is a key and a label, as in "7,cat" or "a.png,cat", the labels alone.
SourcePointer WithoutKeys(SourcePointer labels);

}  // namespace robam::formats
