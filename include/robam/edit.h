// Adds pairs to a model, or removes them, without starting again.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "robam/train.h"

namespace robam {

struct EditOptions {
  // By default the model's own method, options and seed. Another method starts from its defaults.
  std::optional<std::string> method;
  // Laid over the model's options. A table, which a model does not keep, must be given again.
  Settings settings;
  std::optional<uint64_t> seed;
  // For a method that searches: by default AddPairs starts from the model's weights, and
  // RemovePairs from scratch. At most one of these may ask otherwise.
  bool from_scratch = false;
  bool warm_start = false;
};

// Both give a new model with a new certificate. A method that is a formula gives what Train would,
// and hebbian's pair weights follow their pairs. So does a method that searches from scratch. If a
// warm start leaves a pair unstored, or a removed pair still stored, it also searches from scratch
// and the better result is kept. The summary's fact `start` says which.

// The pairs of `more` go last. They have no pair weights, so hebbian gives them the mean unless
// `pair-weights` lists one for each of them or one for every pair.
// Throws InputError if the shapes differ, or a pattern would have two different partners.
Model AddPairs(const Model& model, const Pairs& more, const EditOptions& options = {},
               const Progress& progress = {});

// Weights from a warm start still tell what the removed patterns were.
// Pairs that have no labels are called by their new positions afterwards.
// Throws InputError for an index that is out of range, or if no pair would be left.
Model RemovePairs(const Model& model, std::span<const size_t> indices,
                  const EditOptions& options = {}, const Progress& progress = {});

// Every pair whose Pairs::Label() is in `labels`. Throws InputError if a label names none.
std::vector<size_t> PairsCalled(const Pairs& pairs, const std::vector<std::string>& labels);

}  // namespace robam
