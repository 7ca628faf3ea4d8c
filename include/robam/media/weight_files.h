// Reads weights for Import(). Link robam::media.
#pragma once

#include <string>
#include <vector>

#include "robam/import.h"

namespace robam {

// The arrays of each source in turn. A source is an .npy, .npz or .safetensors file or a table, and
// "file:key" takes one array from a file that holds several. Tensors of a safetensors file come in
// the order of their names, with layer 2 before layer 10.
// Throws InputError for a file or an array of a kind that cannot be weights.
std::vector<NamedWeights> ReadWeightFiles(const std::vector<std::string>& sources);

}  // namespace robam
